#include "description.h"

#include <string.h>

enum { YES = 32, NEAR_STEPS = 2, LONG_GAP_STEPS = 6 };

_Static_assert(WL_ROW_COMPETITOR + WL_COMPETITOR_CODE_SIZE == WL_ROW_SIZE, "a row is full");

const int32_t wl_evidence_steps[WL_EVIDENCE_TAPS] = {-WL_LAG_STEPS, 0, 2};
const int32_t wl_windows[WL_WINDOWS][2] = {
    {-26, -17}, {-16, -11}, {-10, -6}, {-5, -1}, {1, 2}, {3, 4}, {5, 5}, {6, WL_PAUSE_STEPS},
};

static int8_t saturated(uint32_t value)
{
    return (int8_t)(value < INT8_MAX ? value : INT8_MAX);
}

/* Writes the cost and the doubt of steps that should hold the blank, or `label` again. */
static inline void describe_gap(const wl_history *history, uint32_t first, uint32_t end,
                                size_t label, int8_t *row)
{
    uint32_t cost = 0, doubt = 0;
    for (uint32_t step = first; step != end; step++) {
        const uint8_t *costs = wl_history_costs(history, step);
        cost += (uint32_t)wl_smaller(costs[0], costs[label]);
        doubt += wl_history_doubt(history, step);
    }
    row[0] = saturated(cost);
    row[1] = saturated(doubt / 2);
}

/* The loudest of the sounds whose labels would come at these steps, beside the candidate's. It
 * tells the speaker's own next word from the talk of someone further away. */
static inline int8_t level_of(const wl_history *history, const wl_alignment *alignment,
                              uint32_t first, uint32_t end)
{
    int32_t level = INT8_MIN;
    for (uint32_t step = first; step != end; step++) {
        level = wl_larger(level, wl_history_level(history, step - WL_LAG_STEPS));
    }
    return (int8_t)wl_smaller(wl_larger(level - alignment->peak_level, INT8_MIN), INT8_MAX);
}

static inline void copy_sound(const wl_history *history, uint32_t step, int8_t *row)
{
    const size_t count = history->model->evidence_count;
    if (count > 0) {
        memcpy(row, wl_history_evidence(history, step) + count - WL_SOUND_SIZE, WL_SOUND_SIZE);
    }
}

void wl_describe_phoneme(const wl_history *history, const wl_alignment *alignment, size_t index,
                         int8_t *restrict row)
{
    const wl_model *model = history->model;
    const uint32_t *ends = alignment->slot_ends, step = alignment->steps[index];
    const uint32_t previous = index > 0 ? alignment->steps[index - 1] : step;
    const uint32_t next = index + 1 < ends[WL_SLOTS - 1] ? alignment->steps[index + 1] : step + 1;
    const size_t label = alignment->labels[index];
    const uint8_t *costs = wl_history_costs(history, step);
    size_t competitor = 0;
    int32_t competitor_cost = INT32_MAX, near_cost = INT32_MAX;
#pragma GCC unroll 8
    for (size_t other = 1; other < model->label_count; other++) {
        if (costs[other] < competitor_cost && other != label) {
            competitor = other;
            competitor_cost = costs[other];
        }
    }
#pragma GCC unroll 5
    for (uint32_t i = 0; i <= 2 * NEAR_STEPS; i++) {
        near_cost = wl_smaller(near_cost, wl_history_costs(history, step - NEAR_STEPS + i)[label]);
    }
    memset(row + 12, 0, WL_ROW_CODE - 12); /* the parts that a row may lack */
    row[0] = saturated(costs[label]);
    row[1] = saturated(costs[0]);
    row[2] = saturated((uint32_t)competitor_cost);
    row[3] = saturated((uint32_t)near_cost);
    row[4] = saturated(wl_history_doubt(history, step));
    describe_gap(history, step + 1, next, label, row + 5);
    row[7] = saturated(4 * (step - previous));
    row[8] = saturated(4 * (next - step));
    row[9] = index == 0 || index == ends[0] || index == ends[1] ? YES : 0;
    row[10] = index + 1 == ends[0] || index + 1 == ends[1] || index + 1 == ends[2] ? YES : 0;
    row[11] = level_of(history, alignment, step - 1, step + 2);
    if (next - step > LONG_GAP_STEPS) {
        row[12] = level_of(history, alignment, step + LONG_GAP_STEPS - 2, next - 2);
    }
    if (model->evidence_count > 0) {
#pragma GCC unroll 3
        for (size_t tap = 0; tap < WL_EVIDENCE_TAPS; tap++) {
            const int8_t *evidence =
                wl_history_evidence(history, step + (uint32_t)wl_evidence_steps[tap]);
            row[WL_ROW_EVIDENCE + tap] = evidence[tap * model->label_count + label];
        }
    }
    copy_sound(history, step + (uint32_t)wl_evidence_steps[0], row + WL_ROW_SOUND);
    memcpy(row + WL_ROW_CODE, model->verifier.codes[label], WL_CODE_SIZE);
    memcpy(row + WL_ROW_COMPETITOR, model->verifier.codes[competitor] + WL_CODE_SIZE,
           WL_COMPETITOR_CODE_SIZE);
}

void wl_describe_context(const wl_history *history, const wl_alignment *alignment,
                         int8_t *restrict row)
{
    const uint32_t *steps = alignment->steps, count = alignment->slot_ends[WL_SLOTS - 1];
    const uint32_t last = count > 0 ? count - 1 : 0;
    memset(row, 0, WL_CONTEXT_SIZE);
    int8_t *out = row, *levels = row + WL_CONTEXT_LEVELS;
    for (uint32_t slot = 0, first = 0; slot < WL_SLOTS; slot++, out += 4) {
        const uint32_t end = alignment->slot_ends[slot];
        if (end > first) {
            out[0] = YES;
            out[1] = saturated(6 * (end - first));
            out[2] = saturated(2 * (steps[end - 1] - steps[first]));
            out[3] = saturated(12 * (steps[end - 1] - steps[first] + 1) / (end - first));
            levels[WL_WINDOWS + slot] =
                level_of(history, alignment, steps[first], steps[end - 1] + 1);
        }
        first = end;
    }
    out = row + WL_CONTEXT_CHAINED;
    out[0] = alignment->follower == WL_FOLLOWER_COMMAND ? YES : 0;
    out[1] = saturated((uint32_t)-alignment->fit / (WL_SCORE_ONE / 2));
    out[2] = saturated((uint32_t)-alignment->fit / (WL_SCORE_ONE / 16) / (last + 1));
    out = row + WL_CONTEXT_GAPS;
    for (size_t window = 0; window < WL_WINDOWS; window++, out += 2) {
        const size_t beside = wl_windows[window][0] < 0 ? 0 : last;
        const uint32_t first = steps[beside] + (uint32_t)wl_windows[window][0];
        const uint32_t final = steps[beside] + (uint32_t)wl_windows[window][1];
        describe_gap(history, first, final + 1, alignment->labels[beside], out);
        levels[window] = level_of(history, alignment, first, final + 1);
        copy_sound(history, final, row + WL_CONTEXT_SOUNDS + window * WL_SOUND_SIZE);
    }
    /* The latest sounds, which have no labels yet. */
    const uint32_t unlabelled = steps[last] + WL_PAUSE_STEPS + 1;
    out = levels + WL_WINDOWS + WL_SLOTS;
    out[0] = level_of(history, alignment, unlabelled, unlabelled + WL_LAG_STEPS / 2);
    out[1] = level_of(history, alignment, unlabelled + WL_LAG_STEPS / 2, unlabelled + WL_LAG_STEPS);
    out[2] = (int8_t)alignment->peak_level;
}
