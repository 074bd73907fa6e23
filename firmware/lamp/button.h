/* Turns the button's contact into gestures. What a press means depends on the button alone, and
 * never on what the microphone hears. */
#ifndef WL_BUTTON_H
#define WL_BUTTON_H

#include "debounce.h"
#include "timer.h"

/* Each but the first ends any enrolment that is under way. */
typedef enum {
    WL_GESTURE_NONE,
    WL_GESTURE_PRESS,          /* whose meaning is not known yet */
    WL_GESTURE_TOGGLE,         /* a short press */
    WL_GESTURE_MUTE,           /* a long press */
    WL_GESTURE_TEACH,          /* a press just after two or more short ones */
    WL_GESTURE_ENROLMENT_OVER, /* that press has ended, and so has the time for its last take */
    WL_GESTURE_REFUSAL,        /* a press whose enrolment was refused has turned out to be long */
    WL_GESTURE_RESTORE,        /* a long press from power-up */
} wl_gesture;

typedef enum {
    WL_PRESS_NONE, /* or one that has had its effect */
    WL_PRESS_FROM_POWER_UP,
    WL_PRESS_HELD,
    WL_PRESS_TEACHING, /* held, just after two short presses */
    WL_PRESS_RELEASED, /* and the enrolment waits for its last take */
    WL_PRESS_REFUSED,  /* its enrolment, but it may still turn out to be a short press */
} wl_press;

typedef struct {
    wl_debounce contact;
    wl_press press;
    uint32_t pressed_ms; /* or released */
    uint32_t taps;       /* short presses in a row, while `tapping` runs */
    wl_timer tapping;
} wl_button;

/* A button that is held or stuck at the start is no press, and after a crash it is no restore. */
void wl_button_init(wl_button *button, bool is_pressed, bool is_after_crash, uint32_t now_ms);

/* Without `has_long_press`, every press toggles as soon as it begins. */
wl_gesture wl_button_poll(wl_button *button, bool is_pressed, bool has_long_press, uint32_t now_ms);

/* What a WL_GESTURE_TEACH is for: 0 after two short presses, 1 after three, and so on. */
uint32_t wl_button_enrolment_number(const wl_button *button);

/* Times an enrolment that the console has begun, as if the button were held for it. */
void wl_button_time_enrolment(wl_button *button, uint32_t now_ms);

/* Ends the press of an enrolment that is refused, and returns true, unless it may still be a short
 * one on the way to another enrolment. WL_GESTURE_REFUSAL then comes if it is not. */
bool wl_button_refuse_enrolment(wl_button *button, uint32_t now_ms);

/* Makes the rest of the press in hand mean nothing. */
void wl_button_end_press(wl_button *button);

/* Whether letting go now would give WL_GESTURE_MUTE. */
bool wl_button_is_long_press(const wl_button *button, uint32_t now_ms);

#endif
