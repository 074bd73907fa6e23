/* From the audio queue to requests to the relay, and the watch over the microphone. */
#ifndef WL_LISTENER_H
#define WL_LISTENER_H

#include "lamp.h"

/* Checks the model and starts the engine, or sets lamp->model_fault. */
void wl_listener_init(wl_lamp *lamp);

/* Takes a hop if one waits, and brings lamp->now_ms up to date after it. */
void wl_listener_poll(wl_lamp *lamp);

#endif
