#include "lamp.h"

#include <string.h>

#include "board.h"
#include "listener.h"
#include "relay.h"
#include "report.h"

enum {
    BUTTON_HOLD_MS = 30,
    SWITCH_HOLD_MS = 100, /* long enough not to stop at a position that the knob passes */
    BLINK_MS = 256,
};

/* With no contact closed, or two, the switch is on its way, and the last position holds. */
static uint32_t position_of(const wl_lamp *lamp, uint32_t contacts)
{
    for (uint32_t position = 0; position < lamp->config->name_count; position++) {
        if (contacts == 1U << position) {
            return position;
        }
    }
    return lamp->position;
}

void wl_lamp_init(wl_lamp *lamp, const wl_config *config, wl_reset reset)
{
    memset(lamp, 0, sizeof *lamp);
    lamp->config = config;
    lamp->reset = reset;
    lamp->flash_crc = wl_board_flash_crc();
    wl_log_init(&lamp->log);
    lamp->log.ports[WL_PORT_UART].open = true;
    for (size_t port = 0; port < WL_PORTS; port++) {
        wl_console_init(&lamp->consoles[port]);
    }
    wl_listener_init(lamp);
    lamp->health.since_ms = lamp->now_ms;

    /* A button that is held or stuck at the start is no press. */
    const wl_contacts contacts = wl_board_contacts();
    lamp->button.steady = lamp->button.latest = contacts.button_pressed;
    lamp->name_switch.steady = lamp->name_switch.latest = contacts.switch_contacts;
    lamp->position = position_of(lamp, contacts.switch_contacts);
    wl_engine_select(&lamp->engine, lamp->position);

    lamp->relay.on = reset.relay_on;
    wl_relay_request(&lamp->relay, reset.relay_on, reset.restored ? "restored" : "power_on");
    wl_report_state(lamp, "boot");
    if (reset.relay_on) {
        lamp->relay.rest = (wl_timer){lamp->now_ms, config->min_switch_ms};
        wl_report_relay(lamp);
    }
}

static void poll_contacts(wl_lamp *lamp)
{
    const wl_contacts contacts = wl_board_contacts();
    if (wl_debounce_step(&lamp->button, contacts.button_pressed, lamp->now_ms, BUTTON_HOLD_MS) &&
        contacts.button_pressed) {
        wl_relay_request(&lamp->relay, !lamp->relay.wanted, "button");
    }
    if (wl_debounce_step(&lamp->name_switch, contacts.switch_contacts, lamp->now_ms,
                         SWITCH_HOLD_MS) &&
        position_of(lamp, contacts.switch_contacts) != lamp->position) {
        lamp->position = position_of(lamp, contacts.switch_contacts);
        wl_engine_select(&lamp->engine, lamp->position);
        wl_report_name(lamp);
    }
}

static void execute(wl_lamp *lamp, wl_command command)
{
    switch (command) {
    case WL_COMMAND_NONE:
        break;
    case WL_COMMAND_STATUS:
        wl_report_state(lamp, "status");
        break;
    case WL_COMMAND_PROFILE:
        wl_report_profile(lamp);
        break;
    case WL_COMMAND_PHRASES:
        lamp->unlisted_phrases = lamp->model_fault ? 0 : lamp->engine.model->phrase_count;
        break;
    case WL_COMMAND_TRACE_ON:
    case WL_COMMAND_TRACE_OFF:
        lamp->tracing = command == WL_COMMAND_TRACE_ON;
        break;
    case WL_COMMAND_RELAY_TEST:
        wl_relay_test(&lamp->relay);
        break;
    case WL_COMMAND_UNKNOWN:
        wl_report_help(lamp);
        break;
    }
}

static uint32_t led_colours(wl_lamp *lamp)
{
    const bool heard = wl_timer_running(&lamp->heard, lamp->now_ms);
    if (WL_RECORDING) {
        return WL_LED_RED | WL_LED_BLUE;
    }
    if (lamp->model_fault || lamp->microphone != WL_MICROPHONE_OK) {
        return lamp->now_ms / BLINK_MS % 2 == 0 ? WL_LED_RED : 0;
    }
    return heard ? WL_LED_BLUE : WL_LED_GREEN;
}

void wl_lamp_poll(wl_lamp *lamp)
{
    lamp->now_ms = wl_board_now_ms();
    wl_listener_poll(lamp);
    poll_contacts(lamp);
    /* One command a port at a time, so that a flood of them cannot starve the audio. */
    for (size_t port = 0; port < WL_PORTS; port++) {
        execute(lamp, wl_console_next(&lamp->consoles[port]));
    }
    /* A line at a time, since all at once could overfill a port. */
    if (lamp->unlisted_phrases > 0) {
        wl_report_phrase(lamp, lamp->engine.model->phrase_count - lamp->unlisted_phrases--);
    }
    wl_relay_poll(lamp);

    const uint32_t colours = led_colours(lamp);
    if (colours != lamp->led) {
        lamp->led = colours;
        wl_board_set_led(colours);
    }
    if (lamp->now_ms - lamp->health.since_ms >= WL_HEARTBEAT_MS) {
        wl_report_heartbeat(lamp);
        lamp->health = (wl_health){.since_ms = lamp->now_ms};
    }
}
