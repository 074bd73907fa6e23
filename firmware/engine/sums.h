/* The network's multiply-accumulate loops. Each has a portable form, and may have a faster one
 * for the processor that gives the same sums. Defining WL_PORTABLE turns the faster ones off.
 *
 * A dense layer's weights lie in tiles of WL_TILE_CHANNELS outputs by four inputs, each output's
 * four bytes together. The tiles of one group of outputs follow each other, so flash is read in
 * order. Both sizes are padded with zeros: the outputs to WL_TILE_CHANNELS, the inputs to
 * WL_DEPTH_UNIT.
 *
 * Of two neighbouring weights w0 and w1, the first is stored as u = w0 + 128. Read as an int16,
 * the pair is then h = 256 w1 + u. For their inputs x0 and x1, let a = x1 - WL_ODD_INPUT_OFFSET
 * and b = 256 x0 - a, which just fits an int16. Then
 *
 *     h a + u b = 256 (w1 a + w0 x0 + 128 x0),
 *
 * so four weights need two dual multiplications and one mask, where sign extension needs two.
 * The term 128 x0 is the same for every output, and the offset in a is made up for in the bias. */
#ifndef WL_SUMS_H
#define WL_SUMS_H

#include "model.h"

#if !defined(WL_PORTABLE) && defined(__ARM_ARCH_7EM__)
#define WL_SUMS_M4
#elif !defined(WL_PORTABLE) && defined(__x86_64__) && defined(__GLIBC__)
#define WL_SUMS_AVX2
#endif

/* Four inputs of a dense layer as two pairs, in the terms above. */
typedef struct {
    _Alignas(4) int16_t a[2];
    int16_t b[2];
} wl_quad;

/* Fills depth / 4 quads. Returns what each sum must start from to cancel the common term. */
static inline int32_t wl_prepare_quads(const int8_t *inputs, size_t depth, wl_quad *quads)
{
    int32_t evens = 0;
    for (size_t i = 0; i < depth / 4; i++, inputs += 4) {
        const int32_t a0 = inputs[1] - WL_ODD_INPUT_OFFSET, a1 = inputs[3] - WL_ODD_INPUT_OFFSET;
        const int32_t b0 = 256 * inputs[0] - a0, b1 = 256 * inputs[2] - a1;
        evens += inputs[0] + inputs[2];
        quads[i] = (wl_quad){{(int16_t)a0, (int16_t)a1}, {(int16_t)b0, (int16_t)b1}};
    }
    return -256 * 128 * evens;
}

/* Gives the sum of w0 x0 + w1 a over all pairs for each of `channels`, and for their padding.
 * `depth` is a multiple of WL_DEPTH_UNIT. Neither is 0 or above WL_MAX_CHANNELS. */
typedef void wl_dense_sums(const int8_t *weights, const int8_t *inputs, size_t depth,
                           size_t channels, int32_t *sums);

/* `history` and `weights` have `taps` rows of `channels`, oldest first. Moves the history up a
 * row, appends `inputs`, and gives each channel's sum over the taps. `channels` is a multiple of
 * WL_TILE_CHANNELS. */
typedef void wl_depthwise_sums(const int8_t *weights, const int8_t *inputs, int8_t *history,
                               size_t taps, size_t channels, int32_t *sums);

#ifdef WL_SUMS_M4
wl_dense_sums wl_dense_sums_m4;
wl_depthwise_sums wl_depthwise_sums_m4;
#endif

#ifdef WL_SUMS_AVX2
wl_dense_sums wl_dense_sums_avx2; /* the caller checks that the processor has AVX2 */
#endif

#endif
