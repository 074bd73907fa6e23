#include "decision.h"

enum {
    OLDEST_STEPS = 1 << 16,
    STEP_MS = 1000 * WL_STEP_FRAMES * WL_HOP_SAMPLES / WL_SAMPLE_RATE_HZ,
};

/* What the latest near miss adds to a candidate that repeats it. */
static int32_t credit_for(const wl_decision *decision, const wl_candidate *candidate)
{
    const bool is_second_try = candidate->sentence.phrase == decision->tried_phrase &&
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
        decision->tried_phrase = candidate->sentence.phrase;
        decision->tried_credit = credit;
    }
}

/* It began with the latest detection, and went on after a pause. The further words must add to
 * its path's score, or a sentence that was clear so far would carry any noise after it. */
static bool adds_slots(const wl_decision *decision, const wl_candidate *candidate)
{
    return candidate->start_age <= decision->used_start_age + WL_PAUSE_STEPS &&
           candidate->start_age + WL_PAUSE_STEPS >= decision->used_start_age &&
           candidate->end_age < decision->used_age &&
           candidate->sentence.slot_count > decision->used_slots &&
           candidate->path_score > decision->used_path_score;
}

static wl_event judge(wl_decision *decision, const wl_model *model, const wl_candidate *candidate)
{
    const wl_sentence *sentence = &candidate->sentence;
    const int32_t threshold = wl_model_phrases(model)[sentence->phrase].threshold;
    wl_event event = {WL_EVENT_NONE, sentence->phrase, candidate->score, false};
    if (candidate->is_name_alone) {
        if (event.score >= threshold) {
            event.kind = WL_EVENT_NAME;
            decision->name_age = candidate->end_age;
            decision->name_phrase = sentence->phrase;
        }
        return event;
    }
    const int32_t credit = sentence->is_unlisted ? 0 : credit_for(decision, candidate);
    event.score += credit;
    if (event.score >= threshold) {
        event.kind = sentence->is_unlisted ? WL_EVENT_NOT_UNDERSTOOD : WL_EVENT_DETECTION;
        event.is_correction = candidate->start_age >= decision->used_age;
        decision->used_age = candidate->end_age;
        decision->used_start_age = candidate->start_age;
        decision->used_slots = sentence->is_unlisted ? WL_MAX_SLOTS : sentence->slot_count;
        decision->used_path_score = candidate->path_score;
        decision->tried_credit = 0;
        decision->name_age = 0;
    } else if (event.score >= threshold - WL_NEAR_MISS_RANGE && !sentence->is_unlisted) {
        event.kind = WL_EVENT_NEAR_MISS;
        if (credit == 0) {
            note_try(decision, candidate, event.score - threshold + WL_NEAR_MISS_RANGE);
        }
    }
    return event;
}

/* The speaker has finished, or never began, or has said more than the history holds. */
static bool has_given_up(const wl_decision *decision, const wl_model *model, uint32_t quiet_steps)
{
    const bool has_spoken = quiet_steps + WL_PAUSE_STEPS < decision->name_age;
    const bool is_late = decision->name_age > WL_WAITING_MS / STEP_MS + WL_PAUSE_STEPS;
    return ((has_spoken || is_late) && quiet_steps >= WL_GIVING_UP_STEPS) ||
           decision->name_age >= model->history_steps;
}

wl_event wl_decision_step(wl_decision *decision, const wl_model *model,
                          const wl_candidate *candidate)
{
    decision->used_age += decision->used_age < OLDEST_STEPS;
    decision->used_start_age += decision->used_start_age < OLDEST_STEPS;
    decision->tried_age += decision->tried_age < OLDEST_STEPS;
    decision->name_age += decision->name_age > 0;
    if (candidate->sentence.phrase != WL_NO_PHRASE) {
        const bool counts =
            candidate->start_age < decision->used_age || adds_slots(decision, candidate);
        return counts ? judge(decision, model, candidate) : (wl_event){0};
    }
    if (!has_given_up(decision, model, candidate->quiet_steps)) {
        return (wl_event){0};
    }
    decision->name_age = 0;
    return (wl_event){WL_EVENT_NOT_UNDERSTOOD, decision->name_phrase, WL_SCORE_MIN, false};
}
