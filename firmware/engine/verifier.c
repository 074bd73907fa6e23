#include "verifier.h"

#include "description.h"
#include "kernels.h"

#ifdef WL_SUMS_M4
#include <arm_acle.h>
#endif

/* Steps around a last phoneme, within which a trigger head peaks. */
enum { HEAD_EARLY = 3, HEAD_LATE = 6 };
/* A head has hardly heard a name that is slower than this, so its silence there tells nothing. */
enum { SLOW_PHONEME_STEPS = 5 };

#ifdef WL_SUMS_M4
_Static_assert(WL_MAX_PHONEMES <= UINT16_MAX / UINT8_MAX, "no sum carries into its neighbour");

/* The form below, four channels at a time. */
static void add_to_pool(const int8_t *outputs, uint16_t *sums, uint8_t *peaks)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < WL_VERIFIER_CHANNELS; i += 4) {
        uint32_t values, peak, low, high;
        memcpy(&values, outputs + i, sizeof values);
        memcpy(&peak, peaks + i, sizeof peak);
        memcpy(&low, sums + i, sizeof low);
        memcpy(&high, sums + i + 2, sizeof high);
        values ^= 0x80808080U;
        peak += __uqsub8(values, peak);
        low += (values & 0xFFU) | (values & 0xFF00U) << 8;
        high += (values >> 16 & 0xFFU) | values >> 24 << 16;
        memcpy(peaks + i, &peak, sizeof peak);
        memcpy(sums + i, &low, sizeof low);
        memcpy(sums + i + 2, &high, sizeof high);
    }
}
#else
static void add_to_pool(const int8_t *outputs, uint16_t *sums, uint8_t *peaks)
{
    for (size_t i = 0; i < WL_VERIFIER_CHANNELS; i++) {
        const int32_t value = outputs[i] - INT8_MIN;
        sums[i] = (uint16_t)(sums[i] + value);
        peaks[i] = (uint8_t)wl_larger(peaks[i], value);
    }
}
#endif

static void read_phoneme(wl_verifier *verifier, const wl_history *history, wl_network *network)
{
    const wl_layer *layer = &network->model->verifier.phoneme;
    const size_t pool = verifier->read >= verifier->alignment.slot_ends[WL_SLOT_NAME];
    wl_describe_phoneme(history, &verifier->alignment, verifier->read++,
                        network->arena + layer->input);
    wl_dense(network, layer);
    add_to_pool(network->arena + layer->output, verifier->sums[pool], verifier->peaks[pool]);
}

static void read_whole(const wl_verifier *verifier, const wl_history *history, wl_network *network)
{
    const wl_layer *layer = &network->model->verifier.whole;
    int8_t *input = network->arena + layer->input;
    for (size_t pool = 0; pool < 2; pool++, input += 2 * WL_VERIFIER_CHANNELS) {
        for (size_t i = 0; i < WL_VERIFIER_CHANNELS; i++) {
            const int32_t sum = (verifier->sums[pool][i] + WL_SUM_DIVISOR / 2) / WL_SUM_DIVISOR;
            input[i] = (int8_t)(wl_smaller(sum, UINT8_MAX) + INT8_MIN);
            input[WL_VERIFIER_CHANNELS + i] = (int8_t)(verifier->peaks[pool][i] + INT8_MIN);
        }
    }
    wl_describe_context(history, &verifier->alignment, input);
    wl_dense(network, layer);
}

static int32_t log_odds(const wl_network *network, wl_exit which)
{
    const wl_verifier_weights *weights = &network->model->verifier;
    const int8_t *inputs = network->arena + weights->whole.output;
    int64_t sum = 0;
    for (size_t i = 0; i < WL_VERIFIER_CHANNELS; i++) {
        sum += weights->exits[which][i] * (inputs[i] - INT8_MIN);
    }
    return (int32_t)(sum * weights->exit_unit / 65536) + weights->exit_biases[which];
}

static int32_t head_peak(const wl_history *history, size_t head, uint32_t around)
{
    int32_t peak = INT8_MIN;
    for (uint32_t step = around - HEAD_EARLY; step != around + HEAD_LATE + 1; step++) {
        peak = wl_larger(peak, wl_history_heads(history, step)[head]);
    }
    return (peak - history->model->head_zero) * history->model->head_unit / 256;
}

static bool is_drawn_out(const wl_alignment *alignment)
{
    const uint32_t last = alignment->slot_ends[WL_SLOT_NAME] - 1;
    return alignment->steps[last] - alignment->steps[0] > last * SLOW_PHONEME_STEPS;
}

static int32_t score_of(wl_verifier *verifier, const wl_history *history, const wl_network *network)
{
    const wl_alignment *alignment = &verifier->alignment;
    const wl_wording *wording = &wl_model_wordings(history->model)[alignment->wording];
    int32_t score = log_odds(network, WL_EXIT_NAME);
    if (wording->head != WL_NO_HEAD) {
        const uint32_t last = alignment->slot_ends[wording->head_slot] - 1;
        const int32_t head = head_peak(history, wording->head, alignment->steps[last]);
        score = (score + (is_drawn_out(alignment) ? wl_larger(head, score) : head)) / 2;
    }
    score -= wording->name_offset;
    verifier->weakest = WL_EXIT_NAME;
    if (alignment->follower != WL_FOLLOWER_ANY) {
        const int32_t said = log_odds(network, WL_EXIT_COMMAND);
        int32_t allowance = log_odds(network, WL_EXIT_DECOY);
        /* A decoy may start at a second name, and then has less to explain. */
        if (alignment->follower != WL_FOLLOWER_COMMAND) {
            allowance = wl_smaller(allowance, WL_MOST_ALLOWANCE);
        }
        const int32_t preferred = allowance + alignment->lead;
        const int32_t command = wl_smaller(said, preferred) - wording->command_offset;
        if (command < score) {
            score = command;
            verifier->weakest = preferred < said ? WL_EXIT_DECOY : WL_EXIT_COMMAND;
        }
    }
    return wl_larger(score, WL_SCORE_MIN);
}

wl_candidate wl_verifier_step(wl_verifier *verifier, wl_search *search, const wl_history *history,
                              wl_network *network)
{
    const wl_candidate none = {WL_NO_WORDING, WL_SCORE_MIN, 0, 0, false};
    wl_alignment *alignment = &verifier->alignment;
    if (verifier->read == 0) {
        if (!wl_search_take(search, history, alignment)) {
            return none;
        }
        memset(verifier->sums, 0, sizeof verifier->sums);
        memset(verifier->peaks, 0, sizeof verifier->peaks);
    }
    for (size_t done = 0; verifier->read < alignment->slot_ends[WL_SLOTS - 1]; done++) {
        if (done == WL_PHONEMES_A_STEP) {
            return none;
        }
        read_phoneme(verifier, history, network);
    }
    verifier->read = 0;
    read_whole(verifier, history, network);
    const uint32_t end = alignment->steps[alignment->slot_ends[WL_SLOT_COMMAND] - 1];
    return (wl_candidate){alignment->wording, score_of(verifier, history, network),
                          history->now - alignment->steps[0], history->now - end,
                          alignment->is_contested};
}
