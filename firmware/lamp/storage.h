/* What the lamp keeps in flash: its owner's settings, a taught name, and the state of the light.
 * Main loop only. Flash is written only while no audio waits. */
#ifndef WL_STORAGE_H
#define WL_STORAGE_H

#include "lamp.h"

/* Finds the records, and sets lamp->settings. */
void wl_storage_init(wl_lamp *lamp);

/* Returns the last that was saved, or 0. */
wl_state wl_storage_state(const wl_lamp *lamp);

/* Returns NULL if none has been taught since the settings last changed. */
const wl_taught_name *wl_storage_taught_name(const wl_lamp *lamp);

/* Each of the next four ends with a line in the log. */
void wl_storage_begin_settings(wl_lamp *lamp, uint32_t bytes);
void wl_storage_add_settings(wl_lamp *lamp, uint32_t offset, const uint8_t *data, uint32_t bytes);
void wl_storage_restore(wl_lamp *lamp);
void wl_storage_save_name(wl_lamp *lamp); /* lamp->taught, which must stay while it is busy */

bool wl_storage_is_busy(const wl_lamp *lamp);

/* Does a slice of writing, and saves `state` when it has changed. */
void wl_storage_poll(wl_lamp *lamp, wl_state state);

#endif
