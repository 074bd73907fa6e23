/* The rules for switching and dimming. Main loop only. `cause` is always static text. */
#ifndef WL_LIGHT_H
#define WL_LIGHT_H

#include "lamp.h"

/* The keys under [commands], as a phrase's action numbers them. */
enum {
    WL_ACTION_BRIGHTER = WL_ACTION_OFF + 1,
    WL_ACTION_DIMMER,
    WL_ACTION_NIGHT,
    WL_ACTION_FULL,
    WL_ACTION_SLEEP,
};

/* Drives the output for the first time, with no fade. */
void wl_light_init(wl_lamp *lamp, wl_state state, const char *cause);

/* The light's part of a wl_state. A light that waits to go off counts as off. */
wl_state wl_light_state(const wl_light *light);

/* The latest request wins. A relay carries it out when it has rested. It ends a sleep timer, and
 * a dimmer goes back to the last level to read by. */
void wl_light_request(wl_light *light, bool on, const char *cause);

/* 0 is off, and leaves the level for the next "on". A relay has no level. */
void wl_light_set_level(wl_lamp *lamp, uint32_t percent, const char *cause);

/* Carries out a command, if the output can. */
void wl_light_obey(wl_lamp *lamp, uint32_t action);

/* Flips the light for a second, unless another request comes first. */
void wl_light_test(wl_light *light);

/* Drives the output and logs, if a change is wanted and allowed. */
void wl_light_poll(wl_lamp *lamp);

#endif
