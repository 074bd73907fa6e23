#include "decision.h"

enum {
    CONTEST_STEPS = 7,           /* at most, with the one that opens it */
    SAME_START_STEPS = 1,        /* a word of two phonemes can take as few as two */
    LEAD = WL_SCORE_ONE * 3 / 2, /* with less, doing nothing is better than doing the opposite */
};

static int32_t margin(const wl_model *model, const wl_event *event)
{
    return event->score - wl_model_phrases(model)[event->phrase].threshold;
}

static void enter(wl_decision *decision, const wl_model *model, wl_candidate candidate)
{
    const uint32_t phrase = wl_model_wordings(model)[candidate.wording].phrase;
    const wl_event entrant = {WL_EVENT_NEAR_MISS, phrase, candidate.score, candidate.wording};
    const wl_event leader = decision->leader;
    if (margin(model, &entrant) < -WL_NEAR_MISS_RANGE ||
        candidate.start_age > decision->now - decision->used_end) {
        return;
    }
    /* Where one phrase ends in another, as "hey jarvis" does in "jarvis", the longer was said. */
    const int32_t longer_by = (int32_t)(candidate.start_age - (decision->now - decision->start));
    bool leads = true;
    if (decision->contest_steps == 0) {
        decision->contest_steps = CONTEST_STEPS;
        decision->runner_up = INT32_MIN;
    } else if (longer_by > SAME_START_STEPS && margin(model, &entrant) >= 0) {
        decision->runner_up = INT32_MIN;
    } else if (longer_by < -SAME_START_STEPS && margin(model, &leader) >= 0) {
        leads = false;
    } else {
        leads = entrant.score > leader.score;
        if (phrase != leader.phrase) {
            decision->runner_up =
                wl_larger(decision->runner_up, wl_smaller(entrant.score, leader.score));
        }
    }
    if (leads) {
        decision->leader = entrant;
        decision->start = decision->now - candidate.start_age;
        decision->end = decision->now - candidate.end_age;
    }
}

wl_event wl_decision_step(wl_decision *decision, const wl_model *model, wl_candidate candidate)
{
    /* What is older than the history overlaps no candidate, and must never wrap round to now. */
    if (++decision->now - decision->used_end > WL_MAX_HISTORY_STEPS + WL_PAUSE_STEPS) {
        decision->used_end++;
    }
    if (candidate.wording != WL_NO_WORDING) {
        enter(decision, model, candidate);
        if (!candidate.is_contested && decision->contest_steps > 0) {
            decision->contest_steps = 1;
        }
    }
    if (decision->contest_steps == 0 || --decision->contest_steps > 0) {
        return (wl_event){0};
    }
    wl_event winner = decision->leader;
    if (margin(model, &winner) >= 0) {
        decision->used_end = decision->end;
        if (winner.score - LEAD >= decision->runner_up) {
            winner.kind = WL_EVENT_DETECTION;
        }
    }
    return winner;
}
