/* Follows contacts once they have stopped bouncing. */
#ifndef WL_DEBOUNCE_H
#define WL_DEBOUNCE_H

#include <stdbool.h>
#include <stdint.h>

enum { WL_BOUNCE_MS = 30 }; /* by which a button's or a slide switch's contact has settled */

typedef struct {
    uint32_t steady; /* the last reading that held */
    uint32_t latest, since_ms;
} wl_debounce;

/* Returns true at the moment when a new reading has held for `hold_ms`. */
static inline bool wl_debounce_step(wl_debounce *contacts, uint32_t reading, uint32_t now_ms,
                                    uint32_t hold_ms)
{
    if (reading != contacts->latest) {
        contacts->latest = reading;
        contacts->since_ms = now_ms;
    }
    if (reading == contacts->steady || now_ms - contacts->since_ms < hold_ms) {
        return false;
    }
    contacts->steady = reading;
    return true;
}

#endif
