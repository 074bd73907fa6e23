/* A fan that obeys the commands in 16 kHz mono 16-bit samples, from standard input.
 * Run `wakelamp export` in this folder for the rest of the sources: see docs/product.md. */
#include <stdio.h>
#include <string.h>

#include "exported_model.h"
#include "wakelamp.h"

static uint8_t memory[WL_EXPORTED_DETECTOR_BYTES];

/* wl_detection_slot gives NULL for a slot that was not said. None is optional in these wordings. */
static void obey(void *context, const wl_detection *heard)
{
    (void)context;
    if (strcmp(heard->action, "speed") == 0) {
        printf("motor: %d\n", (int)wl_detection_slot(heard, "speed")->number);
    } else if (strcmp(heard->action, "stop") == 0) {
        puts("motor: 0");
    } else if (strcmp(heard->action, "point") == 0) {
        printf("head: %s\n", wl_detection_slot(heard, "side")->text);
    } else if (heard->kind == WL_HEARD_NOT_UNDERSTOOD) {
        puts("beep");
    }
}

int main(void)
{
    wl_detector *detector =
        wl_detector_init(memory, sizeof memory, wl_exported_model, WL_EXPORTED_MODEL_BYTES);
    if (!detector) {
        return 1;
    }
    wl_detector_give_feedback(detector, true);
    int16_t block[512];
    for (size_t count; (count = fread(block, sizeof *block, 512, stdin)) > 0;) {
        wl_detector_feed(detector, block, count, obey, NULL);
    }
    wl_detector_finish(detector, obey, NULL);
    return 0;
}
