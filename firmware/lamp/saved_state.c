#include "saved_state.h"

#include <string.h>

enum {
    NOTES_FORMAT = 1,
    /* So many savings may come at once, and then one in each interval. At that rate the 10,000
     * erasings of the store's two pages last 23 years, or 17 if the counts are saved all they may
     * be. */
    BURST = 32,
    INTERVAL_MS = 150000,
    URGENT_SAVINGS = 2, /* beyond the burst: an off and a mute */
};

void wl_saved_state_init(wl_saved_state *saved, const uint32_t *banks, uint32_t bank_pages)
{
    *saved = (wl_saved_state){0};
    wl_store_init(&saved->store, banks, bank_pages);
    const wl_record *record = wl_store_latest_with_data(&saved->store);
    const wl_notes *notes =
        record && record->bytes == sizeof *notes ? wl_record_data(record) : NULL;
    if (notes && notes->format == NOTES_FORMAT) {
        saved->notes = *notes;
    }
}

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

void wl_saved_state_note(wl_saved_state *saved, wl_sensitivity sensitivity, const wl_counts *counts)
{
    const wl_notes notes = {NOTES_FORMAT, sensitivity, *counts};
    if (memcmp(&notes, &saved->notes, sizeof notes) != 0) {
        saved->notes = notes;
        saved->has_new_notes = true;
    }
}

static void begin_record(wl_saved_state *saved, wl_state state)
{
    wl_store *store = &saved->store;
    wl_store_begin(store, state, 0);
    if (saved->has_new_notes || (wl_store_opens_bank(store) && saved->notes.format != 0)) {
        saved->draft = saved->notes;
        saved->has_new_notes = false;
        wl_store_begin(store, state, sizeof saved->draft);
        wl_store_add(store, &saved->draft, sizeof saved->draft);
    }
    wl_store_commit(store);
}

/* An off or a mute never waits, or a power cut would start the light or the microphone again. Each
 * can come only once after an ordinary saving, and counts towards the burst like any other. */
void wl_saved_state_update(wl_saved_state *saved, wl_state state, uint32_t now_ms)
{
    const wl_state stored = wl_saved_state_read(saved);
    const uint32_t savings = wl_ration_used(&saved->savings, INTERVAL_MS, now_ms);
    if (wl_store_is_busy(&saved->store)) {
        return;
    }
    state = savings < BURST ? state : urgent_part(stored, state);
    /* A new lamp saves at once, so that its first switching need not wait for an erasing. */
    if ((!saved->store.latest || state != stored) && savings < BURST + URGENT_SAVINGS) {
        wl_ration_use(&saved->savings, INTERVAL_MS, now_ms);
        begin_record(saved, state);
    } else if (saved->has_new_notes) {
        begin_record(saved, stored);
    }
}

bool wl_saved_state_is_busy(const wl_saved_state *saved)
{
    return saved->has_new_notes || wl_store_is_busy(&saved->store);
}
