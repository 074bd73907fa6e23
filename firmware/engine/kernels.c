#include "kernels.h"

#include <string.h>

/* A Linux host picks the wider vectors at load time. */
#if defined(__x86_64__) && defined(__GLIBC__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

/* The headroom that TensorFlow Lite gives the inputs of an int8 addition. */
enum { ADD_HEADROOM = 1 << 20 };

/* Rounds half up after the multiplication, then half away from zero after the shift. */
static inline int32_t rescale(int32_t value, wl_scale scale)
{
    const int32_t high = (int32_t)(((int64_t)value * scale.multiplier + (1 << 30)) >> 31);
    const int32_t half = (int32_t)((1U << scale.shift) >> 1);
    return (high + half - ((high < 0) & (half > 0))) >> scale.shift;
}

static inline int8_t to_output(int32_t value, wl_scale scale, const wl_layer *layer)
{
    const int32_t moved = rescale(value, scale) + layer->output_zero;
    const int32_t raised = moved < layer->output_min ? layer->output_min : moved;
    return (int8_t)(raised > INT8_MAX ? INT8_MAX : raised);
}

static inline void requantise(const wl_model *model, const wl_layer *layer, const int32_t *sums,
                              int8_t *restrict output)
{
    const wl_channel *channels = wl_model_at(model, layer->parameters_at);
    for (size_t i = 0, count = layer->channels; i < count; i++) {
        output[i] = to_output(sums[i] + channels[i].bias, channels[i].scale, layer);
    }
}

VECTORISED void wl_dense(const wl_model *model, const wl_layer *layer, int8_t *arena)
{
    const size_t depth = layer->depth;
    const int8_t *weights = wl_model_at(model, layer->weights_at);
    int16_t inputs[WL_MAX_CHANNELS];
    int32_t sums[WL_MAX_CHANNELS];
    for (size_t i = 0; i < depth; i++) {
        inputs[i] = (int16_t)arena[layer->input + i];
    }
    for (size_t channel = 0; channel < layer->channels; channel++, weights += depth) {
        int32_t sum = 0;
        for (size_t i = 0; i < depth; i++) {
            sum += inputs[i] * (int16_t)weights[i];
        }
        sums[channel] = sum;
    }
    requantise(model, layer, sums, arena + layer->output);
}

VECTORISED void wl_depthwise(const wl_model *model, const wl_layer *layer, int8_t *arena)
{
    const size_t channels = layer->channels, kept = (layer->depth - 1U) * channels;
    const int8_t *weights = wl_model_at(model, layer->weights_at);
    int8_t *history = arena + layer->other;
    memmove(history, history + channels, kept);
    memmove(history + kept, arena + layer->input, channels);

    int32_t sums[WL_MAX_CHANNELS] = {0};
    for (size_t row = 0; row <= kept; row += channels) {
        for (size_t i = 0; i < channels; i++) {
            sums[i] += history[row + i] * weights[row + i];
        }
    }
    requantise(model, layer, sums, arena + layer->output);
}

VECTORISED void wl_add(const wl_model *model, const wl_layer *layer, int8_t *arena)
{
    const wl_addition add = *(const wl_addition *)wl_model_at(model, layer->parameters_at);
    const wl_layer shape = *layer;
    const int8_t *first = arena + shape.input, *second = arena + shape.other;
    int8_t *output = arena + shape.output;
    for (size_t i = 0; i < shape.channels; i++) {
        const int32_t a = rescale((first[i] + add.first.bias) * ADD_HEADROOM, add.first.scale);
        const int32_t b = rescale((second[i] + add.second.bias) * ADD_HEADROOM, add.second.scale);
        output[i] = to_output(a + b, add.sum, &shape);
    }
}
