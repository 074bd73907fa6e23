/* Runs a checked model's layers, one step at a time, in a 4-byte aligned arena of
 * model->arena_bytes that the caller owns. */
#ifndef WL_NETWORK_H
#define WL_NETWORK_H

#include "model.h"

void wl_network_reset(const wl_model *model, int8_t *arena);

/* Reads WL_INPUT_SIZE features at the arena's start, which it leaves as they are, and writes the
 * outputs at model->logits and model->heads. */
void wl_network_step(const wl_model *model, int8_t *arena);

#endif
