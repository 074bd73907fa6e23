#include "listener.h"

#include <string.h>

#include "phrase_tables.h"

static const char *const MODEL_FAULTS[] = {
    [WL_MODEL_OK] = NULL,
    [WL_MODEL_FOREIGN] = "foreign",
    [WL_MODEL_DAMAGED] = "damaged",
    [WL_MODEL_INVALID] = "invalid",
};

void wl_listener_init(wl_listener *listener, const wl_storage *storage, void *memory,
                      bool keeps_crashing)
{
    const wl_config *config = storage->settings.config;
    memset(listener, 0, sizeof *listener);
    listener->settings = &storage->settings;
    listener->taught = &storage->taught;
    listener->learnt = &storage->learnt;
    listener->memory = memory;
    listener->model_fault =
        keeps_crashing ? "crashing"
                       : MODEL_FAULTS[wl_model_check(wl_config_model(config), config->model_bytes)];
}

static const wl_template *taught_name(wl_listener *listener)
{
    wl_taught_phrase name;
    if (!listener->is_taught ||
        !wl_taught_phrases_find(listener->taught, listener->position, &name)) {
        return NULL;
    }
    if (name.header.kind != WL_TAUGHT_OLD_NAME) {
        return name.template;
    }
    wl_old_template_convert(name.template, &listener->engine.network, &listener->old_name);
    return &listener->old_name;
}

/* Gives the engine every template afresh, which starts its stream again. */
static void attach_templates(wl_listener *listener)
{
    const wl_template **templates = listener->matcher.templates;
    const bool learns = listener->settings->learns;
    templates[0] = taught_name(listener);
    wl_taught_phrases_list_commands(listener->taught, templates + 1);
    memcpy(templates + WL_TAUGHT_SLOTS, listener->learnt->templates,
           sizeof listener->learnt->templates);
    listener->taught_record = listener->taught->store.latest;
    wl_engine_attach(&listener->engine, &listener->matcher, learns ? &listener->learner : NULL);
}

/* A record moves after an enrolment, or when a name is erased from it. */
void wl_listener_follow_storage(wl_listener *listener)
{
    if (!listener->is_listening) {
        return;
    }
    if (listener->taught_record != listener->taught->store.latest) {
        wl_listener_end_enrolment(listener);
        attach_templates(listener);
    }
    const wl_template *const *learnt = listener->learnt->templates;
    for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
        if (listener->matcher.templates[WL_TAUGHT_SLOTS + slot] != learnt[slot]) {
            wl_matcher_set(&listener->matcher, WL_TAUGHT_SLOTS + slot, learnt[slot]);
        }
    }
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
    attach_templates(listener);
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
    if (selection.name) { /* its pronunciations are many and loose, so each path takes more time */
        wl_model *tables = (wl_model *)listener->memory;
        tables->most_paths -= tables->most_paths / 5;
    }
    listener->is_taught = selection.name != NULL;
    listener->position = selection.position;
    return status == WL_PHRASES_OK && start_engine(listener) ? NULL : "too_large";
}

/* An enrolment ends with the history that it reads. */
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

void wl_listener_load(wl_listener *listener, uint32_t position)
{
    const wl_settings *settings = listener->settings->in_force;
    stop_engine(listener);
    listener->position = position;
    if (listener->model_fault) {
        return;
    }
    wl_taught_phrase name;
    if (wl_taught_phrases_find(listener->taught, position, &name)) {
        const wl_selection renamed = {position, WL_TAUGHT_NAME_TEXT, name.sounds,
                                      listener->settings->calibration->taught_offset};
        listener->is_taught = !compile_and_start(listener, settings, renamed);
    }
    const wl_selection typed = {.position = position};
    listener->phrases_fault =
        listener->is_taught ? NULL : compile_and_start(listener, settings, typed);
    listener->is_listening = !listener->phrases_fault;
}

void wl_listener_restart(wl_listener *listener)
{
    wl_listener_end_enrolment(listener);
    if (listener->is_listening) {
        start_engine(listener);
    }
}

void wl_listener_skip_gap(wl_listener *listener)
{
    wl_listener_end_enrolment(listener);
    if (listener->is_listening) {
        wl_engine_restart_decoding(&listener->engine);
    }
}

bool wl_listener_feed(wl_listener *listener, const int16_t *hop, wl_event *event)
{
    *event = wl_engine_feed(&listener->engine, hop);
    return listener->engine.frames == 0;
}

void wl_listener_note_switching(wl_listener *listener, uint32_t action)
{
    const wl_take *take = listener->is_listening ? wl_learner_waiting(&listener->learner) : NULL;
    if (take) {
        wl_learner_judge(&listener->learner,
                         wl_model_phrases(listener->engine.model)[take->phrase].action == action);
    }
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

static int lowered(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool has_key(const wl_phrase *phrase, const char *key)
{
    size_t at = 0;
    while (key[at] != '\0' && lowered(key[at]) == lowered(phrase->command[at])) {
        at++;
    }
    return key[at] == '\0' && phrase->command[at] == '\0';
}

const wl_phrase *wl_listener_find_command(const wl_listener *listener, const char *key)
{
    for (uint32_t i = 0; i < wl_listener_phrase_count(listener); i++) {
        const wl_phrase *phrase = &wl_model_phrases(listener->engine.model)[i];
        if (phrase->position == listener->position && has_key(phrase, key)) {
            return phrase;
        }
    }
    return NULL;
}

void wl_listener_begin_enrolment(wl_listener *listener, const wl_phrase *command)
{
    listener->is_teaching = listener->is_listening && !listener->taught->has_enrolment;
    if (listener->is_teaching) {
        wl_enrolment_begin(&listener->enrolment, command ? WL_PART_WORDING : WL_PART_NAME,
                           command ? wl_taught_key(command->command) : 0, listener->learner.parts,
                           &listener->learner.warp);
    }
}

/* The lamp obeys nothing during an enrolment, so it learns nothing either. */
wl_enrolment_result wl_listener_teach(wl_listener *listener)
{
    wl_engine *engine = &listener->engine;
    wl_learner_reset(&listener->learner);
    return wl_enrolment_step(&listener->enrolment, &engine->network, &engine->history,
                             listener->settings->in_force->vowels);
}

void wl_listener_end_enrolment(wl_listener *listener)
{
    listener->is_teaching = false;
}
