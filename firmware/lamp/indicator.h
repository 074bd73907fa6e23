/* Decides what the status LED shows, and when the light winks in its place. */
#ifndef WL_INDICATOR_H
#define WL_INDICATOR_H

#include "timer.h"

/* A short answer to something that a person did. It shows even on an LED that is otherwise dark. */
typedef enum {
    WL_SIGNAL_MUTED,
    WL_SIGNAL_UNMUTED,
    WL_SIGNAL_TAKE, /* of an enrolment */
    WL_SIGNAL_DONE, /* a name is learned, or the lamp is restored */
    WL_SIGNAL_REFUSED,
} wl_signal;

/* What the LED has to show for as long as it lasts. */
typedef struct {
    bool is_muted, is_recording, is_teaching, is_long_press, has_fault;
    bool shows_status; /* if not, the LED is dark while all is well */
} wl_indication;

/* All zeros is a dark LED. */
typedef struct {
    uint32_t colours; /* that the board was last given */
    wl_signal signal;
    wl_timer signalling, heard, waiting, wink;
    bool owes_wink;
} wl_indicator;

void wl_indicator_signal(wl_indicator *indicator, wl_signal signal, uint32_t now_ms);

/* Shows that a command was heard. */
void wl_indicator_show_heard(wl_indicator *indicator, uint32_t now_ms);

/* Blinks while a command may follow the name. A length of 0 ends that. */
void wl_indicator_show_waiting(wl_indicator *indicator, uint32_t length_ms, uint32_t now_ms);

/* Plans a wink of the light, or calls one off. */
void wl_indicator_plan_wink(wl_indicator *indicator, bool is_wanted, uint32_t now_ms);

/* Returns true once, when the wink that was planned is due. */
bool wl_indicator_takes_wink(wl_indicator *indicator, uint32_t now_ms);

/* Drives the LED. */
void wl_indicator_poll(wl_indicator *indicator, wl_indication indication, uint32_t now_ms);

#endif
