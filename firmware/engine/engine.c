#include "engine.h"

#include <string.h>

#include "kernels.h"

size_t wl_engine_memory_bytes(const wl_model *model)
{
    const size_t bytes = model->arena_bytes + wl_paths_bytes(model) + wl_history_bytes(model);
    return (bytes + 3) / 4 * 4; /* so that a copy of the model after it is aligned */
}

int32_t wl_engine_score(const wl_engine *engine, uint32_t phrase)
{
    const wl_candidate *candidate = &engine->candidate;
    const bool is_own = phrase != WL_NO_PHRASE && candidate->sentence.phrase == phrase;
    const bool is_whole = !candidate->is_name_alone && !candidate->sentence.is_unlisted;
    return is_own && is_whole ? candidate->score : WL_SCORE_MIN;
}

bool wl_engine_is_deciding(const wl_engine *engine)
{
    return engine->search.sentence.may_go_on || engine->verifier.is_busy ||
           (engine->matcher && wl_matcher_is_deciding(engine->matcher));
}

void wl_engine_restart_decoding(wl_engine *engine)
{
    const wl_model *model = engine->model;
    uint8_t *memory = (uint8_t *)engine->network.arena + model->arena_bytes;
    const wl_model *whole = engine->network.model;
    wl_search_reset(&engine->search, model, engine->position, wl_model_at(whole, whole->accents_at),
                    memory);
    wl_history_reset(&engine->history, model, memory + wl_paths_bytes(model));
    engine->verifier.is_busy = false;
    engine->decision = (wl_decision){0};
    engine->candidate = (wl_candidate){.sentence.phrase = WL_NO_PHRASE};
    if (engine->matcher) {
        wl_matcher_reset(engine->matcher);
    }
    if (engine->learner) {
        wl_learner_reset(engine->learner);
    }
}

void wl_engine_attach(wl_engine *engine, wl_matcher *matcher, wl_learner *learner)
{
    engine->matcher = matcher;
    engine->learner = learner;
    if (matcher) {
        wl_matcher_start(matcher, engine->model, engine->position);
    }
    wl_engine_restart_decoding(engine);
}

bool wl_engine_init(wl_engine *engine, const wl_model *model, void *memory, size_t memory_bytes)
{
    return wl_engine_init_apart(engine, model, model, memory, memory_bytes);
}

bool wl_engine_init_apart(wl_engine *engine, const wl_model *model, const wl_model *phrases,
                          void *memory, size_t memory_bytes)
{
    const size_t needed = wl_engine_memory_bytes(phrases);
    if (memory_bytes < needed) {
        return false;
    }
    memset(engine, 0, sizeof *engine);
    engine->model = phrases;
    int8_t *arena = memory;
    wl_network_init(&engine->network, model, arena, arena + needed, memory_bytes - needed);
    wl_engine_restart_decoding(engine);
    return true;
}

void wl_engine_select(wl_engine *engine, uint32_t position)
{
    if (position != engine->position) {
        engine->position = position;
        if (engine->model) {
            wl_engine_attach(engine, engine->matcher, engine->learner);
        }
    }
}

static const wl_frontend_tables *frontend_tables(const wl_engine *engine)
{
    return wl_network_part(&engine->network, offsetof(wl_model, frontend),
                           sizeof(wl_frontend_tables));
}

wl_event wl_engine_feed(wl_engine *engine, const int16_t *hop)
{
#ifdef WL_SPECTRA
    _Static_assert(WL_SPECTRA == WL_STEP_FRAMES, "a step's hops wait for its last");
    wl_spectra_put(&engine->spectra, engine->frames, hop);
    engine->frames = (engine->frames + 1) % WL_STEP_FRAMES;
    if (engine->frames != 0) {
        return (wl_event){0};
    }
    float power[WL_STEP_FRAMES][WL_BANDS];
    wl_spectra_step(&engine->spectra, frontend_tables(engine), power);
    wl_engine_feed_power(engine, power[0]);
    wl_engine_feed_power(engine, power[1]);
    return wl_engine_feed_power(engine, power[2]);
#else
    float power[WL_BANDS];
    wl_spectrum_step(&engine->spectrum, frontend_tables(engine), hop, power);
    return wl_engine_feed_power(engine, power);
#endif
}

wl_event wl_engine_feed_power(wl_engine *engine, const float *power)
{
    enum { KEPT = WL_INPUT_SIZE - WL_BANDS };
    int8_t *arena = engine->network.arena;
    wl_copy_down(arena, arena + WL_BANDS, KEPT);
    wl_cepstrum_step(&engine->cepstrum, frontend_tables(engine), power, arena + KEPT);
    engine->frames = (engine->frames + 1) % WL_STEP_FRAMES;
    if (engine->frames != 0) {
        return (wl_event){0};
    }
    wl_network_step(&engine->network);
    return wl_engine_decode(engine);
}

wl_event wl_engine_decode(wl_engine *engine)
{
    const wl_model *model = engine->model;
    wl_history_push(&engine->history, engine->network.arena);
    wl_search_step(&engine->search, &engine->history);
    wl_verifier_step(&engine->verifier, &engine->search, &engine->history, &engine->network,
                     &engine->candidate);
    if (!engine->matcher) {
        return wl_decision_step(&engine->decision, model, &engine->candidate);
    }
    const int32_t work = wl_matcher_step(engine->matcher, &engine->verifier, &engine->search,
                                         &engine->history, &engine->network, &engine->candidate);
    const wl_event event = wl_decision_step(&engine->decision, model, &engine->candidate);
    if (engine->learner) {
        wl_learner_step(engine->learner, engine->matcher, event, &engine->candidate);
        wl_learner_work(engine->learner, engine->matcher, &engine->history, &engine->network, work);
    }
    return event;
}
