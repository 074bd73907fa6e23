/* Keeps the taught names in flash: one for each position of the name switch. Main loop only.
 *
 * A taught name stands in for the typed name that its position had at the lesson. It is erased
 * when that position gets another name, and outlives every other change of settings or firmware. */
#ifndef WL_TAUGHT_NAMES_H
#define WL_TAUGHT_NAMES_H

#include "lamp.h"

/* Returns whether a name is in force at a position. `found` then points into the flash, and is
 * valid until the next wl_taught_names_work. */
bool wl_taught_names_find(const wl_lamp *lamp, uint32_t position, wl_stored_name *found);

/* Whether any position has a name in force. */
bool wl_taught_names_exist(const wl_lamp *lamp);

/* Starts to save lamp->taught, which must stay as it is while storage.names.has_lesson. Returns
 * false if it does not fit beside the names of the other positions. */
bool wl_taught_names_save(wl_lamp *lamp);

/* Has the names that lamp->settings replace erased. Call it whenever those have been chosen. */
void wl_taught_names_review(wl_lamp *lamp);

/* Forgets every name at once, and has them erased. */
void wl_taught_names_clear(wl_lamp *lamp);

bool wl_taught_names_are_busy(const wl_lamp *lamp);

/* Does one slice of the work. Returns true when the saving of a lesson has ended, and
 * storage.names.store.failed then tells how. */
bool wl_taught_names_work(wl_lamp *lamp);

#endif
