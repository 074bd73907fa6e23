/* The first stage for three hops at once, one in each lane of a vector. */
#include "exact_float.h"

#include "frontend.h"

#ifdef WL_SPECTRA

#include <string.h>

enum { LANES = 4 }; /* the last is not used */

typedef int32_t sample __attribute__((vector_size(LANES * sizeof(int32_t))));
typedef sample whole;
typedef float real __attribute__((vector_size(LANES * sizeof(float))));

static inline real to_real(whole value)
{
    return __builtin_convertvector(value, real);
}

#include "mel_power.h"

enum { KEPT = WL_WINDOW_SAMPLES - WL_HOP_SAMPLES };

void wl_spectra_put(wl_spectra *state, size_t index, const int16_t *hop)
{
    for (size_t i = 0; !state->started && i < KEPT; i++) {
        state->samples[i] = hop[0]; /* as wl_spectrum_step starts */
    }
    state->started = 1;
    memcpy(state->samples + KEPT + index * WL_HOP_SAMPLES, hop, WL_HOP_SAMPLES * sizeof *hop);
}

void wl_spectra_step(wl_spectra *state, const wl_frontend_tables *tables,
                     float power[WL_SPECTRA][WL_BANDS])
{
    union {
        int32_t lanes[WL_WINDOW_SAMPLES][LANES];
        sample vectors[WL_WINDOW_SAMPLES];
    } windows;
    for (size_t i = 0; i < WL_WINDOW_SAMPLES; i++) {
        for (size_t lane = 0; lane < LANES; lane++) {
            windows.lanes[i][lane] = state->samples[i + lane % WL_SPECTRA * WL_HOP_SAMPLES];
        }
    }
    memcpy(state->samples, state->samples + WL_SPECTRA * WL_HOP_SAMPLES,
           KEPT * sizeof *state->samples);
    real bands[WL_BANDS];
    mel_power(windows.vectors, tables, bands);
    for (size_t band = 0; band < WL_BANDS; band++) {
        for (size_t lane = 0; lane < WL_SPECTRA; lane++) {
            power[lane][band] = bands[band][lane];
        }
    }
}

#endif
