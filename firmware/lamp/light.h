/* The rules for switching and dimming. Main loop only. `cause` is always static text. */
#ifndef WL_LIGHT_H
#define WL_LIGHT_H

#include "settings.h"
#include "state.h"
#include "timer.h"

/* The keys under [commands], as a phrase's action numbers them. */
enum {
    WL_ACTION_NONE, /* a free phrase, or an intent */
    WL_ACTION_ON,
    WL_ACTION_OFF,
    WL_ACTION_BRIGHTER,
    WL_ACTION_DIMMER,
    WL_ACTION_NIGHT,
    WL_ACTION_FULL,
    WL_ACTION_SLEEP,
    WL_ACTION_LEVEL,
    WL_ACTION_TIMER,
};

/* What a spoken command may change. */
typedef struct {
    bool wanted, is_falling_asleep;
    uint32_t wanted_percent, reading_percent;
    wl_timer sleep;
} wl_light_wishes;

typedef struct {
    bool can_dim; /* or else the output is a relay */
    bool on, wanted;
    uint32_t percent, wanted_percent; /* 1 to 100, also while it is off */
    uint32_t reading_percent;         /* the level that "on" goes to */
    const char *cause;                /* of what is wanted */
    wl_timer rest;                    /* runs from a relay's switching until the next is allowed */
    bool testing;                     /* `wanted` is to be flipped back when `test` ends */
    bool is_falling_asleep;           /* it is to go off when `sleep` ends */
    wl_timer test, sleep, fade;
    float fade_from, fade_to;
    bool can_undo;          /* nothing has been asked for since the last spoken command */
    wl_light_wishes before; /* that command */
} wl_light;

/* Drives the output for the first time, with no fade. `light` is all zeros but for `can_dim`. */
void wl_light_start(wl_light *light, const wl_settings *settings, wl_state state, const char *cause,
                    uint32_t now_ms);

/* The light's part of a wl_state. A light that waits to go off counts as off. */
wl_state wl_light_state(const wl_light *light);

/* The latest request wins. A relay carries it out when it has rested. It ends a sleep timer, and
 * a dimmer goes back to the last level to read by. */
void wl_light_request(wl_light *light, bool on, const char *cause);

/* 0 is off, and leaves the level for the next "on". A relay has no level. */
void wl_light_set_level(wl_light *light, uint32_t percent, const char *cause);

/* Carries out a spoken command, if the output can. `number` is the percent of a WL_ACTION_LEVEL or
 * the minutes of a WL_ACTION_TIMER, and may be out of range. */
void wl_light_obey(wl_light *light, const wl_settings *settings, uint32_t action, int32_t number,
                   uint32_t now_ms);

/* Takes back the last spoken command, unless anything else has been asked for since. */
void wl_light_undo(wl_light *light);

/* Flips the light for a second, unless another request comes first. */
void wl_light_test(wl_light *light);

/* Drives the output and returns true, if a change is wanted and allowed. */
bool wl_light_poll(wl_light *light, const wl_settings *settings, uint32_t now_ms);

#endif
