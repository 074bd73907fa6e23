/* Runs a checked model's layers, one step at a time, in memory that the caller owns. */
#ifndef WL_NETWORK_H
#define WL_NETWORK_H

#include <stdbool.h>

#include "model.h"
#include "sums.h"

typedef struct {
    const wl_model *model;
    const wl_loops *loops;
    int8_t *arena;
    const int8_t *copy; /* of the model's first copied_bytes */
    size_t copied_bytes;
    int32_t sums[WL_MAX_CHANNELS];
} wl_network;

/* Starts a stream. `arena` has model->arena_bytes, and `spare` takes as much of the model as fits
 * in `spare_bytes`, which may be 0. Both are 4-byte aligned. */
void wl_network_init(wl_network *network, const wl_model *model, int8_t *arena, int8_t *spare,
                     size_t spare_bytes);

/* Forgets all that was heard. */
void wl_network_reset(wl_network *network);

/* Reads WL_INPUT_SIZE features at the arena's start, which it leaves as they are, and writes the
 * outputs at model->logits, model->heads and model->evidence. */
void wl_network_step(wl_network *network);

/* Returns a part of the model: in the copy, if that has the whole of it. */
static inline const void *wl_network_part(const wl_network *network, size_t offset, size_t bytes)
{
    const bool copied = offset + bytes <= network->copied_bytes;
    return (copied ? network->copy : (const int8_t *)network->model) + offset;
}

#endif
