/* The inner loops for 64-bit Arm, with only what every such processor has: a Raspberry Pi 4 lacks
 * the dot product instructions. */
#include "sums.h"

#ifdef WL_SUMS_NEON

#include <arm_neon.h>
#include <string.h>

enum { LANES = 8 }; /* int16 in a vector */

/* Four inputs as two pairs, in the terms of sums.h, once for each channel of a tile. */
typedef struct {
    int16x8_t a, b;
} quad;

/* The sums of a tile's pairs: those of its first two channels, and of its last two. */
typedef struct {
    int32x4_t low, high;
} pair_sums;

static inline pair_sums add_products(pair_sums sums, int16x8_t left, int16x8_t right)
{
    return (pair_sums){vmlal_s16(sums.low, vget_low_s16(left), vget_low_s16(right)),
                       vmlal_high_s16(sums.high, left, right)};
}

static inline int8x16_t repeat_four(const void *bytes)
{
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return vreinterpretq_s8_s32(vdupq_n_s32(word));
}

static void dense(const int8_t *weights, const int8_t *inputs, size_t depth, size_t channels,
                  int32_t *sums)
{
    const pair_sums zero = {vdupq_n_s32(0), vdupq_n_s32(0)};
    quad quads[WL_MAX_CHANNELS / 4];
    pair_sums start = zero;
    for (size_t i = 0; i < depth / 4; i++) {
        const int16x8_t x = vreinterpretq_s16_s8(repeat_four(inputs + 4 * i));
        const int16x8_t evens = vshlq_n_s16(x, 8);
        const int16x8_t a = vsubq_s16(vshrq_n_s16(x, 8), vdupq_n_s16(WL_ODD_INPUT_OFFSET));
        quads[i] = (quad){a, vsubq_s16(evens, a)};
        start = add_products(start, evens, vdupq_n_s16(-128));
    }
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS) {
        pair_sums whole = start, low_bytes = zero; /* apart, so that neither waits for the other */
        for (const quad *x = quads; x < quads + depth / 4; x++, weights += sizeof(int8x16_t)) {
            const int16x8_t h = vreinterpretq_s16_s8(vld1q_s8(weights));
            whole = add_products(whole, h, x->a);
            low_bytes = add_products(low_bytes, vandq_s16(h, vdupq_n_s16(0xFF)), x->b);
        }
        vst1q_s32(sums + first, vaddq_s32(vpaddq_s32(whole.low, whole.high),
                                          vpaddq_s32(low_bytes.low, low_bytes.high)));
    }
}

/* Eight channels at a time, from the newest row to the oldest, moving the history as it goes. */
static void depthwise(const int8_t *weights, const int8_t *inputs, int8_t *history, size_t taps,
                      size_t channels, int32_t *sums)
{
    if (channels % LANES != 0) {
        wl_portable_loops.depthwise(weights, inputs, history, taps, channels, sums);
        return;
    }
    for (size_t first = 0; first < channels; first += LANES) {
        int32x4_t low = vdupq_n_s32(0), high = low;
        int8x8_t x = vld1_s8(inputs + first);
        for (size_t tap = taps; tap-- > 0;) {
            const size_t at = tap * channels + first;
            const int16x8_t products = vmull_s8(x, vld1_s8(weights + at));
            low = vaddw_s16(low, vget_low_s16(products));
            high = vaddw_high_s16(high, products);
            const int8x8_t older = vld1_s8(history + at);
            vst1_s8(history + at, x);
            x = older;
        }
        vst1q_s32(sums + first, vshlq_n_s32(low, 8));
        vst1q_s32(sums + first + LANES / 2, vshlq_n_s32(high, 8));
    }
}

/* As in sums.c. */
static inline int32x4_t rescale(int32x4_t values, int32x4_t fractions, int32x4_t shifts,
                                int32_t zero)
{
    const int32x2_t low =
        vrshrn_n_s64(vmull_s32(vget_low_s32(values), vget_low_s32(fractions)), 32);
    const int32x4_t parts = vrshrn_high_n_s64(low, vmull_high_s32(values, fractions), 32);
    const int32x4_t products = vaddq_s32(values, parts);
    const int32x4_t doubled = vsraq_n_s32(vaddq_s32(products, products), products, 31);
    const int32x4_t halves = vshlq_s32(doubled, vnegq_s32(shifts));
    return vshrq_n_s32(vaddq_s32(halves, vdupq_n_s32(2 * zero + 1)), 1);
}

static inline int32x4_t widen_four(const void *bytes)
{
    return vmovl_s16(vget_low_s16(vmovl_s8(vget_low_s8(repeat_four(bytes)))));
}

static inline void store_saturated(int32x4_t values, int8_t *output)
{
    const int16x4_t shorts = vqmovn_s32(values);
    const int8x8_t bytes = vqmovn_s16(vcombine_s16(shorts, shorts));
    const int32_t word = vget_lane_s32(vreinterpret_s32_s8(bytes), 0);
    memcpy(output, &word, sizeof word);
}

static void requantise(const int32_t *sums, const wl_tile_scales *scales, size_t channels,
                       int32_t zero, int8_t *output)
{
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS, scales++) {
        const int32x4_t values = vsraq_n_s32(vld1q_s32(scales->biases), vld1q_s32(sums + first), 8);
        const int32x4_t shifts = widen_four(scales->shifts);
        store_saturated(rescale(values, vld1q_s32(scales->fractions), shifts, zero),
                        output + first);
    }
}

static inline int32x4_t rescale_all(int32x4_t values, wl_scale scale, int32_t zero)
{
    return rescale(values, vdupq_n_s32(scale.fraction), vdupq_n_s32(scale.shift), zero);
}

static void add(const int8_t *first, const int8_t *second, const wl_addition *addition,
                size_t count, int32_t zero, int8_t *output)
{
    const wl_addition by = *addition;
    for (size_t i = 0; i < count; i += 4) {
        const int32x4_t a = vsubq_s32(widen_four(first + i), vdupq_n_s32(by.first_zero));
        const int32x4_t b = vsubq_s32(widen_four(second + i), vdupq_n_s32(by.second_zero));
        const int32x4_t both = vaddq_s32(vshlq_n_s32(a, WL_ADD_SHIFT - 1),
                                         rescale_all(vshlq_n_s32(b, WL_ADD_SHIFT), by.second, 0));
        store_saturated(rescale_all(both, by.sum, zero), output + i);
    }
}

const wl_loops *wl_fastest_loops(void)
{
    static const wl_loops LOOPS = {dense, depthwise, requantise, add, NULL};
    return &LOOPS;
}

#endif
