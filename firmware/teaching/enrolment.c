#include "enrolment.h"

#include <string.h>

/* These were chosen with `python -m benchmarks.chip taught --development`. */
enum {
    BLANK_PENALTY =
        WL_COST_ONE * 3 / 2, /* brings out the foreign sounds that the encoder is unsure of */
    PAUSE_STEPS = 16,
    SLACK_FRAMES = 2, /* more on each side of a later take, whose first label may be missing */
    LEAST_VOWELS = 4, /* in all the takes of a name: one syllable gives 3 */
    AGREEING_SIMILARITY = 400,
};

void wl_enrolment_begin(wl_enrolment *enrolment, wl_part part, uint32_t key, wl_template *take,
                        wl_warp *warp)
{
    *enrolment =
        (wl_enrolment){.take = take, .warp = warp, .template = {.key = key, .part = (uint8_t)part}};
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
static bool is_in_take(const wl_enrolment *enrolment)
{
    return enrolment->phonemes > 1;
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
static bool blend(wl_enrolment *enrolment, wl_network *network, const wl_history *history,
                  uint32_t first, uint32_t length)
{
    const uint32_t slack =
        (uint32_t)wl_smaller(SLACK_FRAMES, (WL_TEMPLATE_FRAMES - (int32_t)length) / 2);
    wl_template *template = &enrolment->template, *take = enrolment->take;
    wl_warp *warp = enrolment->warp;
    warp->done = 0;
    copy_frames(take, network, history, first - slack * WL_FRAME_STEPS, length + 2 * slack);
    while (!wl_warp_step(warp, template, take)) {
    }
    for (size_t i = 0; i < template->length; i++) {
        wl_warp_blend(warp, template, take, i, &template->frames[i]);
    }
    return warp->best.similarity >= AGREEING_SIMILARITY && 5 * warp->best.frames >= 2 * length;
}

static void keep_take(wl_enrolment *enrolment, wl_network *network, const wl_history *history,
                      const uint8_t *vowels)
{
    const uint32_t first = enrolment->first - WL_LEAD_STEPS;
    const uint32_t length =
        (enrolment->last + WL_TAIL_STEPS + WL_FRAME_STEPS - first) / WL_FRAME_STEPS;
    if (enrolment->too_long || length > WL_TEMPLATE_FRAMES ||
        enrolment->phonemes > WL_MAX_TAKE_PHONEMES) {
        enrolment->too_long = true;
        return;
    }
    if (enrolment->takes == 0) {
        copy_frames(&enrolment->template, network, history, first, length);
    } else if (!blend(enrolment, network, history, first, length)) {
        enrolment->different = true;
    }
    enrolment->template.takes++;
    for (size_t i = 0; i < enrolment->phonemes; i++) {
        enrolment->vowels +=
            (uint32_t)vowels[enrolment->labels[i] / 8] >> enrolment->labels[i] % 8 & 1U;
    }
    memcpy(enrolment->sounds + enrolment->sounds_bytes, enrolment->labels, enrolment->phonemes);
    enrolment->sounds_bytes += enrolment->phonemes + 1;
}

static wl_enrolment_result verdict(const wl_enrolment *enrolment)
{
    if (enrolment->takes < WL_TAKES) {
        return WL_ENROLMENT_TAKE;
    }
    if (enrolment->too_long) {
        return WL_ENROLMENT_TOO_LONG;
    }
    if (enrolment->template.part == WL_PART_NAME && enrolment->vowels < LEAST_VOWELS) {
        return WL_ENROLMENT_TOO_SHORT;
    }
    return enrolment->different ? WL_ENROLMENT_DIFFERENT : WL_ENROLMENT_LEARNED;
}

wl_enrolment_result wl_enrolment_step(wl_enrolment *enrolment, wl_network *network,
                                      const wl_history *history, const uint8_t *vowels)
{
    const uint8_t label = likeliest_label(history);
    if (label != 0) {
        enrolment->first = enrolment->phonemes == 0 ? history->now : enrolment->first;
        enrolment->last = history->now;
        /* A long vowel may come twice, with a blank between, and is still one syllable. */
        if (label != enrolment->previous && enrolment->phonemes++ < WL_MAX_TAKE_PHONEMES) {
            enrolment->labels[enrolment->phonemes - 1] = label;
        }
        enrolment->previous = label;
    }
    if (enrolment->phonemes == 0 || history->now - enrolment->last < PAUSE_STEPS) {
        return WL_ENROLMENT_LISTENING;
    }
    const bool is_take = is_in_take(enrolment);
    if (is_take) {
        keep_take(enrolment, network, history, vowels);
        enrolment->takes++;
    }
    enrolment->phonemes = enrolment->previous = 0;
    return is_take ? verdict(enrolment) : WL_ENROLMENT_LISTENING;
}
