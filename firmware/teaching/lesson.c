#include "lesson.h"

#include <string.h>

/* These were chosen with `python -m benchmarks.chip taught --development`. */
enum {
    BLANK_PENALTY = WL_COST_ONE * 3 / 2, /* brings out the foreign sounds that the encoder doubts */
    PAUSE_STEPS = 16,
    SLACK_FRAMES = 2, /* more on each side of a later take, whose first label may be missing */
    LEAST_VOWELS = 4, /* in all the takes of a name: one syllable gives 3 */
    AGREEING_SIMILARITY = 400,
};

void wl_lesson_begin(wl_lesson *lesson, wl_part part, uint32_t key, wl_template *take,
                     wl_warp *warp)
{
    *lesson =
        (wl_lesson){.take = take, .warp = warp, .template = {.key = key, .part = (uint8_t)part}};
}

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

static void copy_frames(wl_template *take, wl_network *network, const wl_history *history,
                        uint32_t first, uint32_t length)
{
    take->length = (uint8_t)length;
    for (uint32_t i = 0; i < length; i++) {
        wl_query query;
        wl_query_at(&query, network, history, first + i * WL_FRAME_STEPS + 1);
        wl_frame_pack(&take->frames[i], &query);
    }
}

/* Averages a later take into the template, and returns whether the two agree. */
static bool blend(wl_lesson *lesson, wl_network *network, const wl_history *history, uint32_t first,
                  uint32_t length)
{
    const uint32_t slack =
        (uint32_t)wl_smaller(SLACK_FRAMES, (WL_TEMPLATE_FRAMES - (int32_t)length) / 2);
    wl_template *template = &lesson->template, *take = lesson->take;
    wl_warp *warp = lesson->warp;
    warp->done = 0;
    copy_frames(take, network, history, first - slack * WL_FRAME_STEPS, length + 2 * slack);
    while (!wl_warp_step(warp, template, take)) {
    }
    for (size_t i = 0; i < template->length; i++) {
        wl_warp_blend(warp, template, take, i, &template->frames[i]);
    }
    return warp->best.similarity >= AGREEING_SIMILARITY && 5 * warp->best.frames >= 2 * length;
}

static void keep_take(wl_lesson *lesson, wl_network *network, const wl_history *history,
                      const uint8_t *vowels)
{
    const uint32_t first = lesson->first - WL_LEAD_STEPS;
    const uint32_t length =
        (lesson->last + WL_TAIL_STEPS + WL_FRAME_STEPS - first) / WL_FRAME_STEPS;
    if (lesson->too_long || length > WL_TEMPLATE_FRAMES ||
        lesson->phonemes > WL_MAX_TAKE_PHONEMES) {
        lesson->too_long = true;
        return;
    }
    if (lesson->takes == 0) {
        copy_frames(&lesson->template, network, history, first, length);
    } else if (!blend(lesson, network, history, first, length)) {
        lesson->different = true;
    }
    lesson->template.takes++;
    for (size_t i = 0; i < lesson->phonemes; i++) {
        lesson->vowels += (uint32_t)vowels[lesson->labels[i] / 8] >> lesson->labels[i] % 8 & 1U;
    }
    memcpy(lesson->sounds + lesson->sounds_bytes, lesson->labels, lesson->phonemes);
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
    if (lesson->template.part == WL_PART_NAME && lesson->vowels < LEAST_VOWELS) {
        return WL_LESSON_TOO_SHORT;
    }
    return lesson->different ? WL_LESSON_DIFFERENT : WL_LESSON_LEARNED;
}

wl_lesson_result wl_lesson_step(wl_lesson *lesson, wl_network *network, const wl_history *history,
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
        keep_take(lesson, network, history, vowels);
        lesson->takes++;
    }
    lesson->phonemes = lesson->previous = 0;
    return is_take ? verdict(lesson) : WL_LESSON_LISTENING;
}
