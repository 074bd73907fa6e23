#include "switches.h"

enum { NAME_HOLD_MS = 100 }; /* long enough not to stop at a position that the knob passes */

/* With no contact closed, or two, the switch is on its way, and the last position holds. */
void wl_switches_find_position(wl_switches *switches, uint32_t name_count)
{
    switches->position = switches->position < name_count ? switches->position : 0;
    for (uint32_t position = 0; position < name_count; position++) {
        if (switches->name.steady == 1U << position) {
            switches->position = position;
        }
    }
}

void wl_switches_init(wl_switches *switches, wl_contacts contacts, uint32_t name_count)
{
    *switches = (wl_switches){
        .name = {.steady = contacts.switch_contacts, .latest = contacts.switch_contacts},
        .mute = {.steady = contacts.mute_closed, .latest = contacts.mute_closed},
    };
    wl_switches_find_position(switches, name_count);
}

void wl_switches_poll(wl_switches *switches, wl_contacts contacts, uint32_t name_count,
                      uint32_t now_ms)
{
    wl_debounce_step(&switches->mute, contacts.mute_closed, now_ms, WL_BOUNCE_MS);
    if (wl_debounce_step(&switches->name, contacts.switch_contacts, now_ms, NAME_HOLD_MS)) {
        wl_switches_find_position(switches, name_count);
    }
}
