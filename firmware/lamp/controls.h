/* What a person works and sees: the button, the name switch, the mute switch and the LED. */
#ifndef WL_CONTROLS_H
#define WL_CONTROLS_H

#include "lamp.h"

void wl_controls_init(wl_lamp *lamp);
void wl_controls_poll(wl_lamp *lamp);

/* Sets lamp->position from the name switch, for the settings in use. */
void wl_controls_find_position(wl_lamp *lamp);

/* Call it after each step of the engine while lamp->controls.is_teaching. */
void wl_controls_teach(wl_lamp *lamp);

/* Logs and shows how a lesson ended. `refusal` is NULL if the name was learned. */
void wl_controls_show_verdict(wl_lamp *lamp, const char *refusal);

/* Shows a detection. */
void wl_controls_show_heard(wl_lamp *lamp);

/* Blinks while a command may follow the name. */
void wl_controls_show_waiting(wl_lamp *lamp);

#endif
