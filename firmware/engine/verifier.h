/* Scores the search's candidates. One small layer reads each phoneme's row. Another reads the sum
 * and the maximum of those over the name and over the command, with their context, and gives the
 * log-odds that the name was said and that the command was. The score is the weaker of the two,
 * so a clear name never pays for a doubtful command. */
#ifndef WL_VERIFIER_H
#define WL_VERIFIER_H

#include "network.h"
#include "search.h"

enum {
    WL_SCORE_MIN = -20 * WL_SCORE_ONE,
    WL_SUM_DIVISOR = 8, /* which brings a slot's sums into the range of one phoneme's outputs */
    WL_MOST_ALLOWANCE = 4 * WL_SCORE_ONE, /* by which a decoy may fit better than a command */
    WL_PHONEMES_A_STEP = 20, /* a longer candidate takes several steps, so that none is late */
};

typedef struct {
    uint32_t wording; /* WL_NO_WORDING at a step with no candidate */
    int32_t score;
    uint32_t start_age, end_age; /* steps since its first phoneme, and since its wording's last */
    uint32_t is_contested;       /* as in its wl_alignment */
} wl_candidate;

/* All zeros is the start of a stream. */
typedef struct {
    wl_alignment alignment;
    uint32_t read; /* of its phonemes so far, or 0 between candidates */
    uint16_t sums[2][WL_VERIFIER_CHANNELS];
    uint8_t peaks[2][WL_VERIFIER_CHANNELS];
    wl_exit weakest; /* that gave the latest candidate its score */
} wl_verifier;

/* Call it after each wl_search_step. It works in the network's arena. */
wl_candidate wl_verifier_step(wl_verifier *verifier, wl_search *search, const wl_history *history,
                              wl_network *network);

#endif
