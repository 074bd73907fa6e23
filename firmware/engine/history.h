/* The network's outputs over the last few seconds, which the search and the verifier read.
 * Steps are numbered from a counter that wraps, so only their differences mean anything. */
#ifndef WL_HISTORY_H
#define WL_HISTORY_H

#include "model.h"

enum {
    WL_COST_ONE = 8,                               /* a cost of one nat */
    WL_UNCERTAINTY_ONE = 32,                       /* an uncertainty of one nat */
    WL_LEVEL_INPUT = WL_INPUT_SIZE - 2 * WL_BANDS, /* the first MFCC of a step's middle frame */
    /* A label comes after its sound, so the verifier and the matcher read the level this much
     * earlier. Their weights were fitted with this value. */
    WL_LOOKBACK_STEPS = 4,
};

typedef struct {
    const wl_model *model;
    uint8_t *
        rows; /* for each step: its costs, its uncertainty, its level, its heads and its evidence */
    size_t row_bytes;
    uint32_t now;         /* the latest step */
    uint32_t newest;      /* its row */
    uint32_t length;      /* in steps */
    uint32_t quiet_steps; /* since the best label was a phoneme, up to the length */
} wl_history;

size_t wl_history_bytes(const wl_model *model);

/* Forgets all that was heard. `memory` has wl_history_bytes, and outlives `history`. */
void wl_history_reset(wl_history *history, const wl_model *model, uint8_t *memory);

/* Appends the outputs that the network has left in `arena`. */
void wl_history_push(wl_history *history, const int8_t *arena);

/* In a pause the search needs fewer paths, which leaves the verifier more of a step. */
static inline bool wl_history_is_paused(const wl_history *history)
{
    return history->quiet_steps >= 5;
}

/* A step that is older than the history gives the oldest row that there is. */
static inline size_t wl_history_row(const wl_history *history, uint32_t step)
{
    const uint32_t since = history->now - step;
    const uint32_t age = since < history->length ? since : history->length - 1;
    return history->newest - age + (age > history->newest ? history->length : 0);
}

/* For each label, how far its logit is under the best one. */
static inline const uint8_t *wl_history_costs(const wl_history *history, uint32_t step)
{
    return history->rows + wl_history_row(history, step) * history->row_bytes;
}

/* The negative log-probability of the best label. */
static inline uint8_t wl_history_uncertainty(const wl_history *history, uint32_t step)
{
    return wl_history_costs(history, step)[history->model->label_count];
}

/* How loud the step is beside the second before it. */
static inline int8_t wl_history_level(const wl_history *history, uint32_t step)
{
    return (int8_t)wl_history_costs(history, step)[history->model->label_count + 1];
}

static inline const int8_t *wl_history_heads(const wl_history *history, uint32_t step)
{
    return (const int8_t *)wl_history_costs(history, step) + history->model->label_count + 2;
}

static inline const int8_t *wl_history_evidence(const wl_history *history, uint32_t step)
{
    return wl_history_heads(history, step) + history->model->head_count;
}

#endif
