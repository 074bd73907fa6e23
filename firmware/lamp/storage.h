/* What the lamp keeps in flash: its owner's settings, its taught names and the light's state.
 * Main loop only. Flash is written only while no audio waits. */
#ifndef WL_STORAGE_H
#define WL_STORAGE_H

#include "lamp.h"

/* Finds the records, and sets lamp->settings. Later polls erase what no longer holds. */
void wl_storage_init(wl_lamp *lamp);

/* Returns the last that was saved, or 0. */
wl_state wl_storage_state(const wl_lamp *lamp);

/* Each of the next three ends with a line in the log, once all that it replaces is erased. */
void wl_storage_begin_settings(wl_lamp *lamp, uint32_t bytes);
void wl_storage_add_settings(wl_lamp *lamp, uint32_t offset, const uint8_t *data, uint32_t bytes);
void wl_storage_restore(wl_lamp *lamp);

bool wl_storage_is_busy(const wl_lamp *lamp);

/* Does a slice of writing, and saves `state` when it has changed. */
void wl_storage_poll(wl_lamp *lamp, wl_state state);

#endif
