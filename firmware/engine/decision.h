/* Turns scores into events. Once a phrase passes its threshold, the phrases of the chosen switch
 * position compete for a moment, so that "off" can overtake "on". One phrase gives one event. */
#ifndef WL_DECISION_H
#define WL_DECISION_H

#include "model.h"

typedef enum {
    WL_EVENT_NONE,
    WL_EVENT_DETECTION,
    WL_EVENT_NEAR_MISS, /* just under its threshold, or too close to a competitor: act on none */
} wl_event_kind;

typedef struct {
    wl_event_kind kind;
    uint32_t phrase; /* index into wl_model_phrases */
    int32_t score;
} wl_event;

/* All zeros is the start of a stream. */
typedef struct {
    int32_t best[WL_MAX_PHRASES]; /* each phrase's highest score in this contest */
    uint32_t contest_steps;       /* since the contest opened, or 0 */
    uint32_t rest_steps;          /* left until the next may begin */
    wl_event near_miss;           /* the best so far, reported when its score falls away */
} wl_decision;

/* Takes one step's scores, one for each of the model's phrases. */
wl_event wl_decision_step(wl_decision *decision, const wl_model *model, uint32_t position,
                          const int32_t *scores);

#endif
