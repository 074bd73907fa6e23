#include "verifier_features.h"

#include <string.h>

enum { YES = 32, NEAR_STEPS = 2, LONG_GAP_STEPS = 6 };

_Static_assert(WL_ROW_COMPETITOR + WL_COMPETITOR_CODE_SIZE == WL_ROW_SIZE, "a row is full");

const int32_t wl_evidence_steps[WL_EVIDENCE_TAPS] = {-WL_LOOKBACK_STEPS, 0, 2};
const int32_t wl_windows[WL_WINDOWS][2] = {
    {-26, -17}, {-16, -11}, {-10, -6}, {-5, -1}, {1, 2}, {3, 4}, {5, 5}, {6, WL_PAUSE_STEPS},
};

static int8_t saturated(uint32_t value)
{
    return (int8_t)(value < INT8_MAX ? value : INT8_MAX);
}

/* Writes the cost and the uncertainty of steps that should hold the blank, or `label` again. */
static inline void describe_gap(const wl_history *history, uint32_t first, uint32_t end,
                                size_t label, int8_t *row)
{
    uint32_t cost = 0, uncertainty = 0;
    for (uint32_t step = first; step != end; step++) {
        const uint8_t *costs = wl_history_costs(history, step);
        cost += (uint32_t)wl_smaller(costs[0], costs[label]);
        uncertainty += wl_history_uncertainty(history, step);
    }
    row[0] = saturated(cost);
    row[1] = saturated(uncertainty / 2);
}

/* The loudest of the sounds whose labels would come at these steps, beside the candidate's. It
 * tells the speaker's own next word from the talk of someone further away. */
static inline int8_t level_of(const wl_history *history, const wl_alignment *alignment,
                              uint32_t first, uint32_t end)
{
    int32_t level = INT8_MIN;
    for (uint32_t step = first; step != end; step++) {
        level = wl_larger(level, wl_history_level(history, step - WL_LOOKBACK_STEPS));
    }
    return (int8_t)wl_clamped(level - alignment->peak_level, INT8_MIN, INT8_MAX);
}

static inline void copy_sound(const wl_history *history, uint32_t step, int8_t *row)
{
    const size_t count = history->model->evidence_count;
    if (count > 0) {
        memcpy(row, wl_history_evidence(history, step) + count - WL_SOUND_SIZE, WL_SOUND_SIZE);
    }
}

static int8_t in_eighths(int32_t score)
{
    return (int8_t)wl_clamped(score / (WL_SCORE_ONE / 8), INT8_MIN, INT8_MAX);
}

static int8_t flag(bool holds)
{
    return holds ? YES : 0;
}

/* A phoneme that shares its sound with the one before was heard a step before the path took it. */
static uint32_t heard_at(const wl_history *history, const wl_alignment *alignment, size_t index)
{
    const uint32_t step = alignment->steps[index];
    const size_t label = alignment->labels[index];
    const bool is_shared =
        index > 0 && alignment->labels[index - 1] == label &&
        wl_history_costs(history, step - 1)[label] < wl_history_costs(history, step)[label];
    return step - is_shared;
}

static uint32_t cost_at(const wl_history *history, const wl_alignment *alignment, size_t index)
{
    return wl_history_costs(history, heard_at(history, alignment, index))[alignment->labels[index]];
}

/* Six numbers: how well the phoneme was heard. Returns the likeliest other phoneme. */
static size_t describe_costs(const wl_history *history, const uint8_t *accents, uint32_t step,
                             size_t label, int8_t *row)
{
    const size_t labels = history->model->label_count;
    const uint8_t *costs = wl_history_costs(history, step);
    size_t competitor = 0;
    int32_t competitor_cost = INT32_MAX, near_cost = INT32_MAX;
#pragma GCC unroll 8
    for (size_t other = 1; other < labels; other++) {
        if (costs[other] < competitor_cost && other != label) {
            competitor = other;
            competitor_cost = costs[other];
        }
    }
#pragma GCC unroll 5
    for (uint32_t i = 0; i <= 2 * NEAR_STEPS; i++) {
        near_cost = wl_smaller(near_cost, wl_history_costs(history, step - NEAR_STEPS + i)[label]);
    }
    row[0] = saturated(costs[label]);
    row[1] = saturated(costs[0]);
    row[2] = saturated((uint32_t)competitor_cost);
    row[3] = saturated((uint32_t)near_cost);
    row[4] = saturated(wl_history_uncertainty(history, step));
    row[5] = saturated(accents[competitor * labels + label]);
    return competitor;
}

/* Nine numbers: where the phoneme lies in its word, and how well the rest of that was heard. */
static void describe_word(const wl_history *history, const wl_alignment *alignment, size_t index,
                          int8_t *row)
{
    size_t first = index, end = index + 1;
    while (first > 0 && !(alignment->parts[first] & WL_BEGINS_WORD)) {
        first--;
    }
    while (end < alignment->count && !(alignment->parts[end] & WL_BEGINS_WORD)) {
        end++;
    }
    row[0] = flag(index == first);
    row[1] = saturated(8 * (uint32_t)(end - first));
    row[2] = saturated(index > 0 ? cost_at(history, alignment, index - 1) : 0);
    row[3] = saturated(index + 1 < alignment->count ? cost_at(history, alignment, index + 1) : 0);
    row[4] = flag(wl_part_of(alignment, index) == WL_PART_NAME);
    row[5] = flag(wl_part_of(alignment, index) == WL_PART_EXTRA);
    if (index + 1 == end) {
        uint32_t total = 0;
        for (size_t i = first; i < end; i++) {
            total += cost_at(history, alignment, i);
        }
        row[6] = YES;
        row[7] = saturated(total / 2);
        row[8] = saturated(2 * total / (uint32_t)(end - first));
    }
}

void wl_describe_phoneme(const wl_history *history, const uint8_t *accents,
                         const wl_alignment *alignment, size_t index, int8_t *restrict row)
{
    const wl_model *model = history->model;
    const bool is_first = index == 0, is_last = index + 1 == alignment->count;
    const uint32_t step = alignment->steps[index];
    const uint32_t previous = is_first ? step : alignment->steps[index - 1];
    const uint32_t next = is_last ? step + 1 : alignment->steps[index + 1];
    const size_t label = alignment->labels[index];
    const wl_part part = wl_part_of(alignment, index);
    memset(row, 0, WL_ROW_CODE);
    const size_t competitor =
        describe_costs(history, accents, heard_at(history, alignment, index), label, row);
    describe_word(history, alignment, index, row + 6);
    describe_gap(history, step + 1, next, label, row + 15);
    row[17] = saturated(4 * (step - previous));
    row[18] = saturated(4 * (next - step));
    row[19] = saturated((next - step) * 2 / 3);
    row[20] = flag(is_first || wl_part_of(alignment, index - 1) != part);
    row[21] = flag(is_last || wl_part_of(alignment, index + 1) != part);
    row[22] = level_of(history, alignment, step - 1, step + 2);
    if (next - step > LONG_GAP_STEPS) {
        row[23] = level_of(history, alignment, step + LONG_GAP_STEPS - 2, next - 2);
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

/* Four numbers for the length and the pace of one part, and its loudness. */
static void describe_part(const wl_history *history, const wl_alignment *alignment, wl_part part,
                          int8_t *row, int8_t *level)
{
    uint32_t count = 0, first = 0, last = 0;
    int8_t loudest = INT8_MIN;
    for (size_t i = 0; i < alignment->count; i++) {
        if (wl_part_of(alignment, i) == part) {
            last = alignment->steps[i];
            first = count++ == 0 ? last : first;
            loudest = (int8_t)wl_larger(loudest, level_of(history, alignment, last, last + 1));
        }
    }
    if (count > 0) {
        row[0] = YES;
        row[1] = saturated(6 * count);
        row[2] = saturated(2 * (last - first));
        row[3] = saturated(12 * (last - first + 1) / count);
        *level = loudest;
    }
}

void wl_describe_context(const wl_history *history, const wl_alignment *alignment,
                         int8_t *restrict row)
{
    const uint32_t *steps = alignment->steps, last = alignment->count - 1;
    memset(row, 0, WL_CONTEXT_SIZE);
    int8_t *out = row, *levels = row + WL_CONTEXT_LEVELS;
    for (uint32_t part = 0; part < WL_PARTS; part++, out += 4) {
        describe_part(history, alignment, (wl_part)part, out, levels + WL_WINDOWS + part);
    }
    out[0] = flag(alignment->ending == WL_ENDING_CHAINED);
    out[1] = flag(wl_part_of(alignment, 0) != WL_PART_NAME);
    out[2] = in_eighths(alignment->path_score / 2);
    out[3] = in_eighths(4 * alignment->path_score / (int32_t)alignment->count);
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
    out = levels + WL_WINDOWS + WL_PARTS;
    out[0] = level_of(history, alignment, unlabelled, unlabelled + WL_LOOKBACK_STEPS / 2);
    out[1] = level_of(history, alignment, unlabelled + WL_LOOKBACK_STEPS / 2,
                      unlabelled + WL_LOOKBACK_STEPS);
    out[2] = (int8_t)alignment->peak_level;
    row[WL_CONTEXT_LEADS] = in_eighths(alignment->filler_lead);
    row[WL_CONTEXT_LEADS + 1] = in_eighths(alignment->rival_lead);
}
