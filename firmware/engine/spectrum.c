#include "exact_float.h"

#include "frontend.h"

#include <string.h>

typedef int16_t sample;
typedef int32_t whole;
typedef float real;

static inline real to_real(whole value)
{
    return (real)value;
}

#include "mel_power.h"

static void slide(wl_spectrum *state, const int16_t *hop)
{
    enum { KEPT = WL_WINDOW_SAMPLES - WL_HOP_SAMPLES };
    if (!state->started) {
        /* Zeros before the stream would turn an offset into a click. */
        for (size_t i = 0; i < WL_WINDOW_SAMPLES; i++) {
            state->samples[i] = hop[0];
        }
        state->started = 1;
    }
    /* In two pieces that do not overlap, because the chip's memmove goes a byte at a time. */
    int16_t *second = state->samples + WL_HOP_SAMPLES;
    memcpy(state->samples, second, WL_HOP_SAMPLES * sizeof *hop);
    memcpy(second, second + WL_HOP_SAMPLES, (KEPT - WL_HOP_SAMPLES) * sizeof *hop);
    memcpy(state->samples + KEPT, hop, WL_HOP_SAMPLES * sizeof *hop);
}

void wl_spectrum_step(wl_spectrum *state, const wl_frontend_tables *tables, const int16_t *hop,
                      float *power)
{
    slide(state, hop);
    mel_power(state->samples, tables, power);
}
