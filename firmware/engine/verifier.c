#include "verifier.h"

#include "kernels.h"
#include "odds.h"
#include "verifier_features.h"

#ifdef WL_SUMS_M4
#include <arm_acle.h>
#endif

#ifdef WL_SUMS_M4
_Static_assert(WL_MAX_PHONEMES <= UINT16_MAX / UINT8_MAX, "no sum carries into its neighbour");

/* The form below, four channels at a time. */
static void add_to_pool(const int8_t *outputs, uint16_t *sums, uint8_t *peaks)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < WL_PHONEME_CHANNELS; i += 4) {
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
    for (size_t i = 0; i < WL_PHONEME_CHANNELS; i++) {
        const int32_t value = outputs[i] - INT8_MIN;
        sums[i] = (uint16_t)(sums[i] + value);
        peaks[i] = (uint8_t)wl_larger(peaks[i], value);
    }
}
#endif

static void read_phoneme(wl_verifier *verifier, const wl_search *search, const wl_history *history,
                         wl_network *network)
{
    const wl_layer *layer = &network->model->verifier.phoneme;
    const wl_part part = wl_part_of(&verifier->alignment, verifier->read);
    wl_describe_phoneme(history, search->paths.accents, &verifier->alignment, verifier->read++,
                        network->arena + layer->input);
    wl_dense(network, layer);
    add_to_pool(network->arena + layer->output, verifier->sums[part], verifier->peaks[part]);
}

static void read_sentence(const wl_verifier *verifier, const wl_history *history,
                          wl_network *network)
{
    const wl_layer *layer = &network->model->verifier.sentence;
    int8_t *input = network->arena + layer->input;
    for (size_t part = 0; part < WL_PARTS; part++, input += 2 * WL_PHONEME_CHANNELS) {
        for (size_t i = 0; i < WL_PHONEME_CHANNELS; i++) {
            const int32_t sum = (verifier->sums[part][i] + WL_SUM_DIVISOR / 2) / WL_SUM_DIVISOR;
            input[i] = (int8_t)(wl_smaller(sum, UINT8_MAX) + INT8_MIN);
            input[WL_PHONEME_CHANNELS + i] = (int8_t)(verifier->peaks[part][i] + INT8_MIN);
        }
    }
    wl_describe_context(history, &verifier->alignment, input);
    wl_dense(network, layer);
}

static void set_alternatives(const wl_alignment *alignment, const wl_network *network,
                             int32_t *alternatives)
{
    const wl_verifier_weights *weights = &network->model->verifier;
    const int8_t *inputs = network->arena + weights->sentence.output;
    for (size_t alternative = 0; alternative < WL_ALTERNATIVES; alternative++) {
        int32_t sum = 0;
        for (size_t i = 0; i < WL_SENTENCE_CHANNELS; i++) {
            sum += weights->outputs[alternative][i] * (inputs[i] - INT8_MIN);
        }
        alternatives[alternative] = (int32_t)((int64_t)sum * weights->output_unit / 65536) +
                                    weights->output_biases[alternative];
    }
    alternatives[WL_ALTERNATIVE_FILLER] -=
        (int32_t)((int64_t)weights->filler_slope * alignment->filler_lead / WL_SCORE_ONE);
    alternatives[WL_ALTERNATIVE_RIVAL] -=
        (int32_t)((int64_t)weights->rival_slope * alignment->rival_lead / WL_SCORE_ONE);
}

/* The trigger head's highest logit, from the candidate's start to the end of its pause. */
static int32_t head_peak(const wl_history *history, const wl_alignment *alignment, size_t head)
{
    const uint32_t end = alignment->steps[alignment->count - 1] + WL_PAUSE_STEPS;
    int32_t peak = INT8_MIN;
    for (uint32_t step = alignment->steps[0]; step != end; step++) {
        peak = wl_larger(peak, wl_history_heads(history, step)[head]);
    }
    return (peak - history->model->head_zero) * history->model->head_unit / 256;
}

int32_t wl_candidate_score(const wl_candidate *candidate)
{
    return wl_larger(-wl_either(-candidate->name_score, -candidate->other_score), WL_SCORE_MIN);
}

/* The log-odds of the candidate against the sum of its alternatives. */
static void score(const wl_alignment *alignment, const wl_history *history,
                  const wl_network *network, int32_t offset, wl_candidate *candidate)
{
    const wl_phrase *phrase = &wl_model_phrases(history->model)[alignment->sentence.phrase];
    int32_t alternatives[WL_ALTERNATIVES];
    set_alternatives(alignment, network, alternatives);
    const int32_t words =
        wl_either(alternatives[WL_ALTERNATIVE_WORDS], alternatives[WL_ALTERNATIVE_FILLER]);
    /* Where anything may follow, the phrase with other words is as good as the phrase alone. */
    const bool is_open = alignment->ending == WL_ENDING_OPEN || alignment->ending == WL_ENDING_NAME;
    const int32_t said = is_open ? wl_either(0, words) : 0;
    int32_t name = said - wl_either(alternatives[WL_ALTERNATIVE_BACKGROUND],
                                    alternatives[WL_ALTERNATIVE_NAME]);
    const bool is_own_name = !alignment->sentence.is_group;
    if (is_own_name && phrase->head != WL_NO_HEAD) {
        const int32_t change = (head_peak(history, alignment, phrase->head) - name) / 2;
        name += phrase->head_may_lower ? change : wl_larger(change, 0);
    }
    name -= is_own_name ? phrase->name_offset : 0;
    const int32_t rival = alternatives[WL_ALTERNATIVE_RIVAL] - said;
    candidate->name_score = name - offset;
    candidate->other_score = -(is_open ? rival : wl_either(rival, words)) - offset;
    candidate->score = wl_candidate_score(candidate);
    candidate->alternative = WL_ALTERNATIVE_NAME;
    for (int32_t other = WL_ALTERNATIVE_WORDS, greatest = -name;
         other < WL_ALTERNATIVES && !is_open; other++) {
        if (alternatives[other] > greatest) {
            greatest = alternatives[other];
            candidate->alternative = (uint32_t)other;
        }
    }
}

static void finish(const wl_alignment *alignment, const wl_history *history,
                   const wl_network *network, wl_candidate *candidate)
{
    const wl_verifier_weights *weights = &network->model->verifier;
    bool has[WL_PARTS] = {false};
    for (size_t i = 0; i < alignment->count; i++) {
        has[wl_part_of(alignment, i)] = true;
    }
    candidate->end_age = history->now - wl_last_word_step(alignment);
    candidate->sentence = alignment->sentence;
    candidate->path_score = alignment->path_score;
    candidate->start_age = history->now - alignment->steps[0];
    candidate->is_name_alone = alignment->ending == WL_ENDING_NAME;
    const int32_t offset = has[WL_PART_NAME] ? weights->command_offset : weights->nameless_offset;
    score(alignment, history, network, has[WL_PART_WORDING] ? offset : weights->phrase_offset,
          candidate);
}

void wl_verifier_step(wl_verifier *verifier, wl_search *search, const wl_history *history,
                      wl_network *network, wl_candidate *candidate)
{
    candidate->sentence.phrase = WL_NO_PHRASE;
    candidate->quiet_steps = history->quiet_steps;
    if (!verifier->is_busy) {
        if (!wl_search_take(search, history, &verifier->alignment)) {
            return;
        }
        verifier->is_busy = true;
        verifier->read = 0;
        memset(verifier->sums, 0, sizeof verifier->sums);
        memset(verifier->peaks, 0, sizeof verifier->peaks);
    }
    const size_t most = wl_history_is_paused(history) ? WL_PHONEMES_A_STEP : WL_SENTENCE_WORK;
    size_t work = 0;
    for (; verifier->read < verifier->alignment.count && work < most; work++) {
        read_phoneme(verifier, search, history, network);
    }
    if (work + WL_SENTENCE_WORK <= most) {
        verifier->is_busy = false;
        read_sentence(verifier, history, network);
        finish(&verifier->alignment, history, network, candidate);
    }
}
