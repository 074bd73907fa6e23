#include "saved_state.h"

enum {
    /* So many savings may come at once, and then one in each interval. At that rate the 512 places
     * and 10,000 erasings of the store's two pages last 24 years. */
    BURST = 32,
    INTERVAL_MS = 150000,
    URGENT_SAVINGS = 2, /* beyond the burst: an off and a mute */
};

wl_state wl_saved_state_read(const wl_saved_state *saved)
{
    return saved->store.latest ? (wl_state)saved->store.latest->tag : 0;
}

/* Returns the stored state, with no change but that the light is off or the lamp is muted. */
static wl_state urgent_part(wl_state stored, wl_state state)
{
    const uint32_t kept = state & WL_STATE_ON ? stored : stored & ~(uint32_t)WL_STATE_LIT;
    return (wl_state)(kept | (state & WL_STATE_MUTED));
}

/* An off or a mute never waits, or a power cut would start the light or the microphone again. Each
 * can come only once after an ordinary saving, and counts towards the burst like any other. */
void wl_saved_state_update(wl_saved_state *saved, wl_state state, uint32_t now_ms)
{
    if (saved->savings > 0 && !wl_timer_running(&saved->interval, now_ms)) {
        saved->savings--;
        saved->interval = (wl_timer){now_ms, INTERVAL_MS};
    }
    if (saved->savings >= BURST) {
        state = urgent_part(wl_saved_state_read(saved), state);
    }
    /* A new lamp saves at once, so that its first switching need not wait for an erasing. */
    const bool is_new = !saved->store.latest || state != wl_saved_state_read(saved);
    if (is_new && saved->savings < BURST + URGENT_SAVINGS && !wl_store_is_busy(&saved->store)) {
        if (saved->savings++ == 0) {
            saved->interval = (wl_timer){now_ms, INTERVAL_MS};
        }
        wl_store_begin(&saved->store, state, 0);
        wl_store_commit(&saved->store);
    }
}
