/* Tries the public header alone. Usage: run_detector MODEL_BYTES BLOCK < MODEL_THEN_SAMPLES
 * Prints each detection, with the name switch at 1, for two streams with a reset between. */
#include <stdio.h>
#include <stdlib.h>

#include "wakelamp.h"

enum { MOST_BYTES = 1 << 22 };

static uint32_t input[MOST_BYTES / 4];

static void print(void *file, const wl_detection *heard)
{
    fprintf(file, "%lu,%s,%.8f,%s\n", (unsigned long)heard->time_ms, heard->phrase,
            (double)heard->score, heard->action);
}

int main(int count, char **arguments)
{
    if (count != 3) {
        return 2;
    }
    const size_t model_bytes = strtoul(arguments[1], NULL, 10);
    const size_t block = strtoul(arguments[2], NULL, 10);
    const size_t length = (fread(input, 1, sizeof input, stdin) - model_bytes) / sizeof(int16_t);
    const int16_t *samples = (const int16_t *)(input + model_bytes / 4);
    const size_t bytes = wl_detector_bytes(input, model_bytes);
    uint8_t *memory = malloc(bytes + 1); /* used from an odd address to its very end */
    if (!memory || wl_detector_init(NULL, bytes, input, model_bytes) ||
        wl_detector_init(memory, bytes - 1, input, model_bytes) ||
        wl_detector_init(memory, bytes, input, model_bytes - 4) ||
        wl_detector_bytes((uint8_t *)input + 1, model_bytes) || wl_detector_bytes(NULL, 0)) {
        abort();
    }
    wl_detector *detector = wl_detector_init(memory + 1, bytes, input, model_bytes);
    wl_detector_select(detector, 1);
    for (int stream = 0; stream < 2; stream++) {
        wl_detector_feed(detector, NULL, 0, print, stdout);
        for (size_t at = 0; at < length; at += block) {
            const size_t taken = length - at < block ? length - at : block;
            wl_detector_feed(detector, samples + at, taken, print, stdout);
        }
        wl_detector_reset(detector);
    }
    free(memory);
    return 0;
}
