#include "decision.h"

#include <stdbool.h>

static const wl_event NOTHING = {WL_EVENT_NONE, 0, 0};

/* Finds the phrase at `position` that is furthest above its threshold, or least under it. */
static int32_t best_margin(const wl_model *model, uint32_t position, const int32_t *scores,
                           uint32_t *phrase)
{
    const wl_phrase *phrases = wl_model_phrases(model);
    int32_t best = INT32_MIN;
    for (uint32_t i = 0; i < model->phrase_count; i++) {
        if (phrases[i].position == position && scores[i] - phrases[i].threshold > best) {
            best = scores[i] - phrases[i].threshold;
            *phrase = i;
        }
    }
    return best;
}

static uint32_t count_competitors(const wl_model *model, uint32_t position)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->phrase_count; i++) {
        count += wl_model_phrases(model)[i].position == position;
    }
    return count;
}

static bool is_sure(const wl_model *model, uint32_t position, const int32_t *best)
{
    uint32_t leader = 0;
    bool sure = best_margin(model, position, best, &leader) >= model->deciding.sure_lead;
    for (uint32_t i = 0; i < model->phrase_count; i++) {
        if (i != leader && wl_model_phrases(model)[i].position == position) {
            sure = sure && best[leader] - model->deciding.sure_lead >= best[i];
        }
    }
    return sure;
}

/* Rivals are ranked by score, not margin: a stricter threshold must not favour the opposite. */
static wl_event decide(const wl_model *model, uint32_t position, const int32_t *best)
{
    const wl_phrase *phrases = wl_model_phrases(model);
    wl_event winner = {WL_EVENT_NONE, 0, INT32_MIN};
    int32_t second = INT32_MIN;
    for (uint32_t i = 0; i < model->phrase_count; i++) {
        if (phrases[i].position != position) {
            continue;
        }
        if (best[i] > winner.score) {
            second = winner.score;
            winner = (wl_event){WL_EVENT_NEAR_MISS, i, best[i]};
        } else if (best[i] > second) {
            second = best[i];
        }
    }
    if (winner.kind == WL_EVENT_NONE) {
        return winner;
    }
    const wl_deciding *deciding = &model->deciding;
    const int32_t lead =
        phrases[winner.phrase].head == WL_NO_HEAD ? deciding->typed_lead : deciding->tuned_lead;
    if (winner.score >= phrases[winner.phrase].threshold && winner.score - lead >= second) {
        winner.kind = WL_EVENT_DETECTION;
    }
    return winner;
}

static wl_event track_near_miss(wl_event *pending, bool is_near, uint32_t phrase,
                                const int32_t *scores)
{
    if (!is_near) {
        const wl_event ended = *pending;
        *pending = NOTHING;
        return ended;
    }
    if (pending->kind == WL_EVENT_NONE || scores[phrase] > pending->score) {
        *pending = (wl_event){WL_EVENT_NEAR_MISS, phrase, scores[phrase]};
    }
    return NOTHING;
}

wl_event wl_decision_step(wl_decision *decision, const wl_model *model, uint32_t position,
                          const int32_t *scores)
{
    const wl_deciding *deciding = &model->deciding;
    uint32_t phrase = 0;
    const int32_t margin = best_margin(model, position, scores, &phrase);
    if (decision->rest_steps > 0) {
        decision->rest_steps = margin >= 0 ? deciding->rest_steps : decision->rest_steps - 1;
        return NOTHING;
    }
    const bool opening = decision->contest_steps == 0;
    if (opening && margin < 0) {
        return track_near_miss(&decision->near_miss, margin >= -deciding->near_miss_range, phrase,
                               scores);
    }
    for (size_t i = 0; i < model->phrase_count; i++) {
        if (opening || scores[i] > decision->best[i]) {
            decision->best[i] = scores[i];
        }
    }
    const bool sure = is_sure(model, position, decision->best);
    const uint32_t steps =
        sure ? deciding->shortest_contest_steps : deciding->longest_contest_steps;
    const bool opposed = count_competitors(model, position) > 1;
    if (++decision->contest_steps < (opposed ? steps : deciding->unopposed_steps)) {
        return NOTHING;
    }
    decision->contest_steps = 0;
    decision->near_miss = NOTHING;
    decision->rest_steps = deciding->rest_steps;
    return decide(model, position, decision->best);
}
