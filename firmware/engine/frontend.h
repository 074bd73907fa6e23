/* Streaming MFCC front end, in two stages so that training can augment between them:
 * samples to mel power, and mel power to int8 MFCCs.
 *
 * It uses only IEEE single-precision +, -, * and /, so every machine gives the same bits,
 * provided that it is compiled with -ffp-contract=off. */
#ifndef WL_FRONTEND_H
#define WL_FRONTEND_H

#include <stddef.h>
#include <stdint.h>

enum {
    WL_SAMPLE_RATE_HZ = 16000,
    WL_HOP_SAMPLES = 160,    /* 10 ms */
    WL_WINDOW_SAMPLES = 400, /* 25 ms */
    WL_FFT_SIZE = 512,
    WL_FFT_BINS = WL_FFT_SIZE / 2, /* the Nyquist bin lies above every band */
    WL_BANDS = 40,
};

/* Constants that would need libm. They travel in the model; wakelamp/frontend.py makes them. */
typedef struct {
    float window[WL_WINDOW_SAMPLES];
    float twiddle[WL_FFT_SIZE * 3 / 4][2]; /* exp(-2 pi i k / WL_FFT_SIZE): real, imaginary */
    float rising[WL_FFT_BINS];     /* a bin's share of the band above; the one below has the rest */
    float dct[WL_BANDS][WL_BANDS]; /* [band][coefficient], in int8 steps for a factor of two */
    uint16_t edges[WL_BANDS + 2];  /* first bin at or above each corner of the mel triangles */
    uint8_t order[WL_FFT_BINS];    /* where the FFT leaves each bin */
} wl_frontend_tables;

/* State of the first stage. All zeros is the start of a stream. */
typedef struct {
    int16_t samples[WL_WINDOW_SAMPLES];
    uint32_t started;
} wl_spectrum;

/* State of the second stage. All zeros is the start of a stream. */
typedef struct {
    float level;
} wl_cepstrum;

/* Takes WL_HOP_SAMPLES samples, and gives the WL_BANDS powers of the window that ends with them.
 * Full scale is 1. A constant offset in the samples changes no bit of the result. */
void wl_spectrum_step(wl_spectrum *state, const wl_frontend_tables *tables, const int16_t *hop,
                      float *power);

/* A processor with vectors runs the first stage on three hops at once, for the same bits. */
#if !defined(WL_PORTABLE) && (defined(__x86_64__) || defined(__aarch64__)) &&                      \
    (defined(__clang__) || __GNUC__ >= 9)
#define WL_SPECTRA 3

/* All zeros is the start of a stream. */
typedef struct {
    int16_t samples[WL_WINDOW_SAMPLES + (WL_SPECTRA - 1) * WL_HOP_SAMPLES];
    uint32_t started;
} wl_spectra;

/* Takes the hop numbered `index`. Give it hops 0, 1 and 2 before each wl_spectra_step. */
void wl_spectra_put(wl_spectra *state, size_t index, const int16_t *hop);

/* Gives what wl_spectrum_step would for each of those hops. */
void wl_spectra_step(wl_spectra *state, const wl_frontend_tables *tables,
                     float power[WL_SPECTRA][WL_BANDS]);
#endif

/* Takes WL_BANDS finite powers, none negative, and gives WL_BANDS coefficients of their logarithm
 * relative to the recent level, so that loudness hardly changes them. */
void wl_cepstrum_step(wl_cepstrum *state, const wl_frontend_tables *tables, const float *power,
                      int8_t *mfcc);

#endif
