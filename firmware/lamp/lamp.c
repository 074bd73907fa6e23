#include "lamp.h"

#include <string.h>

#include "board.h"
#include "controls.h"
#include "light.h"
#include "listener.h"
#include "report.h"
#include "storage.h"

enum { CONSOLE_WAIT_MS = 100 }; /* at most, so that a lamp that stays behind can be reconfigured */

static void resume(wl_lamp *lamp)
{
    const bool restored = lamp->reset.has_state;
    const uint8_t power_on = lamp->settings->power_on;
    wl_state state = restored ? lamp->reset.state : wl_storage_state(lamp);
    if (!restored && power_on != WL_POWER_ON_LAST) {
        state =
            (wl_state)((state & ~WL_STATE_LIT) | (power_on == WL_POWER_ON_ON ? WL_STATE_ON : 0));
    }
    lamp->muted = (state & WL_STATE_MUTED) != 0;
    wl_light_init(lamp, state, restored ? "restored" : "power_on");
}

static wl_state state_of(const wl_lamp *lamp)
{
    return (wl_state)(wl_light_state(&lamp->light) | (lamp->muted ? WL_STATE_MUTED : 0U));
}

void wl_lamp_init(wl_lamp *lamp, const wl_config *config, void *memory, wl_reset reset)
{
    memset(lamp, 0, sizeof *lamp);
    lamp->config = config;
    lamp->memory = memory;
    lamp->reset = reset;
    lamp->now_ms = wl_board_now_ms();
    wl_storage_init(lamp);
    resume(lamp);
    wl_board_remember(state_of(lamp));

    lamp->flash_crc = wl_board_flash_crc();
    wl_log_init(&lamp->log);
    lamp->log.ports[WL_PORT_UART].open = true;
    for (size_t port = 0; port < WL_PORTS; port++) {
        wl_console_init(&lamp->consoles[port]);
    }
    wl_controls_init(lamp);
    wl_listener_init(lamp);
    lamp->health.since_ms = lamp->now_ms = wl_board_now_ms();
    wl_report_state(lamp, "boot");
    if (lamp->light.on) {
        wl_report_light(lamp);
    }
}

void wl_lamp_restore(wl_lamp *lamp)
{
    lamp->muted = false;
    wl_storage_restore(lamp);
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
        lamp->unlisted_phrases = lamp->is_listening ? lamp->engine.model->phrase_count : 0;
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
        wl_light_set_level(lamp, console->number, "console");
        break;
    case WL_COMMAND_MUTE_ON:
    case WL_COMMAND_MUTE_OFF:
        lamp->muted = command == WL_COMMAND_MUTE_ON;
        break;
    case WL_COMMAND_RESTORE:
        wl_lamp_restore(lamp);
        break;
    case WL_COMMAND_SETTINGS_BEGIN:
        wl_storage_begin_settings(lamp, console->number);
        break;
    case WL_COMMAND_SETTINGS_DATA:
        wl_storage_add_settings(lamp, console->number, console->data, console->data_bytes);
        break;
    case WL_COMMAND_UNKNOWN:
        wl_report_help(lamp);
        break;
    }
    if (command >= WL_COMMAND_LIGHT_ON && command <= WL_COMMAND_STATE) {
        wl_report_wishes(lamp);
    }
}

bool wl_lamp_is_busy(const wl_lamp *lamp)
{
    return wl_audio_queue_peek(&lamp->audio) || wl_storage_is_busy(lamp);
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
        wl_report_phrase(lamp, lamp->engine.model->phrase_count - lamp->unlisted_phrases--);
    }
}

void wl_lamp_poll(wl_lamp *lamp)
{
    lamp->now_ms = wl_board_now_ms();
    wl_listener_poll(lamp);
    wl_controls_poll(lamp);
    if (!wl_lamp_is_behind(lamp) || lamp->now_ms - lamp->console_ms >= CONSOLE_WAIT_MS) {
        serve_consoles(lamp);
    }
    if (lamp->is_overloaded && !wl_timer_running(&lamp->overload, lamp->now_ms)) {
        lamp->is_overloaded = false;
        wl_report_overload(lamp);
    }
    wl_light_poll(lamp);

    const wl_state state = state_of(lamp);
    /* A power cut ends a sleep timer, so a light that was to go off must not come back on. */
    const bool saves_light =
        lamp->settings->power_on == WL_POWER_ON_LAST && !lamp->light.is_falling_asleep;
    wl_board_remember(state);
    wl_storage_poll(lamp, saves_light ? state : (wl_state)(state & ~WL_STATE_LIT));
    if (lamp->now_ms - lamp->health.since_ms >= WL_HEARTBEAT_MS) {
        wl_report_heartbeat(lamp);
        lamp->health = (wl_health){.since_ms = lamp->now_ms};
    }
}
