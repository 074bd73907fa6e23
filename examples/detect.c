/* The library alone: reads 16 kHz mono 16-bit samples from standard input, and prints each phrase.
 * It is C and C++. `wakelamp export` writes the rest of the sources: see docs/product.md. */
#include <stdio.h>

#include "exported_model.h"
#include "wakelamp.h"

static uint8_t memory[WL_EXPORTED_DETECTOR_BYTES];

/* A lamp would do as heard->action says: "on", "off" and so on. */
static void print(void *file, const wl_detection *heard)
{
    fprintf((FILE *)file, "%.2f s  %s\n", (double)heard->time_ms / 1000, heard->phrase);
}

int main(void)
{
    wl_detector *detector =
        wl_detector_init(memory, sizeof memory, wl_exported_model, WL_EXPORTED_MODEL_BYTES);
    if (!detector) {
        return 1;
    }
    int16_t block[512];
    for (size_t count; (count = fread(block, sizeof *block, 512, stdin)) > 0;) {
        wl_detector_feed(detector, block, count, print, stdout);
    }
    wl_detector_finish(detector, print, stdout); /* the last command may still be undecided */
    return 0;
}
