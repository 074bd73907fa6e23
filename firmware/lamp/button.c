#include "button.h"

enum {
    LONG_PRESS_MS = 1500,
    TEACHING_TAPS = 2, /* short presses before the held one: two leave the light as it was */
    TAP_GAP_MS = 500,  /* at most, after each of those */
    RESTORE_PRESS_MS = 5000,
    ENROLMENT_MS = 20000, /* after which the button is taken to be stuck */
    LAST_TAKE_MS = 1000,  /* after the release, for the last take's labels and its pause */
};

void wl_button_init(wl_button *button, bool is_pressed, bool is_after_crash, uint32_t now_ms)
{
    *button = (wl_button){
        .contact = {.steady = is_pressed, .latest = is_pressed},
        .press = is_pressed && !is_after_crash ? WL_PRESS_FROM_POWER_UP : WL_PRESS_NONE,
        .pressed_ms = now_ms,
    };
}

void wl_button_end_press(wl_button *button)
{
    button->press = WL_PRESS_NONE;
}

bool wl_button_refuse_enrolment(wl_button *button, uint32_t now_ms)
{
    const bool may_be_short = button->press == WL_PRESS_TEACHING && button->contact.steady &&
                              now_ms - button->pressed_ms < LONG_PRESS_MS;
    button->press = may_be_short ? WL_PRESS_REFUSED : WL_PRESS_NONE;
    return !may_be_short;
}

uint32_t wl_button_enrolment_number(const wl_button *button)
{
    return button->taps - TEACHING_TAPS;
}

void wl_button_time_enrolment(wl_button *button, uint32_t now_ms)
{
    button->press = WL_PRESS_TEACHING;
    button->pressed_ms = now_ms;
}

bool wl_button_is_long_press(const wl_button *button, uint32_t now_ms)
{
    return button->press == WL_PRESS_HELD && now_ms - button->pressed_ms >= LONG_PRESS_MS;
}

static wl_gesture end_with(wl_button *button, wl_gesture gesture)
{
    wl_button_end_press(button);
    return gesture;
}

static bool is_held(const wl_button *button)
{
    return button->press == WL_PRESS_HELD || button->press == WL_PRESS_TEACHING ||
           button->press == WL_PRESS_REFUSED;
}

static wl_gesture on_press(wl_button *button, bool has_long_press, uint32_t now_ms)
{
    if (!has_long_press) {
        return end_with(button, WL_GESTURE_TOGGLE);
    }
    button->taps = wl_timer_running(&button->tapping, now_ms) ? button->taps : 0;
    button->press = button->taps >= TEACHING_TAPS ? WL_PRESS_TEACHING : WL_PRESS_HELD;
    button->pressed_ms = now_ms;
    return button->press == WL_PRESS_TEACHING ? WL_GESTURE_TEACH : WL_GESTURE_PRESS;
}

static wl_gesture on_release(wl_button *button, uint32_t now_ms)
{
    if (!is_held(button)) {
        return end_with(button, WL_GESTURE_NONE);
    }
    if (now_ms - button->pressed_ms < LONG_PRESS_MS) {
        button->taps++;
        button->tapping = (wl_timer){now_ms, TAP_GAP_MS};
        return end_with(button, WL_GESTURE_TOGGLE);
    }
    if (button->press != WL_PRESS_TEACHING) {
        return end_with(button,
                        button->press == WL_PRESS_HELD ? WL_GESTURE_MUTE : WL_GESTURE_REFUSAL);
    }
    button->press = WL_PRESS_RELEASED;
    button->pressed_ms = now_ms;
    return WL_GESTURE_NONE;
}

static wl_gesture on_time(wl_button *button, uint32_t now_ms)
{
    const uint32_t passed_ms = now_ms - button->pressed_ms;
    if (button->press == WL_PRESS_FROM_POWER_UP && passed_ms >= RESTORE_PRESS_MS) {
        return end_with(button, WL_GESTURE_RESTORE);
    }
    if (button->press == WL_PRESS_REFUSED && passed_ms >= LONG_PRESS_MS) {
        return end_with(button, WL_GESTURE_REFUSAL);
    }
    if ((is_held(button) && passed_ms >= ENROLMENT_MS) ||
        (button->press == WL_PRESS_RELEASED && passed_ms >= LAST_TAKE_MS)) {
        const bool was_teaching = button->press != WL_PRESS_HELD;
        return end_with(button, was_teaching ? WL_GESTURE_ENROLMENT_OVER : WL_GESTURE_NONE);
    }
    return WL_GESTURE_NONE;
}

wl_gesture wl_button_poll(wl_button *button, bool is_pressed, bool has_long_press, uint32_t now_ms)
{
    wl_timer_running(&button->tapping, now_ms); /* or it would come back after 49 days */
    if (!wl_debounce_step(&button->contact, is_pressed, now_ms, WL_BOUNCE_MS)) {
        return on_time(button, now_ms);
    }
    return is_pressed ? on_press(button, has_long_press, now_ms) : on_release(button, now_ms);
}
