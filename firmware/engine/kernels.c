#include "kernels.h"

#include <string.h>

#include "sums.h"

/* A Linux host picks the wider vectors at load time. */
#ifdef WL_SUMS_AVX2
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* The headroom that TensorFlow Lite gives the inputs of an int8 addition. */
enum { ADD_HEADROOM = 1 << 20 };

/* The high word of a product, rounded half up. */
static inline int32_t multiply_high(int32_t a, int32_t b)
{
#ifdef WL_SUMS_M4
    int32_t high;
    __asm__("smmulr %0, %1, %2" : "=r"(high) : "r"(a), "r"(b));
    return high;
#else
    return (int32_t)(((int64_t)a * b + (INT64_C(1) << 31)) >> 32);
#endif
}

/* Halves a value, rounding down, and saturates it. */
static inline int8_t halve_to_int8(int32_t halves)
{
#ifdef WL_SUMS_M4
    __asm__("ssat %0, #8, %0, asr #1" : "+r"(halves));
    return (int8_t)halves;
#else
    const int32_t value = halves >> 1;
    const int32_t raised = value < INT8_MIN ? INT8_MIN : value;
    return (int8_t)(raised > INT8_MAX ? INT8_MAX : raised);
#endif
}

/* Rounds half up after the multiplication, then half away from zero after the shift, and adds
 * `zero`. The result is in halves, for the caller to round down. |value| < 2^30 leaves room for
 * that one bit more, which carries the second rounding without a test for a shift of 0. */
static inline int32_t rescale(int32_t value, wl_scale scale, int32_t zero)
{
    const int32_t high = multiply_high(2 * value, scale.multiplier);
    return ((2 * high + (high >> 31)) >> scale.shift) + (2 * zero + 1);
}

/* A pass of its own, because a ReLU's floor is nearly always the -128 that saturation gives. */
static inline void apply_floor(int8_t floor, size_t count, int8_t *output)
{
    for (size_t i = 0; floor > INT8_MIN && i < count; i++) {
        output[i] = (int8_t)(output[i] < floor ? floor : output[i]);
    }
}

VECTORISED static void requantise(const wl_model *model, const wl_layer *layer, const int32_t *sums,
                                  int8_t *restrict output)
{
    const wl_channel *channels = wl_model_at(model, layer->parameters_at);
    const size_t count = layer->channels;
    const int32_t zero = layer->output_zero;
    for (size_t i = 0; i < count; i++) {
        output[i] = halve_to_int8(rescale(sums[i] + channels[i].bias, channels[i].scale, zero));
    }
    apply_floor(layer->output_min, count, output);
}

static inline void dense_sums(const int8_t *weights, const int8_t *inputs, size_t depth,
                              size_t channels, int32_t *sums)
{
    for (size_t first = 0; first < channels; first += WL_TILE_CHANNELS) {
        int32_t tile[WL_TILE_CHANNELS] = {0};
        for (const int8_t *x = inputs; x < inputs + depth; x += 4) {
            const int32_t a0 = x[1] - WL_ODD_INPUT_OFFSET, a1 = x[3] - WL_ODD_INPUT_OFFSET;
#pragma GCC unroll 4
            for (size_t k = 0; k < WL_TILE_CHANNELS; k++, weights += 4) {
                tile[k] += ((uint8_t)weights[0] - 128) * x[0] + weights[1] * a0 +
                           ((uint8_t)weights[2] - 128) * x[2] + weights[3] * a1;
            }
        }
        memcpy(sums + first, tile, sizeof tile);
    }
}

static inline void depthwise_sums(const int8_t *weights, const int8_t *inputs, int8_t *history,
                                  size_t taps, size_t channels, int32_t *restrict sums)
{
    const size_t kept = (taps - 1) * channels;
    memmove(history, history + channels, kept);
    memmove(history + kept, inputs, channels);
    memset(sums, 0, channels * sizeof *sums);
    for (size_t row = 0; row <= kept; row += channels) {
        for (size_t i = 0; i < channels; i++) {
            sums[i] += history[row + i] * weights[row + i];
        }
    }
}

#if defined(WL_SUMS_M4)
#define DENSE_SUMS wl_dense_sums_m4
#define DEPTHWISE_SUMS wl_depthwise_sums_m4
#elif defined(WL_SUMS_AVX2)
#define DENSE_SUMS (__builtin_cpu_supports("avx2") ? wl_dense_sums_avx2 : dense_sums)
#define DEPTHWISE_SUMS depthwise_sums
#else
#define DENSE_SUMS dense_sums
#define DEPTHWISE_SUMS depthwise_sums
#endif

void wl_dense(const wl_model *model, const wl_layer *layer, int8_t *arena)
{
    int32_t sums[WL_MAX_CHANNELS];
    DENSE_SUMS(wl_model_at(model, layer->weights_at), arena + layer->input, layer->depth,
               layer->channels, sums);
    requantise(model, layer, sums, arena + layer->output);
}

VECTORISED void wl_depthwise(const wl_model *model, const wl_layer *layer, int8_t *arena)
{
    int32_t sums[WL_MAX_CHANNELS];
    DEPTHWISE_SUMS(wl_model_at(model, layer->weights_at), arena + layer->input,
                   arena + layer->other, layer->depth, wl_tiled(layer->channels), sums);
    requantise(model, layer, sums, arena + layer->output);
}

VECTORISED void wl_add(const wl_model *model, const wl_layer *layer, int8_t *arena)
{
    const wl_addition add = *(const wl_addition *)wl_model_at(model, layer->parameters_at);
    const int8_t *first = arena + layer->input, *second = arena + layer->other;
    const size_t count = layer->channels;
    const int32_t zero = layer->output_zero;
    int8_t *output = arena + layer->output;
    for (size_t i = 0; i < count; i++) {
        const int32_t a = (first[i] + add.first_bias) * (ADD_HEADROOM / 2);
        const int32_t b =
            rescale((second[i] + add.second.bias) * ADD_HEADROOM, add.second.scale, 0) >> 1;
        output[i] = halve_to_int8(rescale(a + b, add.sum, zero));
    }
    apply_floor(layer->output_min, count, output);
}
