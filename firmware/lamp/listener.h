/* From the audio queue to requests to the light, and the watch over the microphone. */
#ifndef WL_LISTENER_H
#define WL_LISTENER_H

#include "lamp.h"

/* Checks the model, or sets lamp->model_fault, and then loads. */
void wl_listener_init(wl_lamp *lamp);

/* Starts the engine afresh for the settings, the position and any taught name, or sets
 * lamp->phrases_fault. It takes about 20 ms on the chip. */
void wl_listener_load(wl_lamp *lamp);

/* Returns NULL if the engine can run other settings, or else a word for the fault. The lamp hears
 * nothing from then until the next load. */
const char *wl_listener_try(wl_lamp *lamp, const wl_settings *settings);

/* Makes lamp->taught the stored name again. */
void wl_listener_recall_name(wl_lamp *lamp);

/* Takes a hop if one waits, and brings lamp->now_ms up to date after it. */
void wl_listener_poll(wl_lamp *lamp);

/* Acts on a step that the engine has made. */
void wl_listener_end_step(wl_lamp *lamp, wl_event event);

#endif
