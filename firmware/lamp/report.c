#include "report.h"

#include "board.h"

static const char *const MICROPHONE[] = {
    [WL_MICROPHONE_OK] = "ok",
    [WL_MICROPHONE_SILENT] = "silent",
    [WL_MICROPHONE_STALLED] = "stalled",
    [WL_MICROPHONE_MUTED] = "muted",
};

static wl_log *begin(wl_lamp *lamp, const char *event)
{
    wl_log_begin(&lamp->log, lamp->now_ms, event);
    return &lamp->log;
}

static void add_name(wl_lamp *lamp)
{
    wl_log_count(&lamp->log, "position", lamp->switches.position);
    wl_log_text(&lamp->log, "name",
                lamp->listener.is_taught ? WL_TAUGHT_NAME_TEXT
                                         : wl_lamp_settings(lamp)->names[lamp->switches.position]);
}

static void add_action(wl_log *log, const wl_phrase *phrase)
{
    if (phrase->command[0] != '\0') {
        wl_log_text(log, "action", phrase->command);
    }
}

static void add_drops(wl_lamp *lamp)
{
    wl_log *log = &lamp->log;
    wl_log_count(log, "dropped_samples", lamp->microphone.dropped_samples);
    wl_log_count(log, "dropped_uart_lines", log->ports[WL_PORT_UART].dropped_lines);
    wl_log_count(log, "dropped_usb_lines", log->ports[WL_PORT_USB].dropped_lines);
}

void wl_report_state(wl_lamp *lamp, const char *event)
{
    const wl_wiring *wiring = &lamp->config->wiring;
    wl_log *log = begin(lamp, event);
    wl_log_text(log, "firmware", lamp->config->version);
    wl_log_text(log, "image", WL_RECORDING ? "recording" : "lamp");
    wl_log_count(log, "flash_crc", lamp->flash_crc);
    wl_log_count(log, "model_format", WL_MODEL_VERSION);
    wl_log_text(log, "model_hash", lamp->config->model_hash);
    wl_log_text(log, "model", lamp->listener.model_fault ? lamp->listener.model_fault : "ok");
    wl_log_text(log, "microphone", MICROPHONE[lamp->microphone.state]);
    add_name(lamp);
    wl_log_text(log, "reset", lamp->reset.cause);
    wl_log_count(log, "reset_address", lamp->reset.address);
    wl_log_flag(log, "on", lamp->light.on);
    add_drops(lamp);
    wl_log_count(log, "percent", lamp->light.percent);
    wl_log_text(log, "board", wiring->board);
    wl_log_text(log, "serial_number", wl_board_serial_number());
    wl_log_text(log, "output", wiring->pwm_hz ? "pwm" : "relay");
    wl_log_count(log, "wiring_crc", wl_crc32(wiring, sizeof *wiring));
    wl_log_text(log, "settings",
                lamp->listener.phrases_fault ? lamp->listener.phrases_fault
                                             : lamp->storage.settings.source);
    wl_log_flag(log, "taught", wl_taught_phrases_exist(&lamp->storage.taught));
    wl_log_flag(log, "learns", lamp->storage.settings.learns);
    wl_log_count(log, "settings_crc", wl_lamp_settings(lamp)->checksum);
    wl_log_count(log, "sample", lamp->microphone.sample);
    wl_log_count(log, "live_samples", lamp->microphone.live_hops * (uint32_t)WL_HOP_SAMPLES);
    wl_log_flag(log, "overloaded", lamp->microphone.is_overloaded);
    wl_log_end(log);
}

static void add_slots(wl_log *log, const wl_model *model, const wl_sentence *sentence)
{
    wl_log_open(log, "slots", '{');
    for (size_t i = 0; i < sentence->slot_count; i++) {
        const wl_slot_value *slot = &sentence->slots[i];
        const char *name = wl_model_text(model, slot->name_at);
        if (slot->text_at != 0) {
            wl_log_text(log, name, wl_model_text(model, slot->text_at));
        } else {
            wl_log_integer(log, name, slot->number);
        }
    }
    wl_log_close(log, '}');
}

void wl_report_event(wl_lamp *lamp, wl_event event)
{
    static const char *const EVENTS[] = {
        [WL_EVENT_DETECTION] = "detection",
        [WL_EVENT_NEAR_MISS] = "near_miss",
        [WL_EVENT_NAME] = "heard_name",
        [WL_EVENT_NOT_UNDERSTOOD] = "not_understood",
    };
    const wl_engine *engine = &lamp->listener.engine;
    const wl_sentence *sentence = &engine->candidate.sentence;
    const wl_phrase *phrase = &wl_model_phrases(engine->model)[event.phrase];
    const bool is_command = event.kind == WL_EVENT_DETECTION || event.kind == WL_EVENT_NEAR_MISS;
    wl_log *log = begin(lamp, EVENTS[event.kind]);
    wl_log_count(log, "sample", lamp->microphone.sample);
    wl_log_text(log, "phrase", sentence->phrase != WL_NO_PHRASE ? sentence->text : "");
    if (is_command) {
        add_action(log, phrase);
        add_slots(log, engine->model, sentence);
    }
    if (event.kind != WL_EVENT_NOT_UNDERSTOOD) {
        wl_log_score(log, "score", event.score);
        wl_log_score(log, "threshold", phrase->threshold);
    }
    if (event.is_correction) {
        wl_log_flag(log, "correction", true);
    }
    wl_log_end(log);
}

void wl_report_phrase(wl_lamp *lamp, uint32_t index)
{
    const wl_phrase *phrase = &wl_model_phrases(lamp->listener.engine.model)[index];
    wl_log *log = begin(lamp, "phrase");
    wl_log_count(log, "index", index);
    wl_log_text(log, "phrase", phrase->text);
    add_action(log, phrase);
    wl_log_count(log, "position", phrase->position);
    wl_log_score(log, "threshold", phrase->threshold);
    wl_log_end(log);
}

void wl_report_light(wl_lamp *lamp)
{
    const bool can_dim = lamp->light.can_dim;
    wl_log *log = begin(lamp, can_dim ? "light" : "relay");
    wl_log_flag(log, "on", lamp->light.on);
    if (can_dim) {
        wl_log_count(log, "percent", lamp->light.percent);
    }
    wl_log_text(log, "cause", lamp->light.cause);
    wl_log_end(log);
}

void wl_report_wishes(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "state");
    wl_log_flag(log, "on", lamp->light.wanted);
    wl_log_count(log, "percent", lamp->light.wanted_percent);
    wl_log_flag(log, "muted", wl_lamp_is_muted(lamp));
    wl_log_end(log);
}

static void end_progress(wl_log *log, const char *state, const char *reason)
{
    wl_log_text(log, "state", state);
    if (reason) {
        wl_log_text(log, "reason", reason);
    }
    wl_log_end(log);
}

void wl_report_settings(wl_lamp *lamp, const char *state, const char *reason)
{
    wl_log *log = begin(lamp, "settings");
    wl_log_count(log, "bytes", lamp->storage.received_bytes);
    end_progress(log, state, reason);
}

void wl_report_teaching(wl_lamp *lamp, const char *state, const char *reason)
{
    wl_log *log = begin(lamp, "teaching");
    wl_log_count(log, "takes", lamp->listener.enrolment.takes);
    end_progress(log, state, reason);
}

void wl_report_learning(wl_lamp *lamp, const char *state, const char *reason)
{
    wl_log *log = begin(lamp, "learning");
    wl_log_count(log, "templates", wl_learnt_count(lamp->storage.learnt.templates));
    end_progress(log, state, reason);
}

void wl_report_name(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "name");
    add_name(lamp);
    wl_log_end(log);
}

void wl_report_microphone(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "microphone");
    wl_log_text(log, "state", MICROPHONE[lamp->microphone.state]);
    wl_log_end(log);
}

void wl_report_overload(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "overload");
    wl_log_text(log, "state", lamp->microphone.is_overloaded ? "dropping" : "ok");
    wl_log_count(log, "dropped_samples", lamp->microphone.dropped_samples);
    wl_log_end(log);
}

void wl_report_heartbeat(wl_lamp *lamp)
{
    const wl_heartbeat *beat = &lamp->health.beat;
    const uint32_t per_us = wl_board_cycles_per_us();
    const uint64_t span_cycles = (lamp->now_ms - beat->since_ms) * UINT64_C(1000) * per_us;
    wl_log *log = begin(lamp, "heartbeat");
    wl_log_integer(log, "level_dbfs", wl_meter_level_dbfs(&beat->meter));
    wl_log_count(log, "clipped_samples", beat->meter.clipped_samples);
    wl_log_count(log, "sample_rate_hz", wl_meter_rate_hz(&beat->meter));
    wl_log_count(log, "load_percent", (100 * beat->busy_cycles + span_cycles / 2) / span_cycles);
    wl_log_count(log, "worst_step_us", beat->worst_step_cycles / per_us);
    add_drops(lamp);
    wl_log_count(log, "stack_bytes", wl_board_stack_bytes());
    wl_log_end(log);
}

void wl_report_trace(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "trace");
    wl_log_count(log, "sample", lamp->microphone.sample);
    wl_log_integer(log, "level_dbfs", wl_meter_level_dbfs(&lamp->health.step_meter));
    wl_log_open(log, "scores", '[');
    for (uint32_t phrase = 0; phrase < wl_listener_phrase_count(&lamp->listener); phrase++) {
        wl_log_score(log, NULL, wl_engine_score(&lamp->listener.engine, phrase));
    }
    wl_log_close(log, ']');
    wl_log_end(log);
}

void wl_report_profile(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "profile");
    wl_log_count(log, "steps", lamp->health.steps);
    wl_log_count(log, "spectrum_cycles", wl_board_stage_cycles(WL_STAGE_SPECTRUM));
    wl_log_count(log, "cepstrum_cycles", wl_board_stage_cycles(WL_STAGE_CEPSTRUM));
    wl_log_count(log, "network_cycles", wl_board_stage_cycles(WL_STAGE_NETWORK));
    wl_log_count(log, "engine_cycles", lamp->health.engine_cycles);
    wl_log_count(log, "worst_step_cycles", lamp->health.worst_step_cycles);
    wl_log_count(log, "stack_bytes", wl_board_stack_bytes());
    wl_log_end(log);
}

void wl_report_counts(wl_lamp *lamp)
{
    static const struct {
        const char *key;
        uint32_t unit;
    } FIELDS[WL_COUNTS] = {
        [WL_COUNT_COMMANDS] = {"commands", 1},
        [WL_COUNT_NOT_UNDERSTOOD] = {"not_understood", 1},
        [WL_COUNT_MISSED_NAME] = {"missed_name", 1},
        [WL_COUNT_MISSED_WORDS] = {"missed_words", 1},
        [WL_COUNT_MISSED_RIVAL] = {"missed_rival", 1},
        [WL_COUNT_MISSED_IN_NOISE] = {"missed_in_noise", 1},
        [WL_COUNT_PERIODS] = {"listened_s", WL_PERIOD_S},
        [WL_COUNT_NOISY_PERIODS] = {"noisy_s", WL_PERIOD_S},
        [WL_COUNT_CLIPPED_PERIODS] = {"clipped_s", WL_PERIOD_S},
        [WL_COUNT_STARTS] = {"starts", 1},
        [WL_COUNT_CRASHES] = {"crashes", 1},
    };
    wl_log *log = begin(lamp, "counts");
    for (int which = 0; which < WL_COUNTS; which++) {
        const uint32_t total = FIELDS[which].unit * wl_usage_total(&lamp->usage, (wl_count)which);
        wl_log_count(log, FIELDS[which].key, total);
    }
    wl_log_integer(log, "noise_dbfs", wl_usage_noise_dbfs(&lamp->usage));
    wl_log_integer(log, "loudest_dbfs", wl_usage_loudest_dbfs(&lamp->usage));
    wl_log_integer(log, "microphone_gain_db", wl_lamp_settings(lamp)->microphone_gain_db);
    wl_log_hundredths(log, "sensitivity", lamp->sensitivity.hundredths);
    wl_log_end(log);
}

void wl_report_sensitivity(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "sensitivity");
    wl_log_hundredths(log, "sensitivity", lamp->sensitivity.hundredths);
    wl_log_text(log, "state", lamp->listener.is_listening ? "set" : "refused");
    wl_log_end(log);
}

void wl_report_help(wl_lamp *lamp)
{
    wl_log *log = begin(lamp, "help");
    wl_log_text(log, "commands", WL_COMMAND_LIST);
    wl_log_end(log);
}
