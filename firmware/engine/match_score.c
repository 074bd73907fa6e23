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
    LEAD,
    SUPPORT,
    OPPOSITION,
    LIKELIEST_IS_WORDS, /* the verifier's likeliest alternative, as 0 or 1 */
    LIKELIEST_IS_FILLER,
    FEATURES,
};

enum {
    ONE = 100,        /* of a feature, and of a weight */
    LOUD_RANGE = 20,  /* in levels, under the wording's loudest */
    FLOOR_STEPS = 20, /* before the name */
    BEFORE_STEPS = 12,
    MOST_LEAD = 150,
    LEAST_PHONEMES = 2, /* of a part. Even from afar, 98% of the development takes have so many. */
    CLEAR_RANGE = 40,   /* in levels. Most of them have it in a kitchen, and all in quiet. */
    LEAST_VERIFIED = -12 * WL_SCORE_ONE, /* a lower score says no more than having none */
};

/* In nats, in the order of the features. They were fitted by logistic regression, on clips of each
 * alternative and hours of background: the development speakers of `python -m benchmarks learning`,
 * training speech, and flite's voices. The biases were then lowered as far as that background
 * allowed. The verifier does not know a taught wording, so its opinion of one has no weight. */
// clang-format off
static const int16_t LEARNT_WEIGHTS[WL_ALTERNATIVES][FEATURES] = {
    [WL_ALTERNATIVE_BACKGROUND] = {  21,-234,-199,   0,   0,   0,   0, 238,  98,   0,-219,   0,-203,   0,   0,   0},
    [WL_ALTERNATIVE_NAME]       = {-177, -75,  90,   0, -67,   0,   0,   0,   0,-160,   0,   0, -79,   0,   0,   0},
    [WL_ALTERNATIVE_WORDS]      = {-175,  67,-130,-157, -38,   0,   0,   0,   0,   0,   0,   0, -69,  -6, 121,   0},
    [WL_ALTERNATIVE_FILLER]     = { -31,   0,   0, -67, -15, -26,   6,  89,   0,   0,   0,   0, -87,   0,   0, 196},
    [WL_ALTERNATIVE_RIVAL]      = {  -9,  28, -86, 111,  24,   0,   0,   0,   0,   0,   0,-120,  -4, 120,   0,   0},
};
static const int16_t TAUGHT_WEIGHTS[WL_ALTERNATIVES][FEATURES] = {
    [WL_ALTERNATIVE_BACKGROUND] = {-155,-297,-148,   0,   0,   0,   0, 117,  80,   0,-148,   0},
    [WL_ALTERNATIVE_NAME]       = {-458, -75,  90,   0, -67,   0,   0,   0,   0,-160,   0,   0},
    [WL_ALTERNATIVE_WORDS]      = {-283,  77, -65,-167, -50,   0,   0,   0,   0,   0,   0,   0},
    [WL_ALTERNATIVE_FILLER]     = {-334,   0,   0,   0, -53,  32,  76,  97,   0,   0,   0,   0},
    [WL_ALTERNATIVE_RIVAL]      = {  73,   0, -91,  29,   0,   0,   0,   0,   0,   0,   0,-131},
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
                 wl_history_level(history, step - WL_LOOKBACK_STEPS) >= level;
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

bool wl_span_is_speech(wl_span span, const wl_history *history)
{
    return span.count == 0 ||
           phonemes_in(history, span.first, (int32_t)span.count, INT8_MIN) >= LEAST_PHONEMES;
}

bool wl_span_is_clear(wl_span span, const wl_history *history)
{
    const uint32_t around = FLOOR_STEPS + span.count + WL_PAUSE_STEPS - 1;
    const int32_t floor = levels_of(history, span.first - FLOOR_STEPS, around).least;
    return levels_of(history, span.first - WL_LOOKBACK_STEPS, span.count).most >=
           floor + CLEAR_RANGE;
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
    const int32_t peak = levels_of(history, wording.first - WL_LOOKBACK_STEPS, wording.count).most;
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
    features[LEAD] = 2 * wl_smaller(evidence->lead, MOST_LEAD);
    features[SUPPORT] = verified(evidence->support);
    features[OPPOSITION] = verified(evidence->opposition);
    features[LIKELIEST_IS_WORDS] = ONE * (evidence->alternative == WL_ALTERNATIVE_WORDS);
    features[LIKELIEST_IS_FILLER] = ONE * (evidence->alternative == WL_ALTERNATIVE_FILLER);
}

int32_t wl_match_score(const wl_match_evidence *evidence, const wl_history *history,
                       uint32_t *alternative)
{
    int32_t features[FEATURES], greatest = INT32_MIN;
    describe(evidence, history, features);
    for (uint32_t one = 0; one < WL_ALTERNATIVES; one++) {
        const int16_t *weights = evidence->is_taught ? TAUGHT_WEIGHTS[one] : LEARNT_WEIGHTS[one];
        int32_t odds = 0;
        for (size_t i = 0; i < FEATURES; i++) {
            odds += weights[i] * features[i];
        }
        if (odds > greatest) {
            greatest = odds;
            *alternative = one == WL_ALTERNATIVE_BACKGROUND ? WL_ALTERNATIVE_NAME : one;
        }
    }
    return -greatest / ONE * WL_SCORE_ONE / ONE;
}
