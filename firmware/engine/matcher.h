/* Scores each phrase at every step of the network. The score is how well the best of the phrase's
 * pronunciations fits the phoneme logits, less a cost for each side that has no pause, plus the
 * phrase's trigger head if it has one. */
#ifndef WL_MATCHER_H
#define WL_MATCHER_H

#include "model.h"

enum { WL_SCORE_MIN = -1000 * WL_SCORE_ONE };

/* The best paths that have come as far as one phoneme: still in it, and in the blank after it. */
typedef struct {
    int32_t in_phoneme, in_blank;
} wl_path;

typedef struct {
    wl_path *paths;
    int32_t fits[WL_MAX_PHRASES][WL_MAX_HOLD_STEPS];
    int8_t heads[WL_MAX_PHRASES][WL_MAX_HOLD_STEPS];
    int32_t before; /* the cost of the speech just heard, to a phrase that starts now */
    int32_t after[WL_MAX_HOLD_STEPS]; /* and of what followed each of the held fits */
    uint32_t slot;
} wl_matcher;

size_t wl_matcher_path_count(const wl_model *model);

/* Forgets all that was heard. `paths` has wl_matcher_path_count entries and outlives `matcher`. */
void wl_matcher_reset(wl_matcher *matcher, const wl_model *model, wl_path *paths);

/* Reads the network's outputs in `arena`, and writes a score for each of the model's phrases. */
void wl_matcher_step(wl_matcher *matcher, const wl_model *model, const int8_t *arena,
                     int32_t *scores);

#endif
