/* The mel power of a window of samples, written once for single numbers and for vectors of them.
 * The source that includes this first defines the types `sample`, `whole` (a sum of samples) and
 * `real`, and the function `to_real`, which converts either of the first two. */
#ifndef WL_MEL_POWER_H
#define WL_MEL_POWER_H

#include <stddef.h>

#include "frontend.h"

typedef struct {
    real re, im;
} complex_f;

static const real ZERO = {0};

/* A real signal of WL_FFT_SIZE samples is transformed as half as many complex points. */
enum { POINTS = WL_FFT_SIZE / 2, QUARTER = POINTS / 4 };

static inline complex_f rotate(real re, real im, const float *by)
{
    return (complex_f){re * by[0] - im * by[1], re * by[1] + im * by[0]};
}

typedef struct {
    complex_f at[4];
} quartet;

/* The four-point transform. */
static inline quartet butterfly(complex_f a, complex_f b, complex_f c, complex_f d)
{
    const complex_f ac = {a.re + c.re, a.im + c.im}, bd = {b.re + d.re, b.im + d.im};
    const complex_f ca = {a.re - c.re, a.im - c.im}, db = {b.re - d.re, b.im - d.im};
    return (quartet){{
        {ac.re + bd.re, ac.im + bd.im},
        {ca.re + db.im, ca.im - db.re},
        {ac.re - bd.re, ac.im - bd.im},
        {ca.re - db.im, ca.im + db.re},
    }};
}

static inline quartet butterfly_at(const complex_f *p, size_t step)
{
    return butterfly(p[0], p[step], p[2 * step], p[3 * step]);
}

static inline void put(complex_f *p, size_t step, const quartet *out)
{
    p[0] = out->at[0];
    p[step] = out->at[1];
    p[2 * step] = out->at[2];
    p[3 * step] = out->at[3];
}

/* Turns the outputs by none, one, two and three times the twiddle at `angle`. */
static inline void put_turned(complex_f *p, size_t step, const quartet *out,
                              const wl_frontend_tables *tables, size_t angle)
{
    p[0] = out->at[0];
    p[step] = rotate(out->at[1].re, out->at[1].im, tables->twiddle[angle]);
    p[2 * step] = rotate(out->at[2].re, out->at[2].im, tables->twiddle[2 * angle]);
    p[3 * step] = rotate(out->at[3].re, out->at[3].im, tables->twiddle[3 * angle]);
}

typedef struct {
    const sample *samples;
    const float *window;
    real sum; /* of the samples */
} frame;

/* Removes the mean, scaled up by the window's length. Both terms are whole and under 2^24, so
 * exact, and a constant offset cancels. */
static inline complex_f windowed(const frame *in, size_t point)
{
    const sample *samples = in->samples + 2 * point;
    const float *window = in->window + 2 * point;
    return (complex_f){(to_real(samples[0]) * WL_WINDOW_SAMPLES - in->sum) * window[0],
                       (to_real(samples[1]) * WL_WINDOW_SAMPLES - in->sum) * window[1]};
}

static inline quartet first_butterfly(const frame *in, size_t k, complex_f last)
{
    return butterfly(windowed(in, k), windowed(in, k + QUARTER), windowed(in, k + 2 * QUARTER),
                     last);
}

/* Takes its points straight from the samples. Most of the last quarter is padding. */
static void first_pass(const sample *samples, const wl_frontend_tables *tables, complex_f *points)
{
    enum { UNPADDED = WL_WINDOW_SAMPLES / 2 - 3 * QUARTER };
    whole sum = {0};
#pragma GCC unroll 16
    for (size_t i = 0; i < WL_WINDOW_SAMPLES; i++) {
        sum += samples[i];
    }
    const frame in = {samples, tables->window, to_real(sum)};
    const quartet unturned = first_butterfly(&in, 0, windowed(&in, 3 * QUARTER));
    put(points, QUARTER, &unturned);
    for (size_t k = 1; k < UNPADDED; k++) {
        const quartet out = first_butterfly(&in, k, windowed(&in, k + 3 * QUARTER));
        put_turned(points + k, QUARTER, &out, tables, 2 * k);
    }
    for (size_t k = UNPADDED; k < QUARTER; k++) {
        /* Adding a negative zero changes nothing, so the compiler leaves it out. */
        const quartet out = first_butterfly(&in, k, (complex_f){-ZERO, -ZERO});
        put_turned(points + k, QUARTER, &out, tables, 2 * k);
    }
}

/* The first butterfly of each block turns by no angle, and the last pass has no others. */
static inline void fft_pass(complex_f *points, const wl_frontend_tables *tables, size_t quarter)
{
    for (complex_f *p = points; p < points + POINTS; p += 4 * quarter) {
        const quartet out = butterfly_at(p, quarter);
        put(p, quarter, &out);
    }
    for (size_t k = 1; k < quarter; k++) {
        for (size_t block = 0; block < POINTS; block += 4 * quarter) {
            complex_f *p = points + block + k;
            const quartet out = butterfly_at(p, quarter);
            put_turned(p, quarter, &out, tables, k * (POINTS / 2 / quarter));
        }
    }
}

/* Radix 4, decimation in frequency, in place. The result is in base-4 digit-reversed order.
 * Unrolled, each pass reaches its four points at constant offsets from one pointer. */
static void fft(const sample *samples, const wl_frontend_tables *tables, complex_f *points)
{
    first_pass(samples, tables, points);
#pragma GCC unroll 3
    for (size_t pass = 1; pass < 4; pass++) {
        fft_pass(points, tables, (size_t)QUARTER >> 2 * pass);
    }
}

/* Four times the power in a bin (1 to POINTS - 1) of the real signal. The window's scale
 * cancels the four. */
static real bin_power(const complex_f *points, const wl_frontend_tables *tables, size_t bin)
{
    const complex_f z = points[tables->order[bin]], mirror = points[tables->order[POINTS - bin]];
    const complex_f odd = rotate(z.im + mirror.im, mirror.re - z.re, tables->twiddle[bin]);
    const real re = z.re + mirror.re + odd.re, im = z.im - mirror.im + odd.im;
    return re * re + im * im;
}

/* Takes WL_WINDOW_SAMPLES samples, and gives WL_BANDS powers. */
static inline void mel_power(const sample *samples, const wl_frontend_tables *tables, real *power)
{
    complex_f points[POINTS];
    fft(samples, tables, points);

    real risen = ZERO;
    for (size_t corner = 0; corner <= WL_BANDS; corner++) {
        real rising = ZERO, falling = ZERO;
        for (size_t bin = tables->edges[corner]; bin < tables->edges[corner + 1]; bin++) {
            const real all = bin_power(points, tables, bin);
            const real share = all * tables->rising[bin];
            rising += share;
            falling += all - share;
        }
        if (corner > 0) {
            power[corner - 1] = risen + falling;
        }
        risen = rising;
    }
}

#endif
