#include <string.h>

#include "engine.h"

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

void batch_network(wl_engine *engine, const int8_t *inputs, size_t steps, int8_t *outputs)
{
    const wl_model *model = engine->model;
    int8_t *arena = engine->network.arena;
    wl_network_reset(&engine->network);
    for (size_t i = 0; i < steps; i++, outputs += model->label_count + model->head_count) {
        memcpy(arena, inputs + i * WL_INPUT_SIZE, WL_INPUT_SIZE);
        wl_network_step(&engine->network);
        memcpy(outputs, arena + model->logits, model->label_count);
        memcpy(outputs + model->label_count, arena + model->heads, model->head_count);
    }
}

void batch_match(wl_engine *engine, const int8_t *outputs, size_t steps, int32_t *scores)
{
    const wl_model *model = engine->model;
    int8_t *arena = engine->network.arena;
    wl_matcher_reset(&engine->matcher, model, engine->matcher.paths);
    for (size_t i = 0; i < steps; i++, outputs += model->label_count + model->head_count) {
        memcpy(arena + model->logits, outputs, model->label_count);
        memcpy(arena + model->heads, outputs + model->label_count, model->head_count);
        wl_matcher_step(&engine->matcher, model, arena, scores + i * model->phrase_count);
    }
}

void batch_decide(const wl_engine *engine, const int32_t *scores, size_t steps, wl_event *events)
{
    wl_decision decision = {0};
    for (size_t i = 0; i < steps; i++, scores += engine->model->phrase_count) {
        events[i] = wl_decision_step(&decision, engine->model, engine->position, scores);
    }
}

size_t batch_feed(wl_engine *engine, const int16_t *samples, const float *power, size_t frames,
                  int32_t *scores, wl_event *events)
{
    const size_t phrases = engine->model->phrase_count;
    size_t steps = 0;
    for (size_t i = 0; i < frames; i++) {
        const wl_event event = power ? wl_engine_feed_power(engine, power + i * WL_BANDS)
                                     : wl_engine_feed(engine, samples + i * WL_HOP_SAMPLES);
        if (engine->frames == 0) {
            memcpy(scores + steps * phrases, engine->scores, phrases * sizeof *scores);
            events[steps++] = event;
        }
    }
    return steps;
}
