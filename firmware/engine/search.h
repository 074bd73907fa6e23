/* Follows a grammar through the phoneme logits by Viterbi, free to start at any step. A path pays
 * for how much likelier the best label of each step is than its own, so any other speech competes
 * with every word. Where a phrase fits better than at the steps around, it is a candidate. */
#ifndef WL_SEARCH_H
#define WL_SEARCH_H

#include <stdbool.h>

#include "history.h"

enum {
    WL_FIT_MIN = -1000 * WL_SCORE_ONE,
    WL_PAUSE_STEPS = 7, /* after a candidate's last phoneme, in which any next word has begun */
};

/* The best path into one node. */
typedef struct {
    int32_t before, now; /* its fit above WL_FIT_MIN, at the previous step and at this one */
    uint32_t waited;     /* steps since it came to this phoneme */
} wl_path;

typedef struct {
    const wl_ending *ending; /* NULL if there is no candidate */
    int32_t fit;
    uint32_t step; /* of its last phoneme */
} wl_pending;

typedef struct {
    const wl_grammar *grammar;
    wl_path *paths;
    uint32_t *choices; /* a bit for each step of the history and each node, for tracing back */
    wl_pending pending[WL_MAX_PHRASES];
    int32_t fits[WL_MAX_PHRASES]; /* of the paths that came to a last phoneme at this step */
} wl_search;

/* A candidate's phonemes, and the step at which each was heard. */
typedef struct {
    uint32_t wording;             /* index into wl_model_wordings */
    uint32_t follower;            /* a wl_follower */
    uint32_t slot_ends[WL_SLOTS]; /* the phonemes in each slot and those before it */
    int32_t fit;
    int32_t lead; /* over the best decoy, with the steps since its end */
    int32_t peak_level;
    uint32_t is_contested; /* another phrase's candidate fits nearly as well, and is yet to come */
    uint32_t steps[WL_MAX_PHONEMES];
    uint8_t labels[WL_MAX_PHONEMES];
} wl_alignment;

size_t wl_search_bytes(const wl_model *model);

/* Forgets every path, and listens for the phrases at one position of the name switch. `memory`
 * has wl_search_bytes, is 4-byte aligned, and outlives `search`. */
void wl_search_reset(wl_search *search, const wl_model *model, uint32_t position, void *memory);

/* Takes the history's latest step. */
void wl_search_step(wl_search *search, const wl_history *history);

/* Removes the best candidate that ended WL_PAUSE_STEPS ago or more, and returns whether there was
 * one. A candidate that is not taken within a few steps is dropped. */
bool wl_search_take(wl_search *search, const wl_history *history, wl_alignment *alignment);

#endif
