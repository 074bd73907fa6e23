#include "exact_float.h"

#include <string.h>

#include "learning.h"
#include "verifier_features.h"
#include "wakelamp.h"

#include "batch.h"

void batch_power(const void *tables, const int16_t *samples, size_t hops, float *power)
{
    wl_spectrum state = {0};
    for (size_t i = 0; i < hops; i++) {
        wl_spectrum_step(&state, tables, samples + i * WL_HOP_SAMPLES, power + i * WL_BANDS);
    }
}

void batch_mfcc(const void *tables, const float *power, size_t frames, int8_t *mfcc)
{
    wl_cepstrum state = {0};
    for (size_t i = 0; i < frames; i++) {
        wl_cepstrum_step(&state, tables, power + i * WL_BANDS, mfcc + i * WL_BANDS);
    }
}

static size_t output_bytes(const wl_model *model)
{
    return model->label_count + model->head_count + model->evidence_count + 1;
}

void batch_network(wl_engine *engine, const int8_t *inputs, size_t steps, int8_t *outputs)
{
    const wl_model *model = engine->model;
    const size_t labels = model->label_count, heads = model->head_count;
    int8_t *arena = engine->network.arena;
    wl_network_reset(&engine->network);
    for (size_t i = 0; i < steps; i++, outputs += output_bytes(model)) {
        memcpy(arena, inputs + i * WL_INPUT_SIZE, WL_INPUT_SIZE);
        wl_network_step(&engine->network);
        memcpy(outputs, arena + model->logits, labels);
        memcpy(outputs + labels, arena + model->heads, heads);
        memcpy(outputs + labels + heads, arena + model->evidence, model->evidence_count);
        outputs[output_bytes(model) - 1] = arena[WL_LEVEL_INPUT];
    }
}

static void put_outputs(wl_engine *engine, const int8_t *outputs, size_t step)
{
    const wl_model *model = engine->model;
    const size_t labels = model->label_count, heads = model->head_count;
    int8_t *arena = engine->network.arena;
    outputs += step * output_bytes(model);
    memcpy(arena + model->logits, outputs, labels);
    memcpy(arena + model->heads, outputs + labels, heads);
    memcpy(arena + model->evidence, outputs + labels + heads, model->evidence_count);
    arena[WL_LEVEL_INPUT] = outputs[output_bytes(model) - 1];
}

static void search_step(wl_engine *engine, const int8_t *outputs, size_t step)
{
    put_outputs(engine, outputs, step);
    wl_history_push(&engine->history, engine->network.arena);
    wl_search_step(&engine->search, &engine->history);
}

void batch_fit(wl_engine *engine, const int8_t *outputs, size_t steps, int32_t *fits)
{
    const wl_paths *paths = &engine->search.paths;
    const size_t phrases = engine->model->phrase_count;
    wl_engine_restart_decoding(engine);
    wl_paths_widen(&engine->search.paths);
    for (size_t i = 0; i < steps; i++, fits += phrases) {
        search_step(engine, outputs, i);
        for (size_t phrase = 0; phrase < phrases; phrase++) {
            fits[phrase] = WL_PATH_SCORE_MIN;
        }
        for (const wl_path *path = paths->live; path < paths->live + paths->count; path++) {
            if (wl_search_has_arrived(&engine->search, path)) {
                fits[paths->nodes[path->node].phrase] = wl_token_score(path->token);
            }
        }
    }
}

size_t batch_align(wl_engine *engine, const int8_t *outputs, size_t steps, size_t most,
                   wl_alignment *alignments, int8_t *rows, int8_t *contexts)
{
    size_t count = 0;
    wl_engine_restart_decoding(engine);
    for (size_t i = 0; i < steps; i++) {
        search_step(engine, outputs, i);
        engine->search.name = (wl_pending){0};
        if (count < most && wl_search_take(&engine->search, &engine->history, &alignments[count])) {
            const wl_alignment *one = &alignments[count];
            for (size_t at = 0; at < one->count; at++, rows += WL_ROW_SIZE) {
                wl_describe_phoneme(&engine->history, engine->search.paths.accents, one, at, rows);
            }
            wl_describe_context(&engine->history, one, contexts + count++ * WL_CONTEXT_SIZE);
        }
    }
    return count;
}

void batch_verify(wl_engine *engine, const int8_t *outputs, size_t steps, wl_candidate *candidates)
{
    wl_engine_restart_decoding(engine);
    for (size_t i = 0; i < steps; i++) {
        search_step(engine, outputs, i);
        wl_verifier_step(&engine->verifier, &engine->search, &engine->history, &engine->network,
                         &engine->candidate);
        candidates[i] = engine->candidate;
    }
}

void batch_learn(wl_engine *engine, wl_learning *learning, const int8_t *outputs, size_t steps,
                 wl_candidate *candidates, wl_event *events)
{
    wl_engine_restart_decoding(engine);
    for (size_t i = 0; i < steps; i++) {
        put_outputs(engine, outputs, i);
        events[i] = wl_engine_decode(engine);
        candidates[i] = engine->candidate;
        wl_learning_keep(learning);
    }
    wl_learning_finish(learning, engine);
}

size_t batch_template_count(const wl_learning *learning)
{
    return wl_learnt_count(learning->matcher.templates + WL_TAUGHT_SLOTS);
}

void batch_decide(wl_decision *decision, const wl_model *model, const wl_candidate *candidates,
                  size_t steps, int32_t shift, wl_event *events)
{
    wl_candidate shifted = {0};
    for (size_t i = 0; i < steps; i++) {
        if (candidates[i].sentence.phrase != WL_NO_PHRASE) {
            shifted = candidates[i];
            shifted.score -= shift;
        }
        shifted.sentence.phrase = candidates[i].sentence.phrase;
        shifted.quiet_steps = candidates[i].quiet_steps;
        events[i] = wl_decision_step(decision, model, &shifted);
        events[i].score += shift;
    }
}

size_t batch_feed(wl_engine *engine, const int16_t *samples, const float *power, size_t frames,
                  wl_candidate *candidates, wl_event *events)
{
    size_t steps = 0;
    for (size_t i = 0; i < frames; i++) {
        const wl_event event = power ? wl_engine_feed_power(engine, power + i * WL_BANDS)
                                     : wl_engine_feed(engine, samples + i * WL_HOP_SAMPLES);
        if (engine->frames == 0) {
            candidates[steps] = engine->candidate;
            events[steps++] = event;
        }
    }
    return steps;
}

static void append(void *end, const wl_detection *heard)
{
    batch_detection *kept = (*(batch_detection **)end)++;
    _Static_assert(sizeof kept->phrase == WL_SENTENCE_BYTES, "a whole sentence fits");
    _Static_assert(sizeof kept->slots == WL_MAX_SLOTS * sizeof(wl_slot), "every slot fits");
    *kept = (batch_detection){.action = heard->action,
                              .time_ms = heard->time_ms,
                              .score = heard->score,
                              .kind = (int)heard->kind,
                              .is_correction = heard->is_correction,
                              .slot_count = heard->slot_count};
    memcpy(kept->slots, heard->slots, heard->slot_count * sizeof(wl_slot));
    wl_append(kept->phrase, sizeof kept->phrase, heard->phrase);
}

size_t batch_listen(wl_detector *detector, const int16_t *samples, size_t count,
                    batch_detection *found)
{
    batch_detection *end = found;
    wl_detector_feed(detector, samples, count, append, &end);
    return (size_t)(end - found);
}

size_t batch_finish(wl_detector *detector, batch_detection *found)
{
    batch_detection *end = found;
    wl_detector_finish(detector, append, &end);
    return (size_t)(end - found);
}

/* It works on the floats' bits, so that the loop has no branch and becomes vector code. A float
 * near 384 counts in steps of 2^-15, so adding that rounds a sample into the lowest bits. */
bool batch_round(const float *signal, size_t count, int16_t *samples)
{
    enum { ONE_BITS = 0x3F800000, OFFSET_BITS = 0x43C00000 };
    uint32_t outside = 0;
    for (size_t i = 0; i < count; i++) {
        const float raised = signal[i] + 384;
        uint32_t bits, raised_bits;
        memcpy(&bits, &signal[i], sizeof bits);
        memcpy(&raised_bits, &raised, sizeof raised_bits);
        outside |= (bits & INT32_MAX) > ONE_BITS;
        samples[i] = (int16_t)wl_smaller((int32_t)(raised_bits - OFFSET_BITS), INT16_MAX);
    }
    return !outside;
}
