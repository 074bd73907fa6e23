#include "network.h"

#include <string.h>

#include "kernels.h"

void wl_network_reset(const wl_model *model, int8_t *arena)
{
    memset(arena, 0, model->arena_bytes);
    for (size_t i = 0; i < model->layer_count; i++) {
        const wl_layer *layer = &wl_model_layers(model)[i];
        if (layer->kind == WL_DEPTHWISE) {
            memset(arena + layer->other, layer->input_zero,
                   layer->depth * wl_tiled(layer->channels));
        }
    }
}

void wl_network_step(const wl_model *model, int8_t *arena)
{
    for (size_t i = 0; i < model->layer_count; i++) {
        const wl_layer *layer = &wl_model_layers(model)[i];
        switch (layer->kind) {
        case WL_DENSE:
            wl_dense(model, layer, arena);
            break;
        case WL_DEPTHWISE:
            wl_depthwise(model, layer, arena);
            break;
        default:
            wl_add(model, layer, arena);
            break;
        }
    }
}
