#include "matcher.h"

#include <string.h>

/* Each step inside a phrase costs this (1.6 a second), so that words far apart are no phrase. */
enum { STEP_COST = 12 };

static int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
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
    for (size_t i = 0, count = wl_matcher_path_count(model); i < count; i++) {
        paths[i] = (wl_path){WL_SCORE_MIN, WL_SCORE_MIN};
    }
    for (size_t phrase = 0; phrase < WL_MAX_PHRASES; phrase++) {
        for (size_t slot = 0; slot < WL_HOLD_STEPS; slot++) {
            matcher->fits[phrase][slot] = WL_SCORE_MIN;
        }
    }
    memset(matcher->heads, INT8_MIN, sizeof matcher->heads);
}

/* What it costs a path to read this step as each label, when another is likelier. */
static void price_labels(const wl_model *model, const int8_t *logits, int32_t *costs)
{
    int32_t best = INT8_MIN;
    for (size_t label = 0; label < WL_LABELS; label++) {
        best = larger(best, logits[label]);
    }
    for (size_t label = 0; label < WL_LABELS; label++) {
        costs[label] = (best - logits[label]) * model->logit_unit / 256 + STEP_COST;
    }
}

/* One Viterbi step, free to start now. Returns the best path that is in a last phoneme. */
static int32_t advance(const uint8_t *labels, size_t count, const int32_t *costs, wl_path *paths)
{
    int32_t best = WL_SCORE_MIN, arriving = 0;
    for (size_t i = 0; i < count; i++) {
        if (labels[i] == 0) {
            best = larger(best, paths[i - 1].in_phoneme);
            arriving = 0;
            continue;
        }
        const int32_t leaving = larger(paths[i].in_phoneme, paths[i].in_blank);
        /* A phoneme may come again after a blank, as the shared T does in "Robert ... turn". */
        paths[i].in_phoneme = larger(larger(leaving, arriving) - costs[labels[i]], WL_SCORE_MIN);
        paths[i].in_blank = larger(leaving - costs[0], WL_SCORE_MIN);
        arriving = leaving;
    }
    return best;
}

void wl_matcher_step(wl_matcher *matcher, const wl_model *model, const int8_t *arena,
                     int32_t *scores)
{
    int32_t costs[WL_LABELS];
    price_labels(model, arena + model->logits, costs);
    matcher->slot = (matcher->slot + 1) % WL_HOLD_STEPS;

    wl_path *paths = matcher->paths;
    for (size_t i = 0; i < model->phrase_count; i++) {
        const wl_phrase *phrase = &wl_model_phrases(model)[i];
        const uint8_t *labels = wl_model_at(model, phrase->phonemes_at);
        matcher->fits[i][matcher->slot] = advance(labels, phrase->phoneme_bytes, costs, paths);
        paths += phrase->phoneme_bytes;

        int32_t fit = WL_SCORE_MIN;
        for (size_t slot = 0; slot < WL_HOLD_STEPS; slot++) {
            fit = larger(fit, matcher->fits[i][slot]);
        }
        scores[i] = fit;
        if (phrase->head != WL_NO_HEAD) {
            matcher->heads[i][matcher->slot] = arena[model->heads + phrase->head];
            int32_t head = INT8_MIN;
            for (size_t slot = 0; slot < WL_HOLD_STEPS; slot++) {
                head = larger(head, matcher->heads[i][slot]);
            }
            scores[i] += (head - model->head_zero) * model->head_unit / 256;
        }
    }
}
