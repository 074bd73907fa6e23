#include "controls.h"

#include "board.h"
#include "light.h"
#include "listener.h"
#include "report.h"
#include "taught_names.h"

enum {
    BUTTON_HOLD_MS = 30,
    SWITCH_HOLD_MS = 100, /* long enough not to stop at a position that the knob passes */
    LONG_PRESS_MS = 1500,
    TEACHING_TAPS =
        2, /* short presses before the one that is held: they leave the light as it was */
    TAP_GAP_MS = 500, /* at most, after each of those */
    WINK_DELAY_MS = 700,
    RESTORE_PRESS_MS = 5000,
    LESSON_MS = 20000,   /* after which the button is taken to be stuck */
    LAST_TAKE_MS = 1000, /* after the release, for the last take's labels and its pause */
    HEARD_MS = 500,
    TAKE_MS = 300,
    SIGNAL_MS = 2000,
    SLOW_BLINK_MS = 256,
    WAITING_BLINK_MS = 128,
    FAST_BLINK_MS = 64,
};

static const char *const REFUSALS[] = {
    [WL_LESSON_TOO_SHORT] = "too_short",
    [WL_LESSON_TOO_LONG] = "too_long",
    [WL_LESSON_DIFFERENT] = "different",
};

/* The LED shows it even if it is otherwise dark. */
static void signal(wl_lamp *lamp, uint32_t colours, bool blinks, uint32_t length_ms)
{
    lamp->controls.signal = (wl_timer){lamp->now_ms, length_ms};
    lamp->controls.signal_colours = colours;
    lamp->controls.signal_blinks = blinks;
}

/* With no contact closed, or two, the switch is on its way, and the last position holds. */
void wl_controls_find_position(wl_lamp *lamp)
{
    const uint32_t count = lamp->settings->name_count;
    lamp->position = lamp->position < count ? lamp->position : 0;
    for (uint32_t position = 0; position < count; position++) {
        if (lamp->controls.name_switch.steady == 1U << position) {
            lamp->position = position;
        }
    }
}

/* A button that is held or stuck at the start is no press. */
void wl_controls_init(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    const wl_contacts contacts = wl_board_contacts();
    controls->button.steady = controls->button.latest = contacts.button_pressed;
    controls->name_switch.steady = controls->name_switch.latest = contacts.switch_contacts;
    controls->mute_switch.steady = controls->mute_switch.latest = contacts.mute_closed;
    controls->press =
        contacts.button_pressed && !lamp->reset.is_crash ? WL_PRESS_FROM_POWER_UP : WL_PRESS_NONE;
    controls->pressed_ms = lamp->now_ms;
    wl_controls_find_position(lamp);
}

void wl_controls_show_verdict(wl_lamp *lamp, const char *refusal)
{
    signal(lamp, refusal ? WL_LED_RED : WL_LED_GREEN | WL_LED_BLUE, true, SIGNAL_MS);
    wl_report_teaching(lamp, refusal ? "refused" : "learned", refusal);
}

void wl_controls_show_heard(wl_lamp *lamp)
{
    lamp->controls.heard = (wl_timer){lamp->now_ms, HEARD_MS};
    lamp->controls.waiting = (wl_timer){0};
}

void wl_controls_show_waiting(wl_lamp *lamp)
{
    lamp->controls.waiting = (wl_timer){lamp->now_ms, WL_WAITING_MS};
}

/* The lesson may have written over the name that was taught before. */
static void end_press(wl_lamp *lamp, const char *refusal)
{
    if (lamp->controls.is_teaching) {
        wl_listener_recall_name(lamp);
    }
    lamp->controls.is_teaching = false;
    lamp->controls.press = WL_PRESS_NONE;
    if (refusal) {
        wl_controls_show_verdict(lamp, refusal);
    }
}

void wl_controls_teach(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    const wl_lesson_result result = wl_lesson_step(&controls->lesson, &lamp->taught,
                                                   &lamp->engine.history, lamp->settings->vowels);
    if (result == WL_LESSON_TAKE) {
        signal(lamp, 0, false, TAKE_MS);
        wl_report_teaching(lamp, "take", NULL);
    } else if (result == WL_LESSON_LEARNED) {
        lamp->taught.position = lamp->position;
        end_press(lamp, wl_taught_names_save(lamp) ? NULL : "no_room");
    } else if (result != WL_LESSON_LISTENING) {
        end_press(lamp, REFUSALS[result]);
    }
}

/* A board with no red LED shows a mute with the light itself. */
static void plan_wink(wl_lamp *lamp, bool is_wanted)
{
    wl_controls *controls = &lamp->controls;
    controls->owes_wink =
        is_wanted && wl_lamp_is_muted(lamp) && lamp->config->wiring.led_pins[0] == WL_NO_PIN;
    controls->wink = (wl_timer){lamp->now_ms, WINK_DELAY_MS};
}

static void toggle_light(wl_lamp *lamp)
{
    wl_light_request(&lamp->light, !lamp->light.wanted, "button");
    plan_wink(lamp, lamp->light.wanted);
}

static void on_press(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    end_press(lamp, NULL);
    if (!lamp->settings->has_long_press) {
        toggle_light(lamp);
        return;
    }
    controls->taps = wl_timer_running(&controls->tapping, lamp->now_ms) ? controls->taps : 0;
    controls->press = controls->taps >= TEACHING_TAPS ? WL_PRESS_TEACHING : WL_PRESS_HELD;
    controls->pressed_ms = lamp->now_ms;
    if (controls->press == WL_PRESS_TEACHING) {
        controls->lesson = (wl_lesson){0};
        controls->is_teaching = lamp->is_listening && !lamp->storage.names.has_lesson;
    }
}

static bool is_held(const wl_controls *controls)
{
    return controls->press == WL_PRESS_HELD || controls->press == WL_PRESS_TEACHING;
}

/* What a press means depends on the button alone, and never on what the microphone hears. */
static void on_release(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    if (!is_held(controls)) {
        end_press(lamp, NULL);
    } else if (lamp->now_ms - controls->pressed_ms < LONG_PRESS_MS) {
        end_press(lamp, NULL);
        toggle_light(lamp);
        controls->taps++;
        controls->tapping = (wl_timer){lamp->now_ms, TAP_GAP_MS};
    } else if (controls->press == WL_PRESS_HELD) {
        end_press(lamp, NULL);
        lamp->muted = !lamp->muted;
        signal(lamp, wl_lamp_is_muted(lamp) ? WL_LED_RED : WL_LED_GREEN, false, SIGNAL_MS);
        plan_wink(lamp, true);
    } else {
        controls->press = WL_PRESS_RELEASED;
        controls->pressed_ms = lamp->now_ms;
    }
}

static void on_time(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    const uint32_t passed_ms = lamp->now_ms - controls->pressed_ms;
    if (controls->press == WL_PRESS_FROM_POWER_UP && passed_ms >= RESTORE_PRESS_MS) {
        end_press(lamp, NULL);
        wl_lamp_restore(lamp);
        signal(lamp, WL_LED_GREEN | WL_LED_BLUE, true, SIGNAL_MS);
    } else if ((is_held(controls) && passed_ms >= LESSON_MS) ||
               (controls->press == WL_PRESS_RELEASED && passed_ms >= LAST_TAKE_MS)) {
        end_press(lamp, controls->press == WL_PRESS_HELD ? NULL : "unfinished");
    }
    wl_timer_running(&controls->tapping, lamp->now_ms); /* or it would come back after 49 days */
    if (controls->owes_wink && !wl_timer_running(&controls->wink, lamp->now_ms)) {
        controls->owes_wink = false;
        wl_light_test(&lamp->light);
    }
}

static uint32_t led_colours(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    const bool heard = wl_timer_running(&controls->heard, lamp->now_ms);
    const bool is_waiting = wl_timer_running(&controls->waiting, lamp->now_ms);
    if (wl_timer_running(&controls->signal, lamp->now_ms) && !WL_RECORDING) {
        const bool is_dark = controls->signal_blinks && lamp->now_ms / FAST_BLINK_MS % 2 != 0;
        return is_dark ? 0 : controls->signal_colours;
    }
    if (WL_RECORDING && lamp->microphone != WL_MICROPHONE_MUTED) {
        return WL_LED_RED | WL_LED_BLUE;
    }
    if (controls->press == WL_PRESS_TEACHING && lamp->microphone != WL_MICROPHONE_MUTED) {
        return WL_LED_GREEN | WL_LED_BLUE;
    }
    if (controls->press == WL_PRESS_HELD && lamp->now_ms - controls->pressed_ms >= LONG_PRESS_MS) {
        return WL_LED_BLUE;
    }
    if (lamp->microphone == WL_MICROPHONE_MUTED) {
        return WL_LED_RED;
    }
    if (lamp->model_fault || lamp->phrases_fault || lamp->microphone != WL_MICROPHONE_OK ||
        lamp->is_overloaded) {
        return lamp->now_ms / SLOW_BLINK_MS % 2 == 0 ? WL_LED_RED : 0;
    }
    if (!lamp->settings->has_status_led) {
        return 0;
    }
    if (is_waiting && !heard) {
        return lamp->now_ms / WAITING_BLINK_MS % 2 == 0 ? WL_LED_GREEN : 0;
    }
    return heard ? WL_LED_BLUE : WL_LED_GREEN;
}

void wl_controls_poll(wl_lamp *lamp)
{
    wl_controls *controls = &lamp->controls;
    const wl_contacts contacts = wl_board_contacts();
    const uint32_t now_ms = lamp->now_ms, position = lamp->position;
    if (wl_debounce_step(&controls->button, contacts.button_pressed, now_ms, BUTTON_HOLD_MS)) {
        (contacts.button_pressed ? on_press : on_release)(lamp);
    }
    on_time(lamp);
    wl_debounce_step(&controls->mute_switch, contacts.mute_closed, now_ms, BUTTON_HOLD_MS);
    if (wl_debounce_step(&controls->name_switch, contacts.switch_contacts, now_ms,
                         SWITCH_HOLD_MS)) {
        wl_controls_find_position(lamp);
    }
    if (lamp->position != position) {
        wl_listener_load(lamp);
        wl_report_name(lamp);
    }
    const uint32_t colours = led_colours(lamp);
    if (colours != controls->led) {
        controls->led = colours;
        wl_board_set_led(colours);
    }
}
