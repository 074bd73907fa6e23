/* The engine alone: reads 16 kHz mono 16-bit samples from standard input, and prints each phrase.
 * `wakelamp export` writes the rest of the sources: see docs/product.md. */
#include <stdio.h>

#include "engine.h"
#include "exported_model.h"

static wl_engine engine;
static _Alignas(4) uint8_t memory[WL_EXPORTED_MEMORY_BYTES];

int main(void)
{
    const wl_model *model = (const wl_model *)wl_exported_model;
    if (wl_model_check(model, WL_EXPORTED_MODEL_BYTES) != WL_MODEL_OK ||
        !wl_engine_init(&engine, model, memory, sizeof memory)) {
        return 1;
    }
    int16_t hop[WL_HOP_SAMPLES]; /* 10 ms */
    for (long hops = 1; fread(hop, sizeof hop, 1, stdin) == 1; hops++) {
        const wl_event event = wl_engine_feed(&engine, hop);
        if (event.kind == WL_EVENT_DETECTION) {
            /* A lamp would now do as wl_model_phrases(model)[event.phrase].action says. */
            printf("%.2f s  %s\n", (double)hops * WL_HOP_SAMPLES / WL_SAMPLE_RATE_HZ,
                   wl_model_wordings(model)[event.wording].text);
        }
    }
    return 0;
}
