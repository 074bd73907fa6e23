#include "exact_float.h"

#include "frontend.h"

#include <string.h>

/* About what rounding to 16 bits leaves in a wide band, so that digital silence is merely quiet. */
static const float POWER_FLOOR = 2e-7F;
/* Nothing counts that is 50 dB under the level: a quiet room and a silent one look alike. */
static const float RELATIVE_FLOOR = 1e-5F;
/* A time constant of 0.64 s. The level is a mean of powers, not of their logarithms, so that
 * it meets speech within a frame or two, however deep the silence before. */
static const float LEVEL_RATE = 1.0F / 64;
/* Centres the first coefficient in the int8 range. */
static const float CENTRE_GAIN = 64;
/* Bands under 280 Hz hold hum and rumble, which must not set the level. */
enum { FIRST_LEVEL_BAND = 4 };

/* For a normal x > 0, within 0.0002. The polynomial is a least-squares fit on [1, 2). */
static float log2_of(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const float exponent = (float)((int32_t)(bits >> 23) - 127);
    const float m = (float)(int32_t)(bits & 0x7FFFFFU) * 0x1p-23F;
    return exponent + m * (1.4385479F + m * (-0.6780891F + m * (0.3236463F + m * -0.0842946F)));
}

/* Clamped as an integer, which needs no branch. The tables' bounds keep x inside an int32. */
static int8_t round_to_int8(float x)
{
    const int32_t shifted = (int32_t)(x + 128.5F);
    const int32_t low = shifted < 0 ? 0 : shifted;
    return (int8_t)((low > 255 ? 255 : low) - 128);
}

void wl_cepstrum_step(wl_cepstrum *state, const wl_frontend_tables *tables, const float *power,
                      int8_t *mfcc)
{
    float sum = 0;
    for (size_t band = FIRST_LEVEL_BAND; band < WL_BANDS; band++) {
        sum += power[band];
    }
    const float mean = sum * (1.0F / (WL_BANDS - FIRST_LEVEL_BAND)) + POWER_FLOOR;
    state->level += (mean - state->level) * LEVEL_RATE;

    const float gain = CENTRE_GAIN / state->level;
    const float least = POWER_FLOOR + RELATIVE_FLOOR * state->level;
    float logs[WL_BANDS];
    for (size_t band = 0; band < WL_BANDS; band++) {
        logs[band] = log2_of((power[band] + least) * gain);
    }

    /* Even cosines are the same at mirrored bands, and odd ones opposite, which halves the work.
     * Twenty sums at a time fit the Cortex-M4's registers, and the host's vectors. */
    enum { GROUP = 20 };
    float coefficients[WL_BANDS];
    for (size_t first = 0; first < WL_BANDS; first += GROUP) {
        float sums[GROUP] = {0};
        for (size_t band = 0; band < WL_BANDS / 2; band++) {
            const float *row = tables->dct[band] + first;
            const float mirrored = logs[WL_BANDS - 1 - band];
            const float even = logs[band] + mirrored, odd = logs[band] - mirrored;
#pragma GCC unroll 20
            for (size_t k = 0; k < GROUP; k++) {
                sums[k] += (k % 2 ? odd : even) * row[k];
            }
        }
#pragma GCC unroll 20
        for (size_t k = 0; k < GROUP; k++) {
            coefficients[first + k] = sums[k];
        }
    }
    for (size_t k = 0; k < WL_BANDS; k++) {
        mfcc[k] = round_to_int8(coefficients[k]);
    }
}
