#include "listener.h"

#include <string.h>

#include "phrase_tables.h"

/* A name's template may go on so long after its last phoneme, which matters if it comes last. */
enum { NAME_TAIL_STEPS = 1 };

_Static_assert((int)WL_MATCHER_LAG_STEPS + NAME_TAIL_STEPS <= WL_PAUSE_STEPS,
               "an event's steps have been matched");

static const char *const MODEL_FAULTS[] = {
    [WL_MODEL_OK] = NULL,
    [WL_MODEL_FOREIGN] = "foreign",
    [WL_MODEL_DAMAGED] = "damaged",
    [WL_MODEL_INVALID] = "invalid",
};

void wl_listener_init(wl_listener *listener, const wl_owner_settings *settings,
                      const wl_taught_names *names, void *memory, bool keeps_crashing)
{
    const wl_config *config = settings->config;
    memset(listener, 0, sizeof *listener);
    listener->settings = settings;
    listener->names = names;
    listener->memory = memory;
    listener->model_fault =
        keeps_crashing ? "crashing"
                       : MODEL_FAULTS[wl_model_check(wl_config_model(config), config->model_bytes)];
}

/* The phrases' tables lie at the start of the memory. Returns false if too little is left. */
static bool start_engine(wl_listener *listener)
{
    const wl_config *config = listener->settings->config;
    const wl_model *tables = (const wl_model *)listener->memory;
    if (!wl_engine_init_apart(&listener->engine, wl_config_model(config), tables,
                              listener->memory + tables->size_bytes,
                              config->engine_bytes - tables->size_bytes)) {
        return false;
    }
    wl_engine_select(&listener->engine, listener->position);
    wl_matcher_reset(&listener->matcher);
    return true;
}

/* Returns NULL, or a word for the fault. */
static const char *compile_and_start(wl_listener *listener, const wl_settings *settings,
                                     wl_selection selection)
{
    if (settings == &wl_fallback_settings) {
        return listener->settings->source;
    }
    const int status =
        wl_phrase_tables_compile(listener->memory, listener->settings, settings, selection);
    if (status == WL_PHRASES_INVALID) {
        return "invalid";
    }
    if (selection.name) { /* matching a taught name's template takes the time of these paths */
        wl_model *tables = (wl_model *)listener->memory;
        tables->most_paths -= tables->most_paths * 2 / 5;
    }
    listener->position = selection.position;
    return status == WL_PHRASES_OK && start_engine(listener) ? NULL : "too_large";
}

/* A lesson ends with the history that it reads. */
static void stop_engine(wl_listener *listener)
{
    listener->is_listening = listener->is_taught = listener->is_teaching = false;
}

const char *wl_listener_try(wl_listener *listener, const wl_settings *settings)
{
    stop_engine(listener);
    return listener->model_fault ? "model_fault"
                                 : compile_and_start(listener, settings, (wl_selection){0});
}

/* A name that is still being saved stays where it is, and is loaded when that is done. */
static void recall_name(wl_listener *listener)
{
    wl_stored_name stored;
    if (!listener->names->has_lesson &&
        wl_taught_names_find(listener->names, listener->position, &stored)) {
        memcpy(&listener->taught.template, stored.template, wl_template_bytes(stored.template));
    }
}

void wl_listener_load(wl_listener *listener, uint32_t position)
{
    const wl_settings *settings = listener->settings->in_force;
    stop_engine(listener);
    listener->position = position;
    if (listener->model_fault) {
        return;
    }
    wl_stored_name name;
    if (wl_taught_names_find(listener->names, position, &name)) {
        const wl_selection renamed = {position, WL_TAUGHT_NAME, name.sounds,
                                      listener->settings->calibration->taught_offset};
        listener->is_taught = !compile_and_start(listener, settings, renamed);
        recall_name(listener);
    }
    const wl_selection typed = {.position = position};
    listener->phrases_fault =
        listener->is_taught ? NULL : compile_and_start(listener, settings, typed);
    listener->is_listening = !listener->phrases_fault;
}

void wl_listener_restart(wl_listener *listener)
{
    wl_listener_end_lesson(listener);
    if (listener->is_listening) {
        start_engine(listener);
    }
}

void wl_listener_skip_gap(wl_listener *listener)
{
    wl_listener_end_lesson(listener);
    if (listener->is_listening) {
        wl_engine_restart_decoding(&listener->engine);
        wl_matcher_reset(&listener->matcher);
    }
}

/* Matching waits while the verifier has work, unless a lesson is changing the template. */
static void match(wl_listener *listener)
{
    const wl_engine *engine = &listener->engine;
    const bool has_verified =
        engine->candidate.sentence.phrase != WL_NO_PHRASE || engine->verifier.is_busy;
    wl_matcher_step(&listener->matcher, &listener->taught.template, &engine->history,
                    has_verified && !listener->is_teaching);
}

/* The search finds a taught name by its phonemes, and its template then has the last word. */
static wl_event limited_by_template(wl_listener *listener, wl_event event)
{
    wl_engine *engine = &listener->engine;
    const int32_t threshold = wl_model_phrases(engine->model)[event.phrase].threshold;
    const uint32_t now = engine->history.now;
    const uint32_t distance =
        wl_matcher_distance(&listener->matcher, &engine->history, now - engine->candidate.start_age,
                            now - engine->candidate.end_age + NAME_TAIL_STEPS);
    if (wl_taught_score(distance) < event.score) {
        event.score = wl_taught_score(distance);
        engine->candidate.doubt = WL_DOUBT_NAME;
    }
    if (event.score < threshold) {
        const bool is_near = event.score >= threshold - WL_NEAR_MISS_RANGE;
        const bool is_command =
            event.kind == WL_EVENT_DETECTION || event.kind == WL_EVENT_NEAR_MISS;
        event.kind = is_near && is_command ? WL_EVENT_NEAR_MISS : WL_EVENT_NONE;
    }
    return event;
}

/* An event that follows from an earlier one stands only if the template let that one pass. */
wl_event wl_listener_confirm(wl_listener *listener, wl_event event)
{
    const wl_sentence *sentence = &listener->engine.candidate.sentence;
    if (!listener->is_taught) {
        return event;
    }
    match(listener);
    if (event.kind == WL_EVENT_NONE || sentence->phrase == WL_NO_PHRASE) {
        return listener->has_passed_name ? event : (wl_event){0};
    }
    wl_event judged = sentence->is_group ? event : limited_by_template(listener, event);
    const bool has_passed = judged.kind == event.kind;
    judged.is_correction = event.is_correction && has_passed && listener->has_passed_command;
    if (event.kind == WL_EVENT_NAME) {
        listener->has_passed_name = has_passed;
    } else if (event.kind == WL_EVENT_DETECTION) {
        listener->has_passed_command = has_passed;
    }
    return judged;
}

bool wl_listener_feed(wl_listener *listener, const int16_t *hop, wl_event *event)
{
    const wl_event heard = wl_engine_feed(&listener->engine, hop);
    if (listener->engine.frames != 0) {
        return false;
    }
    *event = wl_listener_confirm(listener, heard);
    return true;
}

bool wl_listener_find_number(const wl_listener *listener, const char *name, int32_t *number)
{
    const wl_sentence *sentence = &listener->engine.candidate.sentence;
    for (size_t i = 0; i < sentence->slot_count; i++) {
        const wl_slot_value *slot = &sentence->slots[i];
        if (slot->text_at == 0 &&
            strcmp(wl_model_text(listener->engine.model, slot->name_at), name) == 0) {
            *number = slot->number;
            return true;
        }
    }
    return false;
}

wl_model *wl_listener_tables(wl_listener *listener)
{
    return listener->is_listening ? (wl_model *)listener->memory : NULL;
}

uint32_t wl_listener_phrase_count(const wl_listener *listener)
{
    return listener->is_listening ? listener->engine.model->phrase_count : 0;
}

void wl_listener_begin_lesson(wl_listener *listener)
{
    listener->lesson = (wl_lesson){0};
    listener->is_teaching = listener->is_listening && !listener->names->has_lesson;
}

wl_lesson_result wl_listener_teach(wl_listener *listener)
{
    listener->taught.position = listener->position;
    return wl_lesson_step(&listener->lesson, &listener->taught, &listener->engine.history,
                          listener->settings->in_force->vowels);
}

void wl_listener_end_lesson(wl_listener *listener)
{
    if (listener->is_teaching) {
        listener->is_teaching = false;
        recall_name(listener);
    }
}
