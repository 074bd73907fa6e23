/* Finds taught and learnt templates in the speech, and joins that evidence with the verifier's.
 *
 * It follows the history by itself, so it hears what the search has pruned. A name and then a
 * wording that both match become a candidate, whose score counts what the verifier made of the same
 * speech. The verifier's own candidates pass unchanged, so a learnt template only ever adds. The
 * exception is a taught name: the search has only a guess at its phonemes, so a template must
 * agree.
 *
 * It works only in the steps that the verifier leaves free, and catches up from the history. */
#ifndef WL_TEMPLATE_MATCHER_H
#define WL_TEMPLATE_MATCHER_H

#include "match_score.h"
#include "verifier.h"

enum {
    WL_TAUGHT_SLOTS = 8, /* the name's, and then the commands' */
    WL_LEARNT_SLOTS = 24,
    WL_SLOTS = WL_TAUGHT_SLOTS + WL_LEARNT_SLOTS,
    WL_TAUGHT_FRAMES = 160, /* in all the templates of each kind */
    WL_LEARNT_FRAMES = 384,
    WL_PROVEN_TAKES = 2, /* a learnt template counts once a second take has agreed with it */
    WL_RECENT_NAMES = 4,
    WL_SPOKEN_PARTS = 2, /* WL_PART_NAME and WL_PART_WORDING */
};

/* Where a candidate's parts lie, and what the verifier made of it. */
typedef struct {
    wl_span spans[WL_SPOKEN_PARTS];
    int32_t verified; /* its score for the same phrase, or WL_SCORE_MIN */
} wl_utterance;

typedef struct {
    wl_span span;
    uint32_t phrase; /* any that has this name */
    int32_t similarity, weakest;
    bool is_typed; /* the verifier heard it, and the similarity only stands for its score */
} wl_name_match;

/* The best sentence of templates, while the matcher waits for a better one. */
typedef struct {
    wl_utterance utterance;
    wl_match_evidence evidence;
    uint32_t phrase;
    int32_t rank, rival_rank; /* the second is the best of another phrase, or 0 */
    bool is_waiting;
} wl_proposal;

typedef struct {
    const wl_model *model;
    uint32_t position;
    const wl_template *templates[WL_SLOTS]; /* or NULL */
    uint16_t phrases[WL_SLOTS];             /* WL_NO_PHRASE for one that is not listened for */

    /* The stream. */
    uint32_t step;       /* at which the frame in hand ends */
    uint32_t next_slot;  /* to compare with it, or WL_SLOTS if that is done */
    uint32_t name_steps; /* for which a wording may still end after the latest name */
    wl_query query;
    wl_name_match names[WL_RECENT_NAMES]; /* the latest first */
    wl_proposal proposal;
    wl_candidate verdict;   /* the verifier's latest, with its ages kept up */
    wl_utterance verified;  /* and its parts */
    bool holds_verdict;     /* until the taught templates have been matched that far */
    wl_utterance utterance; /* of the candidate that the last step gave */
    wl_cell cells[WL_TAUGHT_FRAMES + WL_LEARNT_FRAMES];
} wl_matcher;

/* Starts a stream, for the phrases at one position of the name switch. It keeps its templates. All
 * zeros is a matcher that has none. */
void wl_matcher_start(wl_matcher *matcher, const wl_model *model, uint32_t position);

/* Forgets what it has heard. Call it whenever the history is reset. */
void wl_matcher_reset(wl_matcher *matcher);

/* Puts a valid template, or NULL, in a slot. It must stay as it is while it is there. Set the
 * taught slots before wl_matcher_start, since the keys of learnt templates depend on them. */
void wl_matcher_set(wl_matcher *matcher, size_t slot, const wl_template *template);

/* The key of a taught command's template. A taught name's needs none. */
uint32_t wl_taught_key(const char *command);

/* The key of the learnt templates for one part of a phrase. It changes with the name, its own
 * wordings and what was taught, so that nothing that was replaced is obeyed. */
uint32_t wl_matcher_key(const wl_matcher *matcher, uint32_t phrase, wl_part part);

/* Returns the taught template for one part of a phrase, or NULL. */
const wl_template *wl_matcher_taught(const wl_matcher *matcher, uint32_t phrase, wl_part part);

/* Call it after each wl_verifier_step. It may change the candidate, or give one where there was
 * none. Returns how much work the step still has time for. */
int32_t wl_matcher_step(wl_matcher *matcher, const wl_verifier *verifier, const wl_search *search,
                        const wl_history *history, wl_network *network, wl_candidate *candidate);

/* Whether it holds a candidate that it has yet to give. */
static inline bool wl_matcher_is_deciding(const wl_matcher *matcher)
{
    return matcher->holds_verdict || matcher->proposal.is_waiting;
}

#endif
