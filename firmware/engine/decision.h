/* Turns candidates into events, by one threshold. An event uses up its audio: no later candidate
 * that began within it counts, unless it is the same sentence with more slots. A near miss counts
 * towards a second try at the same phrase. */
#ifndef WL_DECISION_H
#define WL_DECISION_H

#include "verifier.h"

enum {
    WL_NEAR_MISS_RANGE = 3 * WL_SCORE_ONE, /* under its threshold */
    WL_SECOND_TRY_STEPS = 200,             /* 6 s from a near miss to the start of another try */
    WL_WAITING_MS = 3000,                  /* after a name, in which a command may begin */
    WL_GIVING_UP_STEPS = 45, /* of quiet after a name and other words, in which any verdict comes */
};

typedef enum {
    WL_EVENT_NONE,
    WL_EVENT_DETECTION,
    WL_EVENT_NEAR_MISS,      /* just under its threshold: act on none */
    WL_EVENT_NAME,           /* a name, which a command may follow */
    WL_EVENT_NOT_UNDERSTOOD, /* no command followed a name, or one had a number that is not listed
                              */
} wl_event_kind;

/* It is about the candidate of the same step, which has its words and its slots. Only a
 * WL_EVENT_NOT_UNDERSTOOD may have none. */
typedef struct {
    wl_event_kind kind;
    uint32_t phrase;        /* index into wl_model_phrases */
    int32_t score;          /* with what a first try adds */
    uint32_t is_correction; /* the detection before it was only the start of this sentence */
} wl_event;

/* All zeros is the start of a stream. Ages count steps, and stop before they could wrap. */
typedef struct {
    uint32_t used_age; /* since the end of the latest detection's audio */
    uint32_t used_start_age, used_slots;
    int32_t used_path_score;
    uint32_t name_age, name_phrase; /* of a name that no command has followed yet; else 0 */
    uint32_t tried_age, tried_phrase;
    int32_t tried_credit; /* how far that near miss was into WL_NEAR_MISS_RANGE */
} wl_decision;

/* Takes each step's candidate. */
wl_event wl_decision_step(wl_decision *decision, const wl_model *model,
                          const wl_candidate *candidate);

#endif
