/* Follows a grammar through the phoneme logits by Viterbi, free to start at any step, and proposes
 * the sentence that fits best. It rejects nothing that the verifier could judge.
 *
 * A path pays for how much likelier the best label of each step is than its own, so any other
 * speech competes with every word. Where an accent explains the best label, it pays the accent's
 * price if that is less. */
#ifndef WL_SEARCH_H
#define WL_SEARCH_H

#include <stdbool.h>

#include "history.h"

enum {
    WL_PATH_SCORE_MIN = -1000 * WL_SCORE_ONE,
    WL_PAUSE_STEPS = 7, /* after a candidate's last phoneme, in which any next word has begun */
    WL_BEGINS_WORD = 0x80,
};

/* The best path into a node. Its score is in the high half, so the greater token is the better,
 * and its leads over a rival and over a filler ride along in the low bytes. */
typedef uint32_t wl_token;

/* The best sentence that has ended, while the search waits for a better one. */
typedef struct {
    const wl_ending *ending; /* NULL if there is none */
    wl_token token;
    wl_token runner_up; /* of another phrase or name */
    uint32_t step;      /* of its last phoneme */
} wl_pending;

typedef struct {
    const wl_grammar *grammar;
    const uint8_t *accents;
    wl_token *tokens, *earlier; /* for each node: at this step, and at the one before */
    uint32_t *choices; /* a bit for each step of the history and each node, for tracing back */
    wl_pending sentence, name;
} wl_search;

/* A candidate's phonemes, and the step at which each was heard. */
typedef struct {
    uint32_t phrase; /* index into wl_model_phrases */
    uint32_t ending; /* a wl_ending_kind */
    uint32_t count;  /* of phonemes */
    int32_t path_score;
    int32_t filler_lead, rival_lead; /* up to 16 nats and 32 */
    int32_t peak_level;
    char text[WL_TEXT_BYTES]; /* the name, and as many of the wording's words as fit */
    uint32_t steps[WL_MAX_PHONEMES];
    uint8_t labels[WL_MAX_PHONEMES];
    uint8_t parts[WL_MAX_PHONEMES]; /* each a wl_part, perhaps with WL_BEGINS_WORD */
} wl_alignment;

static inline wl_part wl_part_of(const wl_alignment *alignment, size_t index)
{
    return (wl_part)(alignment->parts[index] & (WL_BEGINS_WORD - 1));
}

size_t wl_search_bytes(const wl_model *model);

/* Forgets every path, and listens for the phrases at one position of the name switch. `accents` is
 * the model's table. `memory` has wl_search_bytes, and is 4-byte aligned. Both outlive `search`. */
void wl_search_reset(wl_search *search, const wl_model *model, uint32_t position,
                     const uint8_t *accents, void *memory);

/* Takes the history's latest step. */
void wl_search_step(wl_search *search, const wl_history *history);

/* The score of the best path to an ending if that came to its last phoneme at the latest step, or
 * else WL_PATH_SCORE_MIN. */
int32_t wl_search_arrival(const wl_search *search, const wl_history *history,
                          const wl_ending *ending);

/* Removes a candidate that ended WL_PAUSE_STEPS ago or more, and returns whether there was one. */
bool wl_search_take(wl_search *search, const wl_history *history, wl_alignment *alignment);

#endif
