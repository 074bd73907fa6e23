/* The network's int8 operators. Each gives the same bits as TensorFlow Lite Micro's.
 * They take a layer of a checked model, and read and write its tensors in the arena. */
#ifndef WL_KERNELS_H
#define WL_KERNELS_H

#include "model.h"

void wl_dense(const wl_model *model, const wl_layer *layer, int8_t *arena);

/* Appends the input to the layer's history, then convolves each channel over time. */
void wl_depthwise(const wl_model *model, const wl_layer *layer, int8_t *arena);

void wl_add(const wl_model *model, const wl_layer *layer, int8_t *arena);

#endif
