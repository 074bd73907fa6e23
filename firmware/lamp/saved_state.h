/* Keeps the wl_state in flash, and saves it seldom enough that the flash outlasts the lamp. */
#ifndef WL_SAVED_STATE_H
#define WL_SAVED_STATE_H

#include "state.h"
#include "store.h"
#include "timer.h"

typedef struct {
    wl_store store;
    uint32_t savings; /* that count towards a burst */
    wl_timer interval;
} wl_saved_state;

/* Returns the last that was saved, or 0. */
wl_state wl_saved_state_read(const wl_saved_state *saved);

/* Begins a record if `state` is new and may be saved now. The caller then works the store. */
void wl_saved_state_update(wl_saved_state *saved, wl_state state, uint32_t now_ms);

#endif
