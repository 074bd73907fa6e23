#include "storage.h"

#include <string.h>

#include "controls.h"
#include "listener.h"
#include "owner_settings.h"
#include "report.h"
#include "taught_names.h"

enum {
    SETTINGS_PAGES = 3, /* of one bank */
    NAME_PAGES = 1,
    STATE_PAGES = 1,
    /* So many savings of the state may come at once, and then one in each interval. At that rate
     * the 512 places and 10,000 erasings of its two pages last 24 years. */
    STATE_BURST = 32,
    STATE_INTERVAL_MS = 150000,
    URGENT_SAVINGS = 2, /* beyond the burst: an off and a mute */
    STARVED_MS = 100,   /* settings that leave the processor no idle time can still be replaced */
};

_Static_assert(2 * (SETTINGS_PAGES + NAME_PAGES + STATE_PAGES) == WL_STORAGE_PAGES, "all pages");
_Static_assert(sizeof(wl_stamp) + WL_MAX_SETTINGS_BYTES + WL_RECORD_OVERHEAD_BYTES <=
                   SETTINGS_PAGES * WL_PAGE_BYTES,
               "the largest block fits in a bank");

/* A damaged firmware file is no reason to erase anything. */
static bool is_obsolete(const wl_lamp *lamp)
{
    return !wl_owner_settings(lamp) && !wl_makers_fault(lamp->config);
}

void wl_storage_init(wl_lamp *lamp)
{
    enum { BOTH_BANKS = 2 * WL_PAGE_BYTES / 4 }; /* words, for each page of a bank */
    wl_storage *storage = &lamp->storage;
    const uint32_t *settings = wl_flash_storage(), *name = settings + SETTINGS_PAGES * BOTH_BANKS;
    wl_store_init(&storage->settings, settings, SETTINGS_PAGES);
    wl_store_init(&storage->names.store, name, NAME_PAGES);
    wl_store_init(&storage->state, name + NAME_PAGES * BOTH_BANKS, STATE_PAGES);
    storage->file_stamp = wl_stamp_of(lamp->config);
    /* Settings that this file replaces are void before the lamp first answers. A record of format 1
     * waits for the review, since a taught name of that format depends on it. */
    const wl_record *record = storage->settings.latest;
    if (record && record->tag == WL_OWNER_FORMAT_2 && is_obsolete(lamp)) {
        wl_store_clear(&storage->settings);
    }
    wl_choose_settings(lamp);
    if (!wl_makers_fault(lamp->config)) {
        wl_taught_names_review(lamp);
        storage->job = WL_JOB_REVIEWING;
    }
}

wl_state wl_storage_state(const wl_lamp *lamp)
{
    return lamp->storage.state.latest ? (wl_state)lamp->storage.state.latest->tag : 0;
}

static void refuse(wl_lamp *lamp, const char *reason)
{
    wl_report_settings(lamp, "refused", reason);
}

/* An upload whose sender has gone is in nobody's way. */
static bool has_job(const wl_storage *storage)
{
    return storage->job != WL_JOB_NONE && storage->job != WL_JOB_RECEIVING;
}

static void begin_record(wl_storage *storage, uint32_t block_bytes, uint32_t model_crc)
{
    storage->draft_stamp = storage->file_stamp;
    storage->draft_stamp.model_crc = model_crc;
    wl_store_begin_apart(&storage->settings, WL_OWNER_FORMAT_2, sizeof(wl_stamp) + block_bytes);
    wl_store_add(&storage->settings, &storage->draft_stamp, sizeof(wl_stamp));
}

static uint32_t draft_block_bytes(const wl_storage *storage)
{
    return storage->settings.header.bytes - (uint32_t)sizeof(wl_stamp);
}

void wl_storage_begin_settings(wl_lamp *lamp, uint32_t bytes)
{
    wl_storage *storage = &lamp->storage;
    if (bytes == 0 || bytes % 4 != 0 || bytes > WL_MAX_SETTINGS_BYTES) {
        refuse(lamp, "size");
    } else if (has_job(storage)) {
        refuse(lamp, "busy");
    } else {
        begin_record(storage, bytes, storage->file_stamp.model_crc);
        storage->received_bytes = 0;
        storage->outcome = "saved";
        storage->job = WL_JOB_WRITING;
    }
}

/* A piece that is out of turn is answered with the count so far, so a sender may repeat any. */
void wl_storage_add_settings(wl_lamp *lamp, uint32_t offset, const uint8_t *data, uint32_t bytes)
{
    wl_storage *storage = &lamp->storage;
    if (storage->job != WL_JOB_RECEIVING) {
        refuse(lamp, storage->job == WL_JOB_NONE ? "not_begun" : "busy");
        return;
    }
    if (offset == storage->received_bytes && bytes <= draft_block_bytes(storage) - offset) {
        wl_store_add(&storage->settings, memcpy(storage->piece, data, bytes), bytes);
        storage->received_bytes += bytes;
    }
    storage->job = WL_JOB_WRITING;
}

/* Takes up the settings that are now stored, and starts to erase those before them. */
static void end_commit(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    storage->refusal = storage->settings.failed ? "flash_worn" : storage->refusal;
    wl_choose_settings(lamp);
    if (storage->outcome) {
        wl_controls_find_position(lamp);
        wl_listener_load(lamp);
        wl_taught_names_review(lamp);
    }
    wl_store_erase_spare(&storage->settings);
    storage->job = WL_JOB_ERASING;
}

void wl_storage_restore(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    if (has_job(storage) && storage->outcome) {
        refuse(lamp, "busy");
        return;
    }
    wl_taught_names_clear(lamp);
    wl_store_clear(&storage->settings);
    storage->outcome = "restored";
    storage->refusal = storage->names.store.failed ? "flash_worn" : NULL;
    end_commit(lamp);
}

/* After an update the owner's block gets the new file's stamp, by which the next file is judged. */
static void review(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    const wl_stamp stamp = wl_owner_stamp(lamp);
    storage->job = WL_JOB_COMMITTING;
    if (is_obsolete(lamp)) {
        wl_store_clear(&storage->settings);
    } else if (stamp.release_crc != storage->file_stamp.release_crc) {
        begin_record(storage, lamp->settings->size_bytes, stamp.model_crc);
        storage->job = WL_JOB_COPYING;
    }
}

static void copy_block(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    wl_store_add(&storage->settings, lamp->settings, lamp->settings->size_bytes);
    wl_store_commit(&storage->settings);
    storage->job = WL_JOB_COMMITTING;
}

/* The engine tries a whole block before it is committed, and hears nothing until that is done. */
static void end_piece(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    wl_store *store = &storage->settings;
    if (!store->failed && storage->received_bytes < draft_block_bytes(storage)) {
        storage->job = WL_JOB_RECEIVING;
        wl_report_settings(lamp, "ready", NULL);
        return;
    }
    storage->job = WL_JOB_COMMITTING;
    if (store->failed) {
        return;
    }
    const void *block = (const wl_stamp *)wl_record_data(store->draft) + 1;
    storage->refusal = wl_owner_fault(lamp->config, block, storage->received_bytes);
    storage->refusal = storage->refusal ? storage->refusal : wl_listener_try(lamp, block);
    if (!storage->refusal) {
        wl_store_commit(store);
    }
}

static void end_job(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    if (storage->outcome) {
        wl_report_settings(lamp, storage->refusal ? "refused" : storage->outcome, storage->refusal);
    }
    storage->job = WL_JOB_NONE;
    storage->outcome = storage->refusal = NULL;
}

static void advance_job(wl_lamp *lamp)
{
    static void (*const STEPS[])(wl_lamp *) = {
        [WL_JOB_REVIEWING] = review,  [WL_JOB_COPYING] = copy_block,
        [WL_JOB_WRITING] = end_piece, [WL_JOB_COMMITTING] = end_commit,
        [WL_JOB_ERASING] = end_job,
    };
    STEPS[lamp->storage.job](lamp);
}

/* Returns the stored state, with no change but that the light is off or the lamp is muted. */
static wl_state urgent_part(wl_state stored, wl_state state)
{
    const uint32_t kept = state & WL_STATE_ON ? stored : stored & ~(uint32_t)WL_STATE_LIT;
    return (wl_state)(kept | (state & WL_STATE_MUTED));
}

/* An off or a mute never waits, or a power cut would start the light or the microphone again. Each
 * can come only once after an ordinary saving, and counts towards the burst like any other. */
static void save_state(wl_lamp *lamp, wl_state state)
{
    wl_storage *storage = &lamp->storage;
    if (storage->state_savings > 0 && !wl_timer_running(&storage->interval, lamp->now_ms)) {
        storage->state_savings--;
        storage->interval = (wl_timer){lamp->now_ms, STATE_INTERVAL_MS};
    }
    if (storage->state_savings >= STATE_BURST) {
        state = urgent_part(wl_storage_state(lamp), state);
    }
    /* A new lamp saves at once, so that its first switching need not wait for an erasing. */
    const bool is_new = !storage->state.latest || state != wl_storage_state(lamp);
    if (is_new && storage->state_savings < STATE_BURST + URGENT_SAVINGS &&
        !wl_store_is_busy(&storage->state)) {
        if (storage->state_savings++ == 0) {
            storage->interval = (wl_timer){lamp->now_ms, STATE_INTERVAL_MS};
        }
        wl_store_begin(&storage->state, state, 0);
        wl_store_commit(&storage->state);
    }
}

bool wl_storage_is_busy(const wl_lamp *lamp)
{
    const wl_storage *storage = &lamp->storage;
    return has_job(storage) || wl_taught_names_are_busy(lamp) || wl_store_is_busy(&storage->state);
}

void wl_storage_poll(wl_lamp *lamp, wl_state state)
{
    wl_storage *storage = &lamp->storage;
    if (wl_audio_queue_peek(&lamp->audio) && lamp->now_ms - storage->idle_ms < STARVED_MS) {
        return;
    }
    storage->idle_ms = lamp->now_ms;
    save_state(lamp, state);
    if (wl_store_is_busy(&storage->state)) {
        wl_store_work(&storage->state);
    } else if (wl_taught_names_are_busy(lamp)) {
        if (wl_taught_names_work(lamp)) {
            wl_listener_load(lamp);
            wl_controls_show_verdict(lamp, storage->names.store.failed ? "flash_worn" : NULL);
        }
    } else if (wl_store_is_busy(&storage->settings)) {
        wl_store_work(&storage->settings);
    } else if (has_job(storage)) {
        advance_job(lamp);
    }
}
