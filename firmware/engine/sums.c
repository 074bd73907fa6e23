/* The inner loops in portable C, which define what the faster forms must give. */
#include "sums.h"

#include <string.h>

/* No sum of a packed model wraps at its end. Those of any other may, and must do no harm. */
static inline int32_t wrapping_sum(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

/* Rounds half up after the multiplication, then half away from zero after the shift, and adds
 * `zero`. A product under 2^30 leaves room for one bit more, which carries the second rounding
 * without a test for a shift of 0. */
static inline int32_t rescale(int32_t value, int32_t fraction, int32_t shift, int32_t zero)
{
    const int64_t part = ((int64_t)value * fraction + (INT64_C(1) << 31)) >> 32;
    const int32_t product = wrapping_sum(value, (int32_t)part);
    const int32_t halves = wrapping_sum(wrapping_sum(product, product), product >> 31) >> shift;
    return wrapping_sum(halves, 2 * zero + 1) >> 1;
}

static inline int8_t saturate(int32_t value)
{
    const int32_t raised = value < INT8_MIN ? INT8_MIN : value;
    return (int8_t)(raised > INT8_MAX ? INT8_MAX : raised);
}

/* Two neighbouring inputs, in the terms of sums.h. */
typedef struct {
    int16_t a, b;
} input_pair;

/* Returns h a + u b. That is two loads and two multiplications for two weights, and neither needs
 * its sign extended, which takes Xtensa more instructions. */
static inline uint32_t pair_product(const int16_t *weights, int32_t a, int32_t b)
{
    return (uint32_t)(*weights * a + *(const uint8_t *)weights * b);
}

/* Keeps GCC from gathering many products before it adds them. They would not fit in the registers,
 * and on Xtensa the loop would take four times the instructions. */
static inline uint32_t settled(uint32_t sum)
{
#if defined(__GNUC__) && !defined(__clang__)
    __asm__ volatile("" : "+r"(sum));
#endif
    return sum;
}

static void dense(const int8_t *weights, const int8_t *inputs, size_t depth, size_t channels,
                  int32_t *sums)
{
    input_pair pairs[WL_MAX_CHANNELS / 2];
    uint32_t start = 0;
    for (size_t i = 0; i < depth / 2; i++) {
        const int32_t even = 256 * inputs[2 * i], a = inputs[2 * i + 1] - WL_ODD_INPUT_OFFSET;
        pairs[i] = (input_pair){(int16_t)a, (int16_t)(even - a)};
        start -= 128 * (uint32_t)even;
    }
    const int16_t *h = (const void *)weights;
    for (const int32_t *end = sums + channels; sums < end; sums += WL_TILE_CHANNELS) {
        uint32_t tile[WL_TILE_CHANNELS] = {start, start, start, start};
        for (const input_pair *x = pairs; x < pairs + depth / 2; x += WL_DEPTH_UNIT / 2) {
#pragma GCC unroll 8
            for (size_t i = 0; i < WL_DEPTH_UNIT / 2; i++) {
                const int16_t *first = h + i / 2 * 2 * WL_TILE_CHANNELS + i % 2;
#pragma GCC unroll 4
                for (size_t k = 0; k < WL_TILE_CHANNELS; k++) {
                    tile[k] = settled(tile[k] + pair_product(first + 2 * k, x[i].a, x[i].b));
                }
            }
            h += WL_TILE_CHANNELS * WL_DEPTH_UNIT / 2;
        }
#pragma GCC unroll 4
        for (size_t k = 0; k < WL_TILE_CHANNELS; k++) {
            sums[k] = (int32_t)tile[k];
        }
    }
}

static void depthwise(const int8_t *weights, const int8_t *inputs, int8_t *history, size_t taps,
                      size_t channels, int32_t *restrict sums)
{
    const size_t kept = (taps - 1) * channels;
    memmove(history, history + channels, kept);
    memmove(history + kept, inputs, channels);
    memset(sums, 0, channels * sizeof *sums);
    for (size_t row = 0; row <= kept; row += channels) {
        for (size_t i = 0; i < channels; i++) {
            sums[i] += 256 * history[row + i] * weights[row + i];
        }
    }
}

static void requantise(const int32_t *sums, const wl_tile_scales *scales, size_t channels,
                       int32_t zero, int8_t *output)
{
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS, scales++) {
        for (size_t k = 0; k < WL_TILE_CHANNELS; k++) {
            const int32_t value = wrapping_sum(sums[first + k] >> 8, scales->biases[k]);
            output[first + k] =
                saturate(rescale(value, scales->fractions[k], scales->shifts[k], zero));
        }
    }
}

static void add(const int8_t *first, const int8_t *second, const wl_addition *addition,
                size_t count, int32_t zero, int8_t *output)
{
    const wl_addition by = *addition;
    for (size_t i = 0; i < count; i++) {
        const int32_t a = (first[i] - by.first_zero) * (1 << (WL_ADD_SHIFT - 1));
        const int32_t raised = (second[i] - by.second_zero) * (1 << WL_ADD_SHIFT);
        const int32_t b = rescale(raised, by.second.fraction, by.second.shift, 0);
        output[i] = saturate(rescale(a + b, by.sum.fraction, by.sum.shift, zero));
    }
}

const wl_loops wl_portable_loops = {dense, depthwise, requantise, add, NULL};
