/* Joins the parts: it takes the events that each returns, and calls the others. */
#include "lamp.h"

#include <string.h>

#include "board.h"
#include "report.h"

enum {
    CONSOLE_WAIT_MS = 100, /* at most, so that a lamp that stays behind can be reconfigured */
    /* A lamp that keeps up holds the hop in hand, and at most the next step's. */
    TIMELY_HOPS = 1 + WL_STEP_FRAMES,
};

static const char *const ENROLMENT_REFUSALS[] = {
    [WL_ENROLMENT_TOO_SHORT] = "too_short",
    [WL_ENROLMENT_TOO_LONG] = "too_long",
    [WL_ENROLMENT_DIFFERENT] = "different",
};

/* What the button teaches, by its number of short presses. */
static const char *const ENROLMENTS[] = {"name", "on", "off", "brighter", "dimmer"};

/* While this holds, the lamp puts off or leaves out all that hearing and switching do not need. */
static bool is_behind(const wl_lamp *lamp)
{
    return wl_audio_queue_count(&lamp->audio) > TIMELY_HOPS;
}

/* Drops what was under way in an engine that has stopped or started again. */
static void abandon_step(wl_lamp *lamp)
{
    lamp->unlisted_phrases = lamp->health.step_cycles = 0;
}

/* Compiling a large grammar takes longer than the audio queue lasts. */
static void end_compiling(wl_lamp *lamp)
{
    abandon_step(lamp);
    if (lamp->microphone.is_started) {
        wl_microphone_excuse_gap(&lamp->microphone);
    }
}

static void save_notes(wl_lamp *lamp)
{
    wl_saved_state_note(&lamp->storage.state, lamp->sensitivity, &lamp->usage.counts);
}

static void forget(wl_lamp *lamp)
{
    wl_learnt_templates_clear(&lamp->storage.learnt);
    wl_learner_reset(&lamp->listener.learner);
    lamp->listener.learner.has_change = false;
    wl_listener_follow_storage(&lamp->listener);
}

static void load_listener(wl_lamp *lamp)
{
    wl_board_set_microphone_gain(wl_lamp_settings(lamp)->microphone_gain_db);
    wl_listener_load(&lamp->listener, lamp->switches.position);
    end_compiling(lamp);
    if (!lamp->storage.settings.learns) {
        forget(lamp);
    }
    wl_model *tables = wl_listener_tables(&lamp->listener);
    if (tables && wl_sensitivity_apply(&lamp->sensitivity, tables, wl_lamp_settings(lamp))) {
        save_notes(lamp);
    }
}

static void resume(wl_lamp *lamp)
{
    const wl_settings *settings = wl_lamp_settings(lamp);
    const bool restored = lamp->reset.has_state;
    wl_state state = restored ? lamp->reset.state : wl_saved_state_read(&lamp->storage.state);
    if (!restored && settings->power_on != WL_POWER_ON_LAST) {
        const bool on = settings->power_on == WL_POWER_ON_ON;
        state = (wl_state)((state & ~WL_STATE_LIT) | (on ? WL_STATE_ON : 0));
    }
    lamp->muted = (state & WL_STATE_MUTED) != 0;
    lamp->light.can_dim = lamp->config->wiring.pwm_hz != 0;
    wl_light_start(&lamp->light, settings, state, restored ? "restored" : "power_on", lamp->now_ms);
}

static wl_state state_of(const wl_lamp *lamp)
{
    return (wl_state)(wl_light_state(&lamp->light) | (lamp->muted ? WL_STATE_MUTED : 0U));
}

void wl_lamp_init(wl_lamp *lamp, const wl_config *config, void *memory, wl_reset reset)
{
    memset(lamp, 0, sizeof *lamp);
    lamp->config = config;
    lamp->reset = reset;
    lamp->now_ms = wl_board_now_ms();
    wl_storage_init(&lamp->storage, config);
    resume(lamp);
    wl_board_remember(state_of(lamp));
    lamp->sensitivity = lamp->storage.state.notes.sensitivity;
    lamp->usage.counts = lamp->storage.state.notes.counts;
    wl_usage_count_start(&lamp->usage, reset.is_crash);

    lamp->flash_crc = wl_board_flash_crc();
    wl_log_init(&lamp->log);
    lamp->log.ports[WL_PORT_UART].open = true;
    for (size_t port = 0; port < WL_PORTS; port++) {
        wl_console_init(&lamp->consoles[port]);
    }
    const wl_contacts contacts = wl_board_contacts();
    wl_button_init(&lamp->button, contacts.button_pressed, reset.is_crash, lamp->now_ms);
    wl_switches_init(&lamp->switches, contacts, wl_lamp_settings(lamp)->name_count);
    wl_microphone_watch(&lamp->microphone, &lamp->audio, wl_lamp_is_muted(lamp));
    wl_listener_init(&lamp->listener, &lamp->storage, memory, reset.is_lasting);
    load_listener(lamp);
    lamp->health.beat.since_ms = lamp->now_ms = wl_board_now_ms();
    wl_report_state(lamp, "boot");
    if (lamp->light.on) {
        wl_report_light(lamp);
    }
}

/* `refusal` is NULL if the enrolment was learned. */
static void show_verdict(wl_lamp *lamp, const char *refusal)
{
    wl_indicator_signal(&lamp->indicator, refusal ? WL_SIGNAL_REFUSED : WL_SIGNAL_DONE,
                        lamp->now_ms);
    wl_report_teaching(lamp, refusal ? "refused" : "learned", refusal);
}

static void refuse_enrolment(wl_lamp *lamp, const char *refusal)
{
    wl_listener_end_enrolment(&lamp->listener);
    lamp->enrolment_refusal = refusal;
    if (wl_button_refuse_enrolment(&lamp->button, lamp->now_ms)) {
        show_verdict(lamp, refusal);
    }
}

static void on_storage(wl_lamp *lamp, wl_storage_event event)
{
    switch (event.kind) {
    case WL_STORAGE_NOTHING:
        break;
    case WL_STORAGE_ANSWER:
        wl_report_settings(lamp, event.answer, event.refusal);
        break;
    case WL_STORAGE_BLOCK_RECEIVED:
        wl_storage_judge_block(&lamp->storage, wl_listener_try(&lamp->listener, event.block));
        end_compiling(lamp);
        break;
    case WL_STORAGE_SETTINGS_CHOSEN:
        if (!event.refusal && lamp->sensitivity.is_set) {
            lamp->sensitivity.is_set = false;
            save_notes(lamp);
        }
        wl_switches_find_position(&lamp->switches, wl_lamp_settings(lamp)->name_count);
        load_listener(lamp);
        break;
    case WL_STORAGE_TEMPLATE_SAVED:
        lamp->listener.learner.has_change = false;
        wl_report_learning(lamp, event.refusal ? "refused" : "saved", event.refusal);
        break;
    case WL_STORAGE_ENROLMENT_SAVED:
        load_listener(lamp);
        show_verdict(lamp, event.refusal);
        break;
    }
}

static void clear_counts(wl_lamp *lamp)
{
    wl_usage_clear(&lamp->usage);
    save_notes(lamp);
}

static void set_sensitivity(wl_lamp *lamp, uint32_t hundredths)
{
    wl_model *tables = wl_listener_tables(&lamp->listener);
    if (tables && wl_sensitivity_set(&lamp->sensitivity, tables, hundredths)) {
        save_notes(lamp);
    }
    wl_report_sensitivity(lamp);
}

/* Goes back to the maker's settings, with nothing taught or learnt, no mute and no counts. */
static void restore(wl_lamp *lamp)
{
    lamp->muted = false;
    const wl_storage_event event = wl_storage_restore(&lamp->storage);
    lamp->listener.learner.has_change &= event.kind != WL_STORAGE_SETTINGS_CHOSEN;
    on_storage(lamp, event);
    clear_counts(lamp);
}

/* `key` is "name", or a command's in lamp.toml. Returns whether the enrolment has begun. A template
 * cannot tell one number from another. */
static bool begin_enrolment(wl_lamp *lamp, const char *key)
{
    const wl_phrase *command = wl_listener_find_command(&lamp->listener, key);
    const bool is_name = strcmp(key, ENROLMENTS[0]) == 0;
    if (!is_name && (!command || key[0] == '\0' || command->action == WL_ACTION_LEVEL ||
                     command->action == WL_ACTION_TIMER)) {
        refuse_enrolment(lamp, "no_command");
        return false;
    }
    wl_listener_begin_enrolment(&lamp->listener, is_name ? NULL : command);
    return true;
}

static void begin_console_enrolment(wl_lamp *lamp, const char *key)
{
    if (wl_lamp_is_muted(lamp)) {
        wl_report_teaching(lamp, "refused", "muted");
    } else if (begin_enrolment(lamp, key)) {
        const bool has_begun = lamp->listener.is_teaching;
        if (has_begun) {
            wl_button_time_enrolment(&lamp->button, lamp->now_ms);
        }
        wl_report_teaching(lamp, has_begun ? "listening" : "refused", has_begun ? NULL : "busy");
    }
}

static void teach(wl_lamp *lamp)
{
    const wl_enrolment_result result = wl_listener_teach(&lamp->listener);
    if (result == WL_ENROLMENT_TAKE) {
        wl_indicator_signal(&lamp->indicator, WL_SIGNAL_TAKE, lamp->now_ms);
        wl_report_teaching(lamp, "take", NULL);
    } else if (result != WL_ENROLMENT_LISTENING) {
        const bool is_learned = result == WL_ENROLMENT_LEARNED;
        const bool is_saving =
            is_learned && wl_taught_phrases_save(&lamp->storage.taught, &lamp->listener.enrolment,
                                                 lamp->listener.position);
        if (is_saving) {
            wl_listener_end_enrolment(&lamp->listener);
            wl_button_end_press(&lamp->button);
        } else {
            refuse_enrolment(lamp, is_learned ? "no_room" : ENROLMENT_REFUSALS[result]);
        }
    }
}

/* A level or a timer whose sentence has no number does nothing. */
static void obey(wl_lamp *lamp, wl_event event)
{
    const wl_listener *listener = &lamp->listener;
    const uint32_t action = wl_model_phrases(listener->engine.model)[event.phrase].action;
    int32_t number = 0;
    const bool is_whole =
        (action != WL_ACTION_LEVEL || wl_listener_find_number(listener, "percent", &number)) &&
        (action != WL_ACTION_TIMER || wl_listener_find_number(listener, "minutes", &number));
    wl_light_obey(&lamp->light, wl_lamp_settings(lamp), is_whole ? action : WL_ACTION_NONE, number,
                  lamp->now_ms);
}

static void act_on(wl_lamp *lamp, wl_event event)
{
    wl_usage_add_event(&lamp->usage, event,
                       (wl_alternative)lamp->listener.engine.candidate.alternative, lamp->now_ms);
    if (event.kind == WL_EVENT_NONE) {
        return;
    }
    wl_report_event(lamp, event);
    if (event.is_correction) {
        wl_light_undo(&lamp->light);
    }
    if (event.kind == WL_EVENT_NAME) {
        wl_indicator_show_waiting(&lamp->indicator, WL_WAITING_MS, lamp->now_ms);
    } else if (event.kind == WL_EVENT_NOT_UNDERSTOOD) {
        wl_indicator_show_waiting(&lamp->indicator, 0, lamp->now_ms);
    } else if (event.kind == WL_EVENT_DETECTION) {
        wl_indicator_show_heard(&lamp->indicator, lamp->now_ms);
        obey(lamp, event);
    }
}

void wl_lamp_end_step(wl_lamp *lamp, wl_event event)
{
    lamp->now_ms = wl_board_now_ms();
    if (lamp->tracing && !is_behind(lamp)) {
        wl_report_trace(lamp);
    }
    wl_health_end_step(&lamp->health);
    if (lamp->listener.is_teaching) {
        teach(lamp);
    } else {
        act_on(lamp, event);
    }
}

static void take_hop(wl_lamp *lamp, const wl_hop *hop)
{
    if (WL_RECORDING) {
        wl_report_audio(lamp, hop->samples);
    } else if (lamp->listener.is_listening) {
        wl_event event;
        const uint32_t before = wl_board_cycles();
        const bool ends_step = wl_listener_feed(&lamp->listener, hop->samples, &event);
        lamp->health.step_cycles += wl_board_cycles() - before;
        if (ends_step) {
            wl_lamp_end_step(lamp, event);
        }
    }
}

static void poll_microphone(wl_lamp *lamp)
{
    const wl_microphone_event event = wl_microphone_poll(&lamp->microphone, wl_lamp_is_muted(lamp),
                                                         lamp->reset.is_lasting, lamp->now_ms);
    if (event.has_stopped) {
        wl_listener_restart(&lamp->listener);
        abandon_step(lamp);
    }
    if (event.has_gap) {
        wl_listener_skip_gap(&lamp->listener);
    }
    if (event.has_new_state) {
        wl_report_microphone(lamp);
    }
    if (event.begins_overload) {
        wl_report_overload(lamp);
    }
    if (event.hop) {
        wl_health_add_hop(&lamp->health, &event.measured);
        wl_usage_add_hop(&lamp->usage, &event.measured, wl_lamp_settings(lamp)->microphone_gain_db);
        take_hop(lamp, event.hop);
        wl_microphone_release(&lamp->microphone, lamp->now_ms);
    }
}

/* A board with no red LED shows a mute with the light itself. */
static void plan_wink(wl_lamp *lamp, bool is_wanted)
{
    const bool has_red_led = lamp->config->wiring.led_pins[0] != WL_NO_PIN;
    wl_indicator_plan_wink(&lamp->indicator, is_wanted && wl_lamp_is_muted(lamp) && !has_red_led,
                           lamp->now_ms);
}

static void on_gesture(wl_lamp *lamp, wl_gesture gesture)
{
    const uint32_t number = wl_button_enrolment_number(&lamp->button);
    if (gesture != WL_GESTURE_NONE) {
        wl_listener_end_enrolment(&lamp->listener);
    }
    switch (gesture) {
    case WL_GESTURE_NONE:
    case WL_GESTURE_PRESS:
        break;
    case WL_GESTURE_TOGGLE:
        wl_light_request(&lamp->light, !lamp->light.wanted, "button");
        wl_listener_note_switching(&lamp->listener,
                                   lamp->light.wanted ? WL_ACTION_ON : WL_ACTION_OFF);
        plan_wink(lamp, lamp->light.wanted);
        break;
    case WL_GESTURE_MUTE:
        lamp->muted = !lamp->muted;
        wl_indicator_signal(&lamp->indicator,
                            wl_lamp_is_muted(lamp) ? WL_SIGNAL_MUTED : WL_SIGNAL_UNMUTED,
                            lamp->now_ms);
        plan_wink(lamp, true);
        break;
    case WL_GESTURE_TEACH:
        begin_enrolment(lamp,
                        number < sizeof ENROLMENTS / sizeof *ENROLMENTS ? ENROLMENTS[number] : "");
        break;
    case WL_GESTURE_ENROLMENT_OVER:
        show_verdict(lamp, "unfinished");
        break;
    case WL_GESTURE_REFUSAL:
        show_verdict(lamp, lamp->enrolment_refusal);
        break;
    case WL_GESTURE_RESTORE:
        restore(lamp);
        wl_indicator_signal(&lamp->indicator, WL_SIGNAL_DONE, lamp->now_ms);
        break;
    }
}

static void poll_controls(wl_lamp *lamp)
{
    const wl_contacts contacts = wl_board_contacts();
    const uint32_t position = lamp->switches.position;
    on_gesture(lamp, wl_button_poll(&lamp->button, contacts.button_pressed,
                                    wl_lamp_settings(lamp)->options & WL_OPTION_LONG_PRESS,
                                    lamp->now_ms));
    if (wl_indicator_takes_wink(&lamp->indicator, lamp->now_ms)) {
        wl_light_test(&lamp->light);
    }
    wl_switches_poll(&lamp->switches, contacts, wl_lamp_settings(lamp)->name_count, lamp->now_ms);
    if (lamp->switches.position != position) {
        load_listener(lamp);
        wl_report_name(lamp);
    }
}

static void poll_indicator(wl_lamp *lamp)
{
    const wl_microphone *microphone = &lamp->microphone;
    const wl_indication indication = {
        .is_muted = microphone->state == WL_MICROPHONE_MUTED,
        .is_recording = WL_RECORDING,
        .is_teaching = lamp->button.press == WL_PRESS_TEACHING,
        .is_long_press = wl_button_is_long_press(&lamp->button, lamp->now_ms),
        .has_fault = lamp->listener.model_fault || lamp->listener.phrases_fault ||
                     microphone->state != WL_MICROPHONE_OK || microphone->is_overloaded,
        .shows_status = wl_lamp_settings(lamp)->has_status_led,
    };
    wl_indicator_poll(&lamp->indicator, indication, lamp->now_ms);
}

static void execute(wl_lamp *lamp, const wl_console *console, wl_command command)
{
    switch (command) {
    case WL_COMMAND_NONE:
    case WL_COMMAND_STATE:
        break;
    case WL_COMMAND_STATUS:
        wl_report_state(lamp, "status");
        break;
    case WL_COMMAND_PROFILE:
        wl_report_profile(lamp);
        break;
    case WL_COMMAND_PHRASES:
        lamp->unlisted_phrases = wl_listener_phrase_count(&lamp->listener);
        break;
    case WL_COMMAND_TRACE_ON:
    case WL_COMMAND_TRACE_OFF:
        lamp->tracing = command == WL_COMMAND_TRACE_ON;
        break;
    case WL_COMMAND_RELAY_TEST:
        wl_light_test(&lamp->light);
        break;
    case WL_COMMAND_LIGHT_ON:
    case WL_COMMAND_LIGHT_OFF:
        wl_light_request(&lamp->light, command == WL_COMMAND_LIGHT_ON, "console");
        break;
    case WL_COMMAND_LEVEL:
        wl_light_set_level(&lamp->light, console->number, "console");
        break;
    case WL_COMMAND_MUTE_ON:
    case WL_COMMAND_MUTE_OFF:
        lamp->muted = command == WL_COMMAND_MUTE_ON;
        break;
    case WL_COMMAND_RESTORE:
        restore(lamp);
        break;
    case WL_COMMAND_COUNTS_CLEAR:
        clear_counts(lamp);
        wl_report_counts(lamp);
        break;
    case WL_COMMAND_COUNTS:
        wl_report_counts(lamp);
        break;
    case WL_COMMAND_SENSITIVITY:
        set_sensitivity(lamp, console->number);
        break;
    case WL_COMMAND_TEACH:
        begin_console_enrolment(lamp, (const char *)console->data);
        break;
    case WL_COMMAND_FORGET:
        forget(lamp);
        wl_report_learning(lamp, lamp->storage.learnt.store.failed ? "refused" : "forgotten",
                           lamp->storage.learnt.store.failed ? "flash_worn" : NULL);
        break;
    case WL_COMMAND_SETTINGS_BEGIN:
        on_storage(lamp, wl_storage_begin_settings(&lamp->storage, console->number));
        break;
    case WL_COMMAND_SETTINGS_DATA:
        on_storage(lamp, wl_storage_add_settings(&lamp->storage, console->number, console->data,
                                                 console->data_bytes));
        break;
    case WL_COMMAND_UNKNOWN:
        wl_report_help(lamp);
        break;
    }
    if (command >= WL_COMMAND_LIGHT_ON && command <= WL_COMMAND_STATE) {
        wl_report_wishes(lamp);
    }
}

static void serve_consoles(wl_lamp *lamp)
{
    lamp->console_ms = lamp->now_ms;
    /* One command a port at a time, so that a flood of them cannot starve the audio. */
    for (wl_console *console = lamp->consoles; console < lamp->consoles + WL_PORTS; console++) {
        execute(lamp, console, wl_console_next(console));
    }
    /* A line at a time, since all at once could overfill a port. */
    if (lamp->unlisted_phrases > 0) {
        wl_report_phrase(lamp,
                         wl_listener_phrase_count(&lamp->listener) - lamp->unlisted_phrases--);
    }
}

static void poll_storage(wl_lamp *lamp)
{
    const wl_state state = state_of(lamp);
    /* A power cut ends a sleep timer, so a light that was to go off must not come back on. */
    const bool saves_light =
        wl_lamp_settings(lamp)->power_on == WL_POWER_ON_LAST && !lamp->light.is_falling_asleep;
    const wl_state saved = saves_light ? state : (wl_state)(state & ~WL_STATE_LIT);
    const bool audio_waits = wl_audio_queue_peek(&lamp->audio) != NULL;
    wl_board_remember(state);
    if (lamp->listener.learner.has_change && !wl_learnt_templates_are_busy(&lamp->storage.learnt)) {
        wl_learnt_templates_save(&lamp->storage.learnt, &lamp->listener.learner.change);
    }
    on_storage(lamp, wl_storage_poll(&lamp->storage, saved, audio_waits, lamp->now_ms));
    wl_listener_follow_storage(&lamp->listener);
}

bool wl_lamp_is_busy(const wl_lamp *lamp)
{
    return wl_audio_queue_peek(&lamp->audio) || wl_storage_is_busy(&lamp->storage);
}

void wl_lamp_poll(wl_lamp *lamp)
{
    lamp->now_ms = wl_board_now_ms();
    poll_microphone(lamp);
    poll_controls(lamp);
    poll_indicator(lamp);
    if (!is_behind(lamp) || lamp->now_ms - lamp->console_ms >= CONSOLE_WAIT_MS) {
        serve_consoles(lamp);
    }
    if (wl_microphone_ends_overload(&lamp->microphone, lamp->now_ms)) {
        wl_report_overload(lamp);
    }
    if (wl_light_poll(&lamp->light, wl_lamp_settings(lamp), lamp->now_ms)) {
        wl_report_light(lamp);
    }
    poll_storage(lamp);
    if (lamp->now_ms - lamp->health.beat.since_ms >= WL_HEARTBEAT_MS) {
        wl_report_heartbeat(lamp);
        lamp->health.beat = (wl_heartbeat){.since_ms = lamp->now_ms};
        if (wl_usage_takes_saving(&lamp->usage, lamp->now_ms)) {
            save_notes(lamp);
        }
    }
}
