#include "match_score.h"

#include "search.h"

/* Each is scaled to lie within a few hundred of 0. */
enum {
    BIAS,
    NAME, /* the similarities. Noise lowers both parts', and another word only one. */
    WORDING,
    WEAKEST,
    FLOOR,      /* the quietest sound around the sentence, beside the wording's loudest */
    AFTER,      /* the loudest just after it */
    LOUD_EXTRA, /* phonemes between the parts or after them, as in "don't turn on" */
    ANY_EXTRA,  /* the same, however faint */
    BEFORE,     /* phonemes just before the name */
    NAME_WEAKEST,
    TEMPLATE_FRAMES,
    GAP_STEPS,
    SUPPORT,
    OPPOSITION,
    TAUGHT,
    LEAD,
    FEATURES,
};

enum {
    ONE = 100,        /* of a feature, and of a weight */
    LOUD_RANGE = 20,  /* in levels, under the wording's loudest */
    FLOOR_STEPS = 20, /* before the name */
    BEFORE_STEPS = 12,
    MOST_LEAD = 150,
    LEAST_VERIFIED = -12 * WL_SCORE_ONE, /* a lower score says no more than having none */
};

/* In nats, in the order of the features. They were fitted by logistic regression, on clips of each
 * doubt and hours of background: the development speakers of `python -m benchmarks learning`, and
 * training speech. The biases were then lowered as far as that background allowed. */
// clang-format off
static const int16_t WEIGHTS[WL_DOUBTS][FEATURES] = {
    [WL_DOUBT_BACKGROUND] = {-303,-297,-148,   0,   0,   0,   0, 117,  80,   0,-148,   0,-257,   0,  18,   0},
    [WL_DOUBT_NAME]       = {-177, -75,  90,   0, -67,   0,   0,   0,   0,-160,   0,   0, -79,   0,-281,   0},
    [WL_DOUBT_WORDS]      = {-208,  77, -65,-167, -50,   0,   0,   0,   0,   0,   0,   0, -97,  44, -75,   0},
    [WL_DOUBT_FILLER]     = { -71,   0,   0,   0, -53,  32,  76,  97,   0,   0,   0,   0, -99,   0,-263,   0},
    [WL_DOUBT_RIVAL]      = { -43,   0, -91,  29,   0,   0,   0,   0,   0,   0,   0,   0,  90, 115, 116,-131},
};
// clang-format on

typedef struct {
    int32_t least, most;
} levels;

static levels levels_of(const wl_history *history, uint32_t first, uint32_t count)
{
    levels found = {INT8_MAX, INT8_MIN};
    for (uint32_t i = 0; i < count; i++) {
        found.least = wl_smaller(found.least, wl_history_level(history, first + i));
        found.most = wl_larger(found.most, wl_history_level(history, first + i));
    }
    return found;
}

/* Counts the steps whose best label is a phoneme, with a sound of at least some level. */
static int32_t phonemes_in(const wl_history *history, uint32_t first, int32_t count, int32_t level)
{
    int32_t found = 0;
    for (uint32_t step = first; (int32_t)(step - first) < count; step++) {
        found += wl_history_costs(history, step)[0] > 0 &&
                 wl_history_level(history, step - WL_LAG_STEPS) >= level;
    }
    return found;
}

static int32_t extra_phonemes(const wl_match_evidence *evidence, const wl_history *history,
                              int32_t level)
{
    const uint32_t name_end = wl_span_end(evidence->name);
    return phonemes_in(history, name_end, (int32_t)(evidence->wording.first - name_end), level) +
           phonemes_in(history, wl_span_end(evidence->wording) + 1, WL_PAUSE_STEPS - 1, level);
}

static int32_t verified(int32_t score)
{
    return (wl_clamped(score, LEAST_VERIFIED, 0) - LEAST_VERIFIED) * (ONE / 5) / WL_SCORE_ONE;
}

static void describe(const wl_match_evidence *evidence, const wl_history *history,
                     int32_t *features)
{
    const wl_span name = evidence->name, wording = evidence->wording;
    const uint32_t end = wl_span_end(wording), earliest = name.first - FLOOR_STEPS;
    const int32_t peak = levels_of(history, wording.first - WL_LAG_STEPS, wording.count).most;
    const int32_t floor = levels_of(history, earliest, end + WL_PAUSE_STEPS - earliest).least;
    features[BIAS] = ONE;
    features[NAME] = evidence->name_similarity - WL_SIMILARITY_ONE / 2;
    features[WORDING] = evidence->match.similarity - WL_SIMILARITY_ONE / 2;
    features[WEAKEST] = evidence->match.weakest - WL_SIMILARITY_ONE * 2 / 5;
    features[FLOOR] = 3 * (floor - peak + 60);
    features[AFTER] = 3 * (levels_of(history, end + 1, WL_PAUSE_STEPS - 1).most - peak + 40);
    features[LOUD_EXTRA] = ONE * extra_phonemes(evidence, history, peak - LOUD_RANGE);
    features[ANY_EXTRA] = ONE / 2 * extra_phonemes(evidence, history, INT8_MIN);
    features[BEFORE] =
        ONE / 2 * phonemes_in(history, name.first - BEFORE_STEPS, BEFORE_STEPS - 1, INT8_MIN);
    features[NAME_WEAKEST] = evidence->name_weakest - WL_SIMILARITY_ONE * 2 / 5;
    features[TEMPLATE_FRAMES] = 10 * ((int32_t)evidence->template_frames - 10);
    features[GAP_STEPS] = 10 * ((int32_t)(wording.first - wl_span_end(name)) - 12);
    features[SUPPORT] = evidence->is_taught ? 0 : verified(evidence->support);
    features[OPPOSITION] = evidence->is_taught ? 0 : verified(evidence->opposition);
    features[TAUGHT] = ONE * evidence->is_taught;
    features[LEAD] = 2 * wl_smaller(evidence->lead, MOST_LEAD);
}

int32_t wl_match_score(const wl_match_evidence *evidence, const wl_history *history,
                       uint32_t *doubt)
{
    int32_t features[FEATURES], greatest = INT32_MIN;
    describe(evidence, history, features);
    for (uint32_t one = 0; one < WL_DOUBTS; one++) {
        int32_t odds = 0;
        for (size_t i = 0; i < FEATURES; i++) {
            odds += WEIGHTS[one][i] * features[i];
        }
        if (odds > greatest) {
            greatest = odds;
            *doubt = one == WL_DOUBT_BACKGROUND ? WL_DOUBT_NAME : one;
        }
    }
    return -greatest / ONE * WL_SCORE_ONE / ONE;
}
