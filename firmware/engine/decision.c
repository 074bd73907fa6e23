#include "decision.h"

enum { OLDEST_STEPS = 1 << 16 };

/* What the latest near miss adds to a candidate that repeats it. */
static int32_t credit_for(const wl_decision *decision, const wl_candidate *candidate)
{
    const bool is_second_try = candidate->phrase == decision->tried_phrase &&
                               candidate->start_age < decision->tried_age &&
                               decision->tried_age - candidate->start_age <= WL_SECOND_TRY_STEPS;
    return is_second_try ? decision->tried_credit : 0;
}

/* One sentence may give several candidates, as "turn on" and "turn on the light": the best counts.
 */
static void note_try(wl_decision *decision, const wl_candidate *candidate, int32_t credit)
{
    if (candidate->start_age < decision->tried_age || credit > decision->tried_credit) {
        decision->tried_age = candidate->end_age;
        decision->tried_phrase = candidate->phrase;
        decision->tried_credit = credit;
    }
}

wl_event wl_decision_step(wl_decision *decision, const wl_model *model,
                          const wl_candidate *candidate)
{
    decision->used_age += decision->used_age < OLDEST_STEPS;
    decision->tried_age += decision->tried_age < OLDEST_STEPS;
    if (candidate->phrase == WL_NO_PHRASE || candidate->start_age >= decision->used_age) {
        return (wl_event){0};
    }
    const int32_t threshold = wl_model_phrases(model)[candidate->phrase].threshold;
    wl_event event = {WL_EVENT_NONE, candidate->phrase, candidate->score};
    if (candidate->is_name_alone) {
        event.kind = event.score >= threshold ? WL_EVENT_NAME : WL_EVENT_NONE;
        return event;
    }
    const int32_t credit = credit_for(decision, candidate);
    event.score += credit;
    if (event.score >= threshold) {
        event.kind = WL_EVENT_DETECTION;
        decision->used_age = candidate->end_age;
        decision->tried_credit = 0;
    } else if (event.score >= threshold - WL_NEAR_MISS_RANGE) {
        event.kind = WL_EVENT_NEAR_MISS;
        if (credit == 0) {
            note_try(decision, candidate, event.score - threshold + WL_NEAR_MISS_RANGE);
        }
    }
    return event;
}
