#include "matcher.h"

#include <string.h>

enum { ODDS_ONE = 1 << 16 };

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static int32_t smaller(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

/* e to the -gap, within 0.5%: a shift, and a parabola for the fraction of an octave. */
static int32_t odds_of(int32_t gap)
{
    const int32_t octaves = smaller(larger(gap, 0), 12 * WL_SCORE_ONE) * 369 / 256;
    const int32_t fraction = octaves % 256;
    return (ODDS_ONE - fraction * (172 - 44 * fraction / 256)) >> (octaves / 256);
}

/* The natural logarithm of odds of at least ODDS_ONE, as a score, in the same manner. */
static int32_t score_of(int32_t odds)
{
    int32_t octaves = 0;
    for (; odds >= 2 * ODDS_ONE; odds /= 2) {
        octaves += 256;
    }
    const int32_t fraction = (odds - ODDS_ONE) / 256;
    return (octaves + fraction * (345 - 89 * fraction / 256) / 256) * 177 / 256;
}

size_t wl_matcher_path_count(const wl_model *model)
{
    size_t count = 0;
    for (size_t i = 0; i < model->phrase_count; i++) {
        count += wl_model_phrases(model)[i].phoneme_bytes;
    }
    return count;
}

void wl_matcher_reset(wl_matcher *matcher, const wl_model *model, wl_path *paths)
{
    matcher->paths = paths;
    matcher->slot = 0;
    matcher->before = 0;
    memset(matcher->after, 0, sizeof matcher->after);
    for (size_t i = 0, count = wl_matcher_path_count(model); i < count; i++) {
        paths[i] = (wl_path){WL_SCORE_MIN, WL_SCORE_MIN};
    }
    for (size_t phrase = 0; phrase < WL_MAX_PHRASES; phrase++) {
        for (size_t slot = 0; slot < WL_MAX_HOLD_STEPS; slot++) {
            matcher->fits[phrase][slot] = WL_SCORE_MIN;
        }
    }
    memset(matcher->heads, INT8_MIN, sizeof matcher->heads);
}

/* Writes what it costs a path to read this step as each label: how much likelier the best one is,
 * and a share of the doubt about that one. Returns the step's cost as a phrase's neighbour. */
static int32_t label_costs(const wl_model *model, const int8_t *logits, int32_t *costs)
{
    const wl_matching *matching = &model->matching;
    const size_t labels = model->label_count;
    int32_t least = INT32_MAX;
    for (size_t label = 0; label < labels; label++) {
        costs[label] = (INT8_MAX - logits[label]) * model->logit_unit / 256;
        costs[label] += label == 0 ? matching->blank_cost : 0;
        least = smaller(least, costs[label]);
    }
    const int32_t blank_odds = odds_of(costs[0] - least);
    int32_t odds = blank_odds;
    for (size_t label = 1; label < labels; label++) {
        odds += odds_of(costs[label] - least);
    }
    const int32_t doubt = score_of(odds);
    const int32_t common = doubt * matching->doubt_percent / 100 + matching->step_cost - least;
    for (size_t label = 0; label < labels; label++) {
        costs[label] += common;
    }
    return matching->neighbour_cost - matching->neighbour_cost * blank_odds / odds;
}

/* One Viterbi step. A path may start now, at `start`. Returns the best in a last phoneme. */
static int32_t advance(const uint8_t *labels, size_t count, const int32_t *costs, int32_t start,
                       int32_t haste_cost, wl_path *paths)
{
    int32_t best = WL_SCORE_MIN, arriving = start;
    for (size_t i = 0; i < count; i++) {
        if (labels[i] == 0) {
            best = larger(best, paths[i - 1].in_phoneme);
            arriving = start;
            continue;
        }
        const wl_path was = paths[i];
        const int32_t staying = larger(was.in_phoneme, was.in_blank);
        /* A phoneme may come again after a blank, as the shared T does in "Robert ... turn". */
        paths[i].in_phoneme = larger(larger(staying, arriving) - costs[labels[i]], WL_SCORE_MIN);
        paths[i].in_blank = larger(staying - costs[0], WL_SCORE_MIN);
        arriving = larger(was.in_phoneme - haste_cost, was.in_blank);
    }
    return best;
}

/* A step after a phrase counts as speech until it has been heard, so a score rises into a pause. */
static void weigh_neighbour(wl_matcher *matcher, const wl_matching *matching, int32_t cost)
{
    const size_t held = matching->hold_steps;
    const int32_t steps = (int32_t)matching->after_steps, share = matching->no_pause_cost / steps;
    matcher->before = matcher->before * matching->fading_percent / 100 + cost;
    matcher->after[matcher->slot] = share * steps;
    for (size_t age = 1; age <= matching->after_steps; age++) {
        matcher->after[(matcher->slot + held - age) % held] += cost - share;
    }
}

void wl_matcher_step(wl_matcher *matcher, const wl_model *model, const int8_t *arena,
                     int32_t *scores)
{
    const wl_matching *matching = &model->matching;
    int32_t costs[WL_MAX_LABELS] = {0};
    const int32_t start = -smaller(matcher->before, matching->no_pause_cost);
    matcher->slot = (matcher->slot + 1) % matching->hold_steps;
    weigh_neighbour(matcher, matching, label_costs(model, arena + model->logits, costs));

    wl_path *paths = matcher->paths;
    for (size_t i = 0; i < model->phrase_count; i++) {
        const wl_phrase *phrase = &wl_model_phrases(model)[i];
        const uint8_t *labels = wl_model_at(model, phrase->phonemes_at);
        int32_t *fits = matcher->fits[i];
        fits[matcher->slot] =
            advance(labels, phrase->phoneme_bytes, costs, start, matching->haste_cost, paths);
        paths += phrase->phoneme_bytes;

        int32_t fit = WL_SCORE_MIN;
        for (size_t slot = 0; slot < matching->hold_steps; slot++) {
            fit = larger(fit, fits[slot] - smaller(matcher->after[slot], matching->no_pause_cost));
        }
        scores[i] = fit;
        if (phrase->head != WL_NO_HEAD) {
            matcher->heads[i][matcher->slot] = arena[model->heads + phrase->head];
            int32_t head = INT8_MIN;
            for (size_t slot = 0; slot < matching->hold_steps; slot++) {
                head = larger(head, matcher->heads[i][slot]);
            }
            scores[i] += (head - model->head_zero) * model->head_unit / 256;
        }
    }
}
