#include "network.h"

#include <string.h>

#include "kernels.h"

void wl_network_init(wl_network *network, const wl_model *model, int8_t *arena, int8_t *spare,
                     size_t spare_bytes)
{
    network->model = model;
    network->loops = wl_fastest_loops();
    network->arena = arena;
    network->copied_bytes = spare_bytes < model->size_bytes ? spare_bytes : model->size_bytes;
    network->copy = memcpy(spare, model, network->copied_bytes);
    wl_network_reset(network);
}

void wl_network_reset(wl_network *network)
{
    const wl_model *model = network->model;
    int8_t *arena = network->arena;
    memset(arena, 0, model->arena_bytes);
    for (size_t i = 0; i < model->layer_count; i++) {
        const wl_layer *layer = &wl_model_layers(model)[i];
        if (layer->kind == WL_DEPTHWISE) {
            memset(arena + layer->other, layer->input_zero,
                   layer->depth * wl_tiled(layer->channels));
        } else if (layer->kind == WL_WINDOW) {
            memset(arena + layer->output, layer->input_zero,
                   (size_t)layer->depth * layer->channels);
        }
    }
}

void wl_network_step(wl_network *network)
{
    const wl_model *model = network->model;
    for (size_t i = 0; i < model->layer_count; i++) {
        const wl_layer *layer = &wl_model_layers(model)[i];
        switch (layer->kind) {
        case WL_DENSE:
            wl_dense(network, layer);
            break;
        case WL_CONVOLUTION:
            wl_convolution(network, layer);
            break;
        case WL_DEPTHWISE:
            wl_depthwise(network, layer);
            break;
        case WL_WINDOW:
            wl_window(network, layer);
            break;
        default:
            wl_add(network, layer);
            break;
        }
    }
}
