/* The network's int8 operators. Each gives the same bits as TensorFlow Lite Micro's.
 * They take a layer of a checked model, and read and write its tensors in the arena. */
#ifndef WL_KERNELS_H
#define WL_KERNELS_H

#include <string.h>

#include "network.h"

void wl_dense(wl_network *network, const wl_layer *layer);

/* Two-dimensional, with no padding. Its tensors are [row][column][channel]. */
void wl_convolution(wl_network *network, const wl_layer *layer);

/* Appends the input to the layer's history, then convolves each channel over time. */
void wl_depthwise(wl_network *network, const wl_layer *layer);

/* Drops the output's oldest row, and appends the input. */
void wl_window(wl_network *network, const wl_layer *layer);

void wl_add(wl_network *network, const wl_layer *layer);

/* Copies `bytes`, rounded up to WL_SLACK_BYTES. The two may overlap if `to` is the lower.
 * The chip's memmove goes a byte at a time, as its memcpy does for a short or unaligned row. */
static inline void wl_copy_down(int8_t *to, const int8_t *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += WL_SLACK_BYTES) {
        uint32_t low, high;
        memcpy(&low, from + i, sizeof low);
        memcpy(&high, from + i + sizeof low, sizeof high);
        memcpy(to + i, &low, sizeof low);
        memcpy(to + i + sizeof low, &high, sizeof high);
    }
}

#endif
