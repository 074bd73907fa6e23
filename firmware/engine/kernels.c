#include "kernels.h"

/* A pass of its own, because a ReLU's floor is nearly always the -128 that saturation gives. */
static void apply_floor(int8_t floor, size_t count, int8_t *output)
{
    for (size_t i = 0; floor > INT8_MIN && i < count; i++) {
        output[i] = (int8_t)(output[i] < floor ? floor : output[i]);
    }
}

static inline const wl_tile_scales *scales_of(const wl_network *network, const wl_layer *layer)
{
    return wl_network_part(network, layer->parameters_at, wl_scales_bytes(layer->channels));
}

/* Gives the channels from `first` to `end`. `base` is the start of the model, or of its copy. */
static inline void multiply_tiles(wl_network *network, const wl_layer *layer, const int8_t *base,
                                  size_t first, size_t end, const int8_t *inputs, int8_t *output)
{
    const wl_loops *loops = network->loops;
    const int8_t *weights = base + layer->weights_at + first * layer->depth;
    const wl_tile_scales *scales = scales_of(network, layer) + first / WL_TILE_CHANNELS;
    if (loops->dense_outputs) {
        loops->dense_outputs(weights, inputs, layer->depth, end - first, scales, layer->output_zero,
                             output + first);
    } else {
        loops->dense(weights, inputs, layer->depth, end - first, network->sums);
        loops->requantise(network->sums, scales, end - first, layer->output_zero, output + first);
    }
}

/* The copy may end within a layer, whose first tiles are then read from it. */
static void multiply(wl_network *network, const wl_layer *layer, const int8_t *inputs,
                     int8_t *output)
{
    const size_t at = layer->weights_at, depth = layer->depth, channels = wl_tiled(layer->channels);
    size_t copied = 0;
    if (network->copied_bytes >= at + WL_TILE_CHANNELS * depth) {
        copied = (network->copied_bytes - at) / (WL_TILE_CHANNELS * depth) * WL_TILE_CHANNELS;
        copied = copied < channels ? copied : channels;
        multiply_tiles(network, layer, network->copy, 0, copied, inputs, output);
    }
    if (copied < channels) {
        multiply_tiles(network, layer, (const int8_t *)network->model, copied, channels, inputs,
                       output);
    }
    apply_floor(layer->output_min, layer->channels, output);
}

void wl_dense(wl_network *network, const wl_layer *layer)
{
    multiply(network, layer, network->arena + layer->input, network->arena + layer->output);
}

void wl_convolution(wl_network *network, const wl_layer *layer)
{
    const wl_patches patches = layer->patches;
    int8_t *patch = network->arena + layer->other, *output = network->arena + layer->output;
    for (size_t y = 0; y < patches.down; y++) {
        const int8_t *line = network->arena + layer->input + y * patches.down_bytes;
        for (size_t x = 0; x < patches.across; x++, output += layer->channels) {
            const int8_t *corner = line + x * patches.across_bytes;
            for (size_t row = 0; row < patches.rows; row++) {
                wl_copy_down(patch + row * patches.row_bytes, corner + row * patches.pitch_bytes,
                             patches.row_bytes);
            }
            multiply(network, layer, patch, output);
        }
    }
}

void wl_depthwise(wl_network *network, const wl_layer *layer)
{
    const size_t channels = wl_tiled(layer->channels);
    int8_t *arena = network->arena;
    network->loops->depthwise(wl_network_part(network, layer->weights_at, layer->depth * channels),
                              arena + layer->input, arena + layer->other, layer->depth, channels,
                              network->sums);
    network->loops->requantise(network->sums, scales_of(network, layer), channels,
                               layer->output_zero, arena + layer->output);
    apply_floor(layer->output_min, layer->channels, arena + layer->output);
}

void wl_window(wl_network *network, const wl_layer *layer)
{
    const size_t kept = (size_t)(layer->depth - 1) * layer->channels;
    int8_t *rows = network->arena + layer->output;
    wl_copy_down(rows, rows + layer->channels, kept);
    wl_copy_down(rows + kept, network->arena + layer->input, layer->channels);
}

void wl_add(wl_network *network, const wl_layer *layer)
{
    int8_t *arena = network->arena, *output = arena + layer->output;
    network->loops->add(arena + layer->input, arena + layer->other,
                        wl_model_at(network->model, layer->parameters_at), layer->channels,
                        layer->output_zero, output);
    apply_floor(layer->output_min, layer->channels, output);
}
