/* Keeps the wl_state and the wl_notes in flash, and saves the state seldom enough that the flash
 * outlasts the lamp.
 *
 * A record's tag is the state, and its data are the notes. The state changes far more often, so a
 * record has data only if the notes have changed or if it is the first of its bank. */
#ifndef WL_SAVED_STATE_H
#define WL_SAVED_STATE_H

#include "ration.h"
#include "sensitivity.h"
#include "state.h"
#include "store.h"
#include "usage.h"

typedef struct {
    uint32_t format;
    wl_sensitivity sensitivity;
    wl_counts counts;
} wl_notes;

typedef struct {
    wl_store store;
    wl_ration savings;
    wl_notes notes; /* the latest, which are all zeros if none were ever saved */
    wl_notes draft; /* those that are being written */
    bool has_new_notes;
} wl_saved_state;

/* Finds the latest record in two banks of `bank_pages` each, and reads the notes. */
void wl_saved_state_init(wl_saved_state *saved, const uint32_t *banks, uint32_t bank_pages);

/* Returns the last that was saved, or 0. */
wl_state wl_saved_state_read(const wl_saved_state *saved);

/* Has these saved by the next update, unless they are saved already. */
void wl_saved_state_note(wl_saved_state *saved, wl_sensitivity sensitivity,
                         const wl_counts *counts);

/* Begins a record if anything is new and may be saved now. The caller then works the store. */
void wl_saved_state_update(wl_saved_state *saved, wl_state state, uint32_t now_ms);

bool wl_saved_state_is_busy(const wl_saved_state *saved);

#endif
