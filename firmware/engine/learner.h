/* Turns the commands of daily use into templates for the matcher.
 *
 * It learns a command that was obeyed and not undone, and a near miss that was then confirmed,
 * unless either was said in loud noise. A take is blended into the template that is most like it,
 * or else starts a new one in place of the least useful. Two rules keep it from drifting. A learnt
 * template never vouches for a take: the verifier, a taught template or the owner must. And a
 * template counts only from its second take.
 */
#ifndef WL_LEARNER_H
#define WL_LEARNER_H

#include "decision.h"
#include "template_matcher.h"

enum {
    WL_UNDO_STEPS = 100,    /* 3 s, in which another command must begin to undo one */
    WL_VERDICT_STEPS = 333, /* 10 s, in which the owner may confirm or reject */
    /* To spare the flash, only one command in WL_RATIONED_COMMANDS is learnt after so many changes.
     * A command makes two. */
    WL_FREE_REVISIONS = 4000,
    WL_RATIONED_COMMANDS = 12,
    /* The most that a list of all the learnt templates takes: see wl_learnt_apply. */
    WL_LEARNT_BYTES = sizeof(uint32_t) + WL_LEARNT_SLOTS * offsetof(wl_template, frames) +
                      WL_LEARNT_FRAMES * sizeof(wl_frame),
};

typedef enum {
    WL_TAKE_NONE,
    WL_TAKE_MISSED,   /* a near miss, which is dropped unless it is confirmed */
    WL_TAKE_OBEYED,   /* which is learnt unless it is undone */
    WL_TAKE_ACCEPTED, /* and being learnt */
} wl_take_state;

typedef struct {
    wl_take_state state;
    uint32_t phrase;
    uint32_t age; /* steps since its end */
    wl_utterance utterance;
    bool is_vouched; /* else it must be like a taught template */
} wl_take;

/* A list of templates, as wl_learnt_apply reads it, that has only one. */
typedef struct {
    uint32_t dropped;
    wl_template template;
} wl_change;

static inline size_t wl_change_bytes(const wl_change *change)
{
    return sizeof change->dropped + wl_template_bytes(&change->template);
}

/* All zeros is the start of a stream. */
typedef struct {
    wl_take take, next; /* the one in hand, and one that waits for that to be learnt */
    wl_template parts[WL_SPOKEN_PARTS]; /* the frames of the one in hand, as far as they are made */
    uint32_t part, slot; /* what is being compared, and with which of the matcher's templates */
    uint32_t closest;    /* the slot that it is most like so far, or 0 */
    int32_t closest_similarity;
    uint32_t blended; /* frames of the change */
    wl_warp warp;

    /* The caller stores the change, gives it to the matcher, and then clears has_change. */
    bool has_change;
    wl_change change;
} wl_learner;

/* Forgets any take that is not yet learnt. A change stays. */
void wl_learner_reset(wl_learner *learner);

/* Takes each step's event and candidate. */
void wl_learner_step(wl_learner *learner, const wl_matcher *matcher, wl_event event,
                     const wl_candidate *candidate);

/* Does up to so much work on the take in hand: see template.h. */
void wl_learner_work(wl_learner *learner, const wl_matcher *matcher, const wl_history *history,
                     wl_network *network, int32_t work);

/* The latest take, if it still waits for a verdict. Else NULL. */
const wl_take *wl_learner_waiting(wl_learner *learner);

/* Gives the owner's verdict on that take, if there is one. */
void wl_learner_judge(wl_learner *learner, bool is_right);

/* Each of these takes WL_LEARNT_SLOTS pointers. This one counts those that are not NULL. */
uint32_t wl_learnt_count(const wl_template *const *learnt);

/* How many changes have led to the templates. */
uint32_t wl_learnt_revision(const wl_template *const *learnt);

/* Applies a list to the pointers, which then point into it. A list is 4-byte aligned.
 * It begins with a word that has a bit for each slot to empty, and templates follow, end to end.
 * Returns false if it is not valid, and may then have applied a part of it. */
bool wl_learnt_apply(const wl_template **learnt, const void *list, size_t bytes);

#endif
