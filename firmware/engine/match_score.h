/* Scores a sentence that the matcher has found, on the verifier's scale. As in the verifier, each
 * way of being wrong has its own log-odds, and the score is set by the greatest. */
#ifndef WL_MATCH_SCORE_H
#define WL_MATCH_SCORE_H

#include "template.h"

/* Steps of the history, with a template's lead and tail. */
typedef struct {
    uint32_t first, count; /* the count is 0 if the part was not said */
} wl_span;

static inline uint32_t wl_span_end(wl_span span)
{
    return span.first + span.count;
}

/* Much of a template is the sound between phonemes. If it was made in noise, that much of it
 * matches any noise. So a match counts only if the encoder heard some phonemes in it, whichever
 * they were, and a take is learnt only if it stands clear of the sound around it. */
bool wl_span_is_speech(wl_span span, const wl_history *history);
bool wl_span_is_clear(wl_span span, const wl_history *history);

typedef struct {
    wl_span name, wording;
    int32_t name_similarity, name_weakest;
    wl_match match; /* of the wording */
    uint32_t template_frames;
    int32_t lead;                /* in similarity, over the best template of another command */
    int32_t support, opposition; /* the verifier's score for this command, and for any other */
    uint32_t alternative; /* its likeliest wl_alternative, or WL_ALTERNATIVES if it gave no score */
    bool is_taught;       /* so the verifier does not know the wording */
} wl_match_evidence;

/* The history goes on for WL_PAUSE_STEPS after the wording. Sets `alternative` to the greatest
 * wl_alternative.
 */
int32_t wl_match_score(const wl_match_evidence *evidence, const wl_history *history,
                       uint32_t *alternative);

#endif
