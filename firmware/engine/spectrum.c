#include "exact_float.h"

#include "frontend.h"

#include <string.h>

typedef struct {
    float re, im;
} complex_f;

/* A real signal of WL_FFT_SIZE samples is transformed as half as many complex points. */
enum { POINTS = WL_FFT_SIZE / 2 };

static inline complex_f rotate(float re, float im, const float *by)
{
    return (complex_f){re * by[0] - im * by[1], re * by[1] + im * by[0]};
}

typedef struct {
    complex_f at[4];
} quartet;

/* The four-point transform of p[0], p[step], p[2 * step] and p[3 * step]. */
static inline quartet butterfly(const complex_f *p, size_t step)
{
    const complex_f a = p[0], b = p[step], c = p[2 * step], d = p[3 * step];
    const complex_f ac = {a.re + c.re, a.im + c.im}, bd = {b.re + d.re, b.im + d.im};
    const complex_f ca = {a.re - c.re, a.im - c.im}, db = {b.re - d.re, b.im - d.im};
    return (quartet){{
        {ac.re + bd.re, ac.im + bd.im},
        {ca.re + db.im, ca.im - db.re},
        {ac.re - bd.re, ac.im - bd.im},
        {ca.re - db.im, ca.im + db.re},
    }};
}

/* The first butterfly of each block turns by no angle, and the last pass has no others. */
static inline void fft_pass(complex_f *points, const wl_frontend_tables *tables, size_t quarter)
{
    for (complex_f *p = points; p < points + POINTS; p += 4 * quarter) {
        const quartet out = butterfly(p, quarter);
        p[0] = out.at[0];
        p[quarter] = out.at[1];
        p[2 * quarter] = out.at[2];
        p[3 * quarter] = out.at[3];
    }
    const size_t stride = POINTS / 2 / quarter;
    for (size_t k = 1; k < quarter; k++) {
        const float *w1 = tables->twiddle[k * stride];
        const float *w2 = tables->twiddle[2 * k * stride];
        const float *w3 = tables->twiddle[3 * k * stride];
        for (size_t block = 0; block < POINTS; block += 4 * quarter) {
            complex_f *p = points + block + k;
            const quartet out = butterfly(p, quarter);
            p[0] = out.at[0];
            p[quarter] = rotate(out.at[1].re, out.at[1].im, w1);
            p[2 * quarter] = rotate(out.at[2].re, out.at[2].im, w2);
            p[3 * quarter] = rotate(out.at[3].re, out.at[3].im, w3);
        }
    }
}

/* Radix 4, decimation in frequency, in place. The result is in base-4 digit-reversed order.
 * Unrolled, each pass reaches its four points at constant offsets from one pointer. */
static void fft(complex_f *points, const wl_frontend_tables *tables)
{
#pragma GCC unroll 4
    for (size_t pass = 0; pass < 4; pass++) {
        fft_pass(points, tables, (size_t)POINTS / 4 >> 2 * pass);
    }
}

/* Four times the power in a bin (1 to POINTS - 1) of the real signal. The window's scale
 * cancels the four. */
static float bin_power(const complex_f *points, const wl_frontend_tables *tables, size_t bin)
{
    const complex_f z = points[tables->order[bin]], mirror = points[tables->order[POINTS - bin]];
    const complex_f odd = rotate(z.im + mirror.im, mirror.re - z.re, tables->twiddle[bin]);
    const float re = z.re + mirror.re + odd.re, im = z.im - mirror.im + odd.im;
    return re * re + im * im;
}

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

/* Removes the window's mean in integers, scaled up by the window's length so that it is exact. */
static void apply_window(const int16_t *samples, const float *window, complex_f *points)
{
    int32_t sum = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < WL_WINDOW_SAMPLES; i++) {
        sum += samples[i];
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < WL_WINDOW_SAMPLES / 2; i++, samples += 2, window += 2) {
        points[i].re = (float)(samples[0] * WL_WINDOW_SAMPLES - sum) * window[0];
        points[i].im = (float)(samples[1] * WL_WINDOW_SAMPLES - sum) * window[1];
    }
    for (size_t i = WL_WINDOW_SAMPLES / 2; i < POINTS; i++) {
        points[i] = (complex_f){0, 0};
    }
}

void wl_spectrum_step(wl_spectrum *state, const wl_frontend_tables *tables, const int16_t *hop,
                      float *power)
{
    complex_f points[POINTS];
    slide(state, hop);
    apply_window(state->samples, tables->window, points);
    fft(points, tables);

    float risen = 0;
    for (size_t corner = 0; corner <= WL_BANDS; corner++) {
        float rising = 0, falling = 0;
        for (size_t bin = tables->edges[corner]; bin < tables->edges[corner + 1]; bin++) {
            const float whole = bin_power(points, tables, bin);
            const float share = whole * tables->rising[bin];
            rising += share;
            falling += whole - share;
        }
        if (corner > 0) {
            power[corner - 1] = risen + falling;
        }
        risen = rising;
    }
}
