/* The network's inner loops. Each has a portable form, and may have a faster one for the processor
 * that gives the same bits. Defining WL_PORTABLE turns the faster ones off, and WL_NO_VNNI only
 * the one that needs AVX-512.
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
 * The term 128 x0 is the same for every output, and the offset in a is made up for in the bias.
 *
 * So every sum is kept times 256, and may wrap on the way. wakelamp/image.py refuses weights for
 * which any input could take a finished sum out of range. */
#ifndef WL_SUMS_H
#define WL_SUMS_H

#include "model.h"

#if defined(WL_PORTABLE) || !defined(__GNUC__)
#define WL_SUMS_PORTABLE
/* A Cortex-M4, M7, M33 or later that has the DSP instructions. The assembly jumps into the middle
 * of a loop, which branch target identification would forbid. */
#elif defined(__ARM_FEATURE_SIMD32) && __ARM_ARCH_PROFILE == 'M' &&                                \
    !defined(__ARM_FEATURE_BTI_DEFAULT)
#define WL_SUMS_M4
#elif defined(__aarch64__) && defined(__ARM_NEON)
#define WL_SUMS_NEON
/* On Windows, GCC does not align the stack for vectors of 32 bytes. */
#elif defined(__x86_64__) && (defined(__clang__) || !defined(_WIN32))
#define WL_SUMS_X86
#else
#define WL_SUMS_PORTABLE
#endif

/* The headroom that TensorFlow Lite gives the inputs of an int8 addition. */
enum { WL_ADD_SHIFT = 20 };

/* Gives 256 times the sum of w0 x0 + w1 a over all pairs, for each of `channels`, which is a
 * multiple of WL_TILE_CHANNELS. `depth` is a multiple of WL_DEPTH_UNIT. Neither is 0 or above
 * WL_MAX_CHANNELS. */
typedef void wl_dense_sums(const int8_t *weights, const int8_t *inputs, size_t depth,
                           size_t channels, int32_t *sums);

/* `history` and `weights` have `taps` rows of `channels`, oldest first. Moves the history up a
 * row, appends `inputs`, and gives 256 times each channel's sum over the taps. `channels` is a
 * multiple of WL_TILE_CHANNELS. */
typedef void wl_depthwise_sums(const int8_t *weights, const int8_t *inputs, int8_t *history,
                               size_t taps, size_t channels, int32_t *sums);

/* Biases and scales `channels` such sums, adds `zero`, and saturates them. `channels` is a
 * multiple of WL_TILE_CHANNELS, and not 0. It may write one tile more. */
typedef void wl_requantise(const int32_t *sums, const wl_tile_scales *scales, size_t channels,
                           int32_t zero, int8_t *output);

/* Does the work of wl_dense_sums and then of wl_requantise, with no sums in memory. */
typedef void wl_dense_outputs(const int8_t *weights, const int8_t *inputs, size_t depth,
                              size_t channels, const wl_tile_scales *scales, int32_t zero,
                              int8_t *output);

/* Adds two tensors, and may go on for up to WL_SLACK_BYTES past `count`. */
typedef void wl_add_tensors(const int8_t *first, const int8_t *second, const wl_addition *addition,
                            size_t count, int32_t zero, int8_t *output);

/* One of `dense` and `dense_outputs` is NULL. */
typedef struct {
    wl_dense_sums *dense;
    wl_depthwise_sums *depthwise;
    wl_requantise *requantise;
    wl_add_tensors *add;
    wl_dense_outputs *dense_outputs;
} wl_loops;

extern const wl_loops wl_portable_loops;

/* Returns the fastest that this processor can run. */
#ifndef WL_SUMS_PORTABLE
const wl_loops *wl_fastest_loops(void);
#else
static inline const wl_loops *wl_fastest_loops(void)
{
    return &wl_portable_loops;
}
#endif

#endif
