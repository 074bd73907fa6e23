/* The name switch and the mute switch. */
#ifndef WL_SWITCHES_H
#define WL_SWITCHES_H

#include "board.h"
#include "debounce.h"

typedef struct {
    wl_debounce name, mute;
    uint32_t position; /* of the name switch: always below the count of names */
} wl_switches;

void wl_switches_init(wl_switches *switches, wl_contacts contacts, uint32_t name_count);
void wl_switches_poll(wl_switches *switches, wl_contacts contacts, uint32_t name_count,
                      uint32_t now_ms);

/* Sets the position again. Call it when the count of names may have changed. */
void wl_switches_find_position(wl_switches *switches, uint32_t name_count);

#endif
