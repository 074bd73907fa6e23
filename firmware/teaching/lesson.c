#include "lesson.h"

#include <string.h>

/* These were chosen with `python -m benchmarks.chip taught --development`. The two distances suit
 * the shipped encoder: choose them again for another. */
enum {
    BLANK_PENALTY = WL_COST_ONE * 3 / 2, /* brings out the foreign sounds that the encoder doubts */
    PAUSE_STEPS = 16,
    LEAD_STEPS = 2, /* of the template, before the first label and after the last */
    TAIL_STEPS = 3,
    SLACK_STEPS = 4,  /* more on each side of a later take, whose first label may be missing */
    LEAST_VOWELS = 4, /* in all the takes: one syllable gives 3 */
    DIFFERENT_DISTANCE = WL_DISTANCE_ONE * 160 / 1000,
    NAME_DISTANCE = WL_DISTANCE_ONE * 116 / 1000, /* which scores 0 */
    NATS_A_DISTANCE = 100,
};

static uint8_t likeliest_label(const wl_history *history)
{
    const uint8_t *costs = wl_history_costs(history, history->now);
    uint8_t best = 0;
    int32_t least = costs[0] + BLANK_PENALTY;
    for (uint8_t label = 1; label < history->model->label_count; label++) {
        if (costs[label] < least) {
            least = costs[label];
            best = label;
        }
    }
    return best;
}

/* A click or a breath may give one. */
static bool is_in_take(const wl_lesson *lesson)
{
    return lesson->phonemes > 1;
}

static void keep_take(wl_lesson *lesson, wl_taught_name *name, const wl_history *history,
                      const uint8_t *vowels)
{
    const uint32_t first = lesson->first - LEAD_STEPS;
    const uint32_t length = lesson->last + TAIL_STEPS + 1 - first;
    if (lesson->too_long || length > WL_TEMPLATE_STEPS || lesson->phonemes > WL_MAX_TAKE_PHONEMES) {
        lesson->too_long = true;
        return;
    }
    if (lesson->takes == 0) {
        memset(name->sounds, 0, sizeof name->sounds);
        wl_template_init(&name->template, history, first, length);
    } else {
        const wl_match match = wl_template_blend(&name->template, lesson->takes, history,
                                                 first - SLACK_STEPS, length + 2 * SLACK_STEPS);
        lesson->different |= match.distance > DIFFERENT_DISTANCE || 5 * match.steps < 2 * length;
    }
    for (size_t i = 0; i < lesson->phonemes; i++) {
        lesson->vowels += (uint32_t)vowels[lesson->labels[i] / 8] >> lesson->labels[i] % 8 & 1U;
    }
    memcpy(name->sounds + lesson->sounds_bytes, lesson->labels, lesson->phonemes);
    lesson->sounds_bytes += lesson->phonemes + 1;
}

static wl_lesson_result verdict(const wl_lesson *lesson)
{
    if (lesson->takes < WL_TAKES) {
        return WL_LESSON_TAKE;
    }
    if (lesson->too_long) {
        return WL_LESSON_TOO_LONG;
    }
    if (lesson->vowels < LEAST_VOWELS) {
        return WL_LESSON_TOO_SHORT;
    }
    return lesson->different ? WL_LESSON_DIFFERENT : WL_LESSON_LEARNED;
}

wl_lesson_result wl_lesson_step(wl_lesson *lesson, wl_taught_name *name, const wl_history *history,
                                const uint8_t *vowels)
{
    const uint8_t label = likeliest_label(history);
    if (label != 0) {
        lesson->first = lesson->phonemes == 0 ? history->now : lesson->first;
        lesson->last = history->now;
        /* A long vowel may come twice, with a blank between, and is still one syllable. */
        if (label != lesson->previous && lesson->phonemes++ < WL_MAX_TAKE_PHONEMES) {
            lesson->labels[lesson->phonemes - 1] = label;
        }
        lesson->previous = label;
    }
    if (lesson->phonemes == 0 || history->now - lesson->last < PAUSE_STEPS) {
        return WL_LESSON_LISTENING;
    }
    const bool is_take = is_in_take(lesson);
    if (is_take) {
        keep_take(lesson, name, history, vowels);
        lesson->takes++;
    }
    lesson->phonemes = lesson->previous = 0;
    return is_take ? verdict(lesson) : WL_LESSON_LISTENING;
}

bool wl_taught_name_is_valid(const wl_template *template, const uint8_t *sounds)
{
    return template->length >= 1 && template->length <= WL_TEMPLATE_STEPS &&
           memcmp(sounds + WL_SOUNDS_BYTES - 2, "\0", 2) == 0;
}

int32_t wl_taught_score(uint32_t distance)
{
    return (NAME_DISTANCE - (int32_t)distance) * (NATS_A_DISTANCE * WL_SCORE_ONE) / WL_DISTANCE_ONE;
}
