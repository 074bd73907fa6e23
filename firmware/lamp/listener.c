#include "listener.h"

#include <string.h>

#include "board.h"
#include "controls.h"
#include "light.h"
#include "phrase_tables.h"
#include "report.h"
#include "taught_names.h"

static const char *const MODEL_FAULTS[] = {
    [WL_MODEL_OK] = NULL,
    [WL_MODEL_FOREIGN] = "foreign",
    [WL_MODEL_DAMAGED] = "damaged",
    [WL_MODEL_INVALID] = "invalid",
};

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static void expect_audio(wl_lamp *lamp)
{
    lamp->audio_due = (wl_timer){lamp->now_ms, WL_STALL_MS};
}

/* The phrases' tables go first in the memory, after a copy of the model's header. */
static const char *start_engine(wl_lamp *lamp, const wl_settings *settings, wl_selection selection)
{
    const wl_model *model = wl_config_model(lamp->config);
    const size_t room = lamp->config->engine_bytes;
    if (settings == &wl_fallback_settings) {
        return lamp->settings_source;
    }
    const wl_model *phrases = (const wl_model *)lamp->memory;
    const int status = wl_phrase_tables_compile(lamp, settings, selection);
    if (status != WL_PHRASES_OK) {
        return status == WL_PHRASES_INVALID ? "invalid" : "too_large";
    }
    if (!wl_engine_init_apart(&lamp->engine, model, phrases, lamp->memory + phrases->size_bytes,
                              room - phrases->size_bytes)) {
        return "too_large";
    }
    wl_engine_select(&lamp->engine, selection.position);
    return NULL;
}

/* A lesson ends with the history that it reads. */
static void stop_engine(wl_lamp *lamp)
{
    lamp->is_listening = lamp->is_taught = lamp->controls.is_teaching = false;
    lamp->unlisted_phrases = lamp->step_cycles = 0;
}

const char *wl_listener_try(wl_lamp *lamp, const wl_settings *settings)
{
    stop_engine(lamp);
    return lamp->model_fault ? "model_fault" : start_engine(lamp, settings, (wl_selection){0});
}

/* A name that is still being saved stays where it is, and is loaded when that is done. */
void wl_listener_recall_name(wl_lamp *lamp)
{
    wl_stored_name stored;
    if (!lamp->storage.names.has_lesson && wl_taught_names_find(lamp, lamp->position, &stored)) {
        memcpy(&lamp->taught.template, stored.template, wl_template_bytes(stored.template));
    }
}

void wl_listener_load(wl_lamp *lamp)
{
    stop_engine(lamp);
    wl_board_set_microphone_gain(lamp->settings->microphone_gain_db);
    if (lamp->model_fault) {
        return;
    }
    wl_stored_name name;
    if (wl_taught_names_find(lamp, lamp->position, &name)) {
        const wl_selection renamed = {lamp->position, WL_TAUGHT_NAME, name.sounds,
                                      lamp->calibration->taught_offset};
        lamp->is_taught = !start_engine(lamp, lamp->settings, renamed);
        wl_listener_recall_name(lamp);
        wl_matcher_reset(&lamp->matcher);
    }
    const wl_selection typed = {.position = lamp->position};
    lamp->phrases_fault = lamp->is_taught ? NULL : start_engine(lamp, lamp->settings, typed);
    lamp->is_listening = !lamp->phrases_fault;
}

void wl_listener_init(wl_lamp *lamp)
{
    const wl_config *config = lamp->config;
    lamp->model_fault =
        lamp->reset.is_lasting
            ? "crashing"
            : MODEL_FAULTS[wl_model_check(wl_config_model(config), config->model_bytes)];
    wl_listener_load(lamp);
    lamp->microphone = wl_lamp_is_muted(lamp) ? WL_MICROPHONE_MUTED : WL_MICROPHONE_OK;
}

static void set_microphone(wl_lamp *lamp, wl_microphone state)
{
    if (state != lamp->microphone) {
        lamp->microphone = state;
        wl_report_microphone(lamp);
    }
}

static void measure(wl_lamp *lamp, const wl_hop *hop)
{
    const wl_meter measured = wl_meter_of(hop);
    wl_meter_extend(&lamp->health.meter, &measured);
    wl_meter_extend(&lamp->step_meter, &measured);
    const bool is_live = measured.energy > 0;
    lamp->silent_hops = is_live ? 0 : smaller(lamp->silent_hops + 1, WL_SILENT_HOPS);
    lamp->live_hops = is_live ? smaller(lamp->live_hops + 1, WL_SILENT_HOPS) : 0;
    set_microphone(lamp,
                   lamp->silent_hops < WL_SILENT_HOPS ? WL_MICROPHONE_OK : WL_MICROPHONE_SILENT);
    lamp->dropped_samples += hop->lost;
    lamp->sample += hop->lost + WL_HOP_SAMPLES;
}

/* After its last phoneme, a name's template may go on for so long. That matters if it comes last.
 */
enum { NAME_TAIL_STEPS = 1 };

_Static_assert((int)WL_MATCHER_LAG_STEPS + NAME_TAIL_STEPS <= WL_PAUSE_STEPS,
               "an event's steps have been matched");

/* Matching waits while the verifier has work, unless a lesson is changing the template. */
static void match(wl_lamp *lamp)
{
    const wl_engine *engine = &lamp->engine;
    const bool has_verified = engine->candidate.phrase != WL_NO_PHRASE || engine->verifier.is_busy;
    wl_matcher_step(&lamp->matcher, &lamp->taught.template, &engine->history,
                    has_verified && !lamp->controls.is_teaching);
}

/* The search finds a taught name by its phonemes, and its template then has the last word. */
static wl_event confirmed(const wl_lamp *lamp, wl_event event)
{
    const wl_engine *engine = &lamp->engine;
    const int32_t threshold = wl_model_phrases(engine->model)[event.phrase].threshold;
    const uint32_t now = engine->history.now;
    const uint32_t distance =
        wl_matcher_distance(&lamp->matcher, &engine->history, now - engine->candidate.start_age,
                            now - engine->candidate.end_age + NAME_TAIL_STEPS);
    event.score = wl_smaller(event.score, wl_taught_score(distance));
    if (event.score < threshold) {
        const bool is_near = event.score >= threshold - WL_NEAR_MISS_RANGE;
        event.kind = is_near && event.kind != WL_EVENT_NAME ? WL_EVENT_NEAR_MISS : WL_EVENT_NONE;
    }
    return event;
}

static void act_on(wl_lamp *lamp, wl_event event)
{
    if (event.kind == WL_EVENT_NAME) {
        wl_controls_show_waiting(lamp);
    } else if (event.kind != WL_EVENT_NONE) {
        wl_report_event(lamp, event);
    }
    if (event.kind == WL_EVENT_DETECTION) {
        wl_controls_show_heard(lamp);
        wl_light_obey(lamp, wl_model_phrases(lamp->engine.model)[event.phrase].action);
    }
}

/* A step is WL_STEP_FRAMES hops: the front end for each, then the network. */
void wl_listener_end_step(wl_lamp *lamp, wl_event event)
{
    const uint32_t before = wl_board_cycles();
    if (lamp->is_taught) {
        match(lamp);
        event = event.kind == WL_EVENT_NONE ? event : confirmed(lamp, event);
    }
    lamp->step_cycles += wl_board_cycles() - before;
    lamp->now_ms = wl_board_now_ms();
    if (lamp->tracing && !wl_lamp_is_behind(lamp)) {
        wl_report_trace(lamp);
    }
    lamp->steps++;
    lamp->engine_cycles += lamp->step_cycles;
    lamp->health.busy_cycles += lamp->step_cycles;
    lamp->health.worst_step_cycles = larger(lamp->health.worst_step_cycles, lamp->step_cycles);
    lamp->worst_step_cycles = larger(lamp->worst_step_cycles, lamp->step_cycles);
    lamp->step_cycles = 0;
    lamp->step_meter = (wl_meter){0};
    expect_audio(lamp);
    if (lamp->controls.is_teaching) {
        wl_controls_teach(lamp);
    } else {
        act_on(lamp, event);
    }
}

static void listen(wl_lamp *lamp, const wl_hop *hop)
{
    const uint32_t before = wl_board_cycles();
    const wl_event event = wl_engine_feed(&lamp->engine, hop->samples);
    lamp->step_cycles += wl_board_cycles() - before;
    if (lamp->engine.frames == 0) {
        wl_listener_end_step(lamp, event);
    }
}

/* Sounds from both sides of a gap could join into a command or a take that nobody said. */
static void forget_before_gap(wl_lamp *lamp)
{
    if (lamp->is_listening) {
        wl_engine_restart_decoding(&lamp->engine);
        wl_matcher_reset(&lamp->matcher);
    }
    if (lamp->controls.is_teaching) {
        lamp->controls.is_teaching = false;
        wl_listener_recall_name(lamp);
    }
}

static void note_overload(wl_lamp *lamp)
{
    lamp->overload = (wl_timer){lamp->now_ms, WL_OVERLOAD_MS};
    if (!lamp->is_overloaded) {
        lamp->is_overloaded = true;
        wl_report_overload(lamp);
    }
}

static void take(wl_lamp *lamp, const wl_hop *hop)
{
    measure(lamp, hop);
    if (hop->lost > 0) {
        forget_before_gap(lamp);
        note_overload(lamp);
    }
    if (WL_RECORDING) {
        wl_report_audio(lamp, hop->samples);
    } else if (lamp->is_listening) {
        listen(lamp, hop);
    }
}

static void start_microphone(wl_lamp *lamp)
{
    wl_board_start_microphone();
    lamp->is_microphone_started = true;
    lamp->settle_hops = WL_SETTLE_HOPS;
    lamp->live_hops = 0;
    expect_audio(lamp);
}

/* Nothing that was heard before a mute is acted on after it. */
static void stop_microphone(wl_lamp *lamp)
{
    wl_board_stop_microphone();
    lamp->is_microphone_started = false;
    lamp->live_hops = lamp->silent_hops = 0;
    while (wl_audio_queue_peek(&lamp->audio)) {
        wl_audio_queue_pop(&lamp->audio);
    }
    wl_listener_load(lamp);
}

void wl_listener_poll(wl_lamp *lamp)
{
    const wl_hop *hop = wl_audio_queue_peek(&lamp->audio);
    if (wl_lamp_is_muted(lamp) || lamp->reset.is_lasting) {
        if (lamp->is_microphone_started) {
            stop_microphone(lamp);
        }
        set_microphone(lamp, wl_lamp_is_muted(lamp) ? WL_MICROPHONE_MUTED : WL_MICROPHONE_OK);
    } else if (!lamp->is_microphone_started) {
        start_microphone(lamp);
        set_microphone(lamp, WL_MICROPHONE_OK);
    } else if (hop) {
        if (lamp->settle_hops > 0) {
            lamp->settle_hops--;
        } else {
            take(lamp, hop);
        }
        wl_audio_queue_pop(&lamp->audio);
        expect_audio(lamp);
    } else if (!wl_timer_running(&lamp->audio_due, lamp->now_ms)) {
        set_microphone(lamp, WL_MICROPHONE_STALLED);
        forget_before_gap(lamp);
        wl_board_stop_microphone();
        start_microphone(lamp);
    }
}
