/* Scores the search's candidates. One small layer reads each phoneme's row. Another reads the sum
 * and the maximum of those over each part of the sentence, with its context, and weighs each
 * wl_alternative. The score is the log-odds of the candidate against all its alternatives together.
 */
#ifndef WL_VERIFIER_H
#define WL_VERIFIER_H

#include "network.h"
#include "search.h"

enum {
    WL_SCORE_MIN = -20 * WL_SCORE_ONE,
    WL_SUM_DIVISOR = 8, /* which brings a part's sums into the range of one phoneme's outputs */
    WL_PHONEMES_A_STEP = 12, /* in a pause. A longer candidate takes more steps, so none is late. */
    WL_SENTENCE_WORK = 7,    /* the second layer takes as long as so many phonemes */
};

/* If its sentence's phrase is WL_NO_PHRASE, only quiet_steps means anything. */
typedef struct {
    wl_sentence sentence;
    int32_t score;
    int32_t name_score;          /* the verifier's, against another name or the background */
    int32_t other_score;         /* and against the other alternatives */
    int32_t path_score;          /* the search's */
    uint32_t start_age, end_age; /* steps since its first phoneme, and its last but extra words' */
    uint32_t is_name_alone;      /* the phrase's name, with no command yet */
    uint32_t alternative; /* the likeliest wl_alternative, with the background counted as a name */
    uint32_t quiet_steps; /* as in the history */
} wl_candidate;

/* Returns the score that its name_score and its other_score give together. */
int32_t wl_candidate_score(const wl_candidate *candidate);

/* All zeros is the start of a stream. */
typedef struct {
    bool is_busy; /* with the alignment */
    wl_alignment alignment;
    uint32_t read; /* of its phonemes so far */
    uint16_t sums[WL_PARTS][WL_PHONEME_CHANNELS];
    uint8_t peaks[WL_PARTS][WL_PHONEME_CHANNELS];
} wl_verifier;

/* Call it after each wl_search_step. It works in the network's arena, and sets `candidate`. */
void wl_verifier_step(wl_verifier *verifier, wl_search *search, const wl_history *history,
                      wl_network *network, wl_candidate *candidate);

#endif
