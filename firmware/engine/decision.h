/* Turns candidates into events. One that is contested waits for its competitors. The winner uses up
 * its audio: no later candidate that began within it counts. */
#ifndef WL_DECISION_H
#define WL_DECISION_H

#include "verifier.h"

enum { WL_NEAR_MISS_RANGE = 3 * WL_SCORE_ONE }; /* under its threshold */

typedef enum {
    WL_EVENT_NONE,
    WL_EVENT_DETECTION,
    WL_EVENT_NEAR_MISS, /* just under its threshold, or too close to a competitor: act on none */
} wl_event_kind;

typedef struct {
    wl_event_kind kind;
    uint32_t phrase; /* index into wl_model_phrases */
    int32_t score;
    uint32_t wording; /* index into wl_model_wordings: how the phrase was said */
} wl_event;

/* All zeros is the start of a stream. */
typedef struct {
    uint32_t now;           /* counts steps, and wraps */
    uint32_t contest_steps; /* left, or 0 */
    wl_event leader;
    uint32_t start, end; /* the leader's steps */
    int32_t runner_up;   /* the best score of another phrase over the same audio */
    uint32_t used_end;   /* the last step of the latest event's audio */
} wl_decision;

/* Takes each step's candidate. */
wl_event wl_decision_step(wl_decision *decision, const wl_model *model, wl_candidate candidate);

#endif
