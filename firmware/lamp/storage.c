#include "storage.h"

#include <string.h>

#include "controls.h"
#include "listener.h"
#include "report.h"

enum {
    SETTINGS_PAGES = 3, /* of one bank */
    NAME_PAGES = 1,
    STATE_PAGES = 1,
    /* So many savings of the state may come at once, and then one in each interval. At that rate
     * the 512 places and 10,000 erasings of its two pages last 24 years. */
    STATE_BURST = 32,
    STATE_INTERVAL_MS = 150000,
    STARVED_MS = 100, /* settings that leave the processor no idle time can still be replaced */
};

_Static_assert(2 * (SETTINGS_PAGES + NAME_PAGES + STATE_PAGES) == WL_STORAGE_PAGES, "all pages");
_Static_assert(WL_MAX_SETTINGS_BYTES + WL_RECORD_OVERHEAD_BYTES <= SETTINGS_PAGES * WL_PAGE_BYTES,
               "the largest block fits in a bank");
_Static_assert(sizeof(wl_taught_name) + WL_RECORD_OVERHEAD_BYTES <= NAME_PAGES * WL_PAGE_BYTES,
               "a name fits in a bank");

/* The owner's settings give way to a firmware file with other settings, or another model. */
static uint32_t settings_tag(const wl_config *config)
{
    return wl_crc32(wl_config_settings(config), config->settings_bytes) ^
           wl_crc32(config->model_hash, WL_HASH_DIGITS) ^
           wl_crc32(&config->wiring, sizeof config->wiring);
}

/* A name gives way to any later settings, by the one write that commits those. */
static uint32_t name_tag(const wl_storage *storage)
{
    return storage->tag + (storage->settings.latest ? storage->settings.latest->sequence : 0);
}

static void choose_settings(wl_lamp *lamp)
{
    const wl_config *config = lamp->config;
    const wl_record *own = lamp->storage.settings.latest;
    const void *makers = wl_config_settings(config);
    lamp->settings = &wl_fallback_settings;
    lamp->settings_source = wl_settings_fault(makers, config->settings_bytes, config->model_hash);
    if (own && own->tag == lamp->storage.tag &&
        !wl_settings_fault(wl_record_data(own), own->bytes, config->model_hash)) {
        lamp->settings = wl_record_data(own);
        lamp->settings_source = "owner";
    } else if (!lamp->settings_source) {
        lamp->settings = makers;
        lamp->settings_source = "maker";
    }
}

void wl_storage_init(wl_lamp *lamp)
{
    enum { BOTH_BANKS = 2 * WL_PAGE_BYTES / 4 }; /* words, for each page of a bank */
    wl_storage *storage = &lamp->storage;
    const uint32_t *settings = wl_flash_storage(), *name = settings + SETTINGS_PAGES * BOTH_BANKS;
    wl_store_init(&storage->settings, settings, SETTINGS_PAGES);
    wl_store_init(&storage->name, name, NAME_PAGES);
    wl_store_init(&storage->state, name + NAME_PAGES * BOTH_BANKS, STATE_PAGES);
    storage->tag = settings_tag(lamp->config);
    choose_settings(lamp);
}

wl_state wl_storage_state(const wl_lamp *lamp)
{
    return lamp->storage.state.latest ? (wl_state)lamp->storage.state.latest->tag : 0;
}

const wl_taught_name *wl_storage_taught_name(const wl_lamp *lamp)
{
    const wl_record *record = lamp->storage.name.latest;
    const bool counts = record && record->tag == name_tag(&lamp->storage) &&
                        wl_taught_name_is_valid(wl_record_data(record), record->bytes);
    return counts ? wl_record_data(record) : NULL;
}

static void refuse(wl_lamp *lamp, const char *reason)
{
    wl_report_settings(lamp, "refused", reason);
}

/* An upload whose sender has gone is in nobody's way. */
static bool may_begin(wl_lamp *lamp)
{
    const wl_storage_job job = lamp->storage.job;
    if (job != WL_JOB_NONE && job != WL_JOB_RECEIVING) {
        refuse(lamp, "busy");
        return false;
    }
    return true;
}

void wl_storage_begin_settings(wl_lamp *lamp, uint32_t bytes)
{
    wl_storage *storage = &lamp->storage;
    if (bytes == 0 || bytes % 4 != 0 || bytes > WL_MAX_SETTINGS_BYTES) {
        refuse(lamp, "size");
    } else if (may_begin(lamp)) {
        wl_store_begin(&storage->settings, storage->tag, bytes);
        storage->received_bytes = 0;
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
    if (offset == storage->received_bytes && bytes <= storage->settings.header.bytes - offset) {
        wl_store_add(&storage->settings, memcpy(storage->piece, data, bytes), bytes);
        storage->received_bytes += bytes;
    }
    storage->job = WL_JOB_WRITING;
}

void wl_storage_restore(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    if (may_begin(lamp)) {
        wl_store_begin(&storage->settings, storage->tag, 0);
        wl_store_commit(&storage->settings);
        storage->job = WL_JOB_COMMITTING;
    }
}

void wl_storage_save_name(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    wl_store_begin(&storage->name, name_tag(storage), sizeof lamp->taught);
    wl_store_add(&storage->name, &lamp->taught, sizeof lamp->taught);
    wl_store_commit(&storage->name);
}

/* The engine tries a whole block before it is committed, and hears nothing until the job ends. */
static void end_piece(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    wl_store *store = &storage->settings;
    if (!store->failed && storage->received_bytes < store->header.bytes) {
        storage->job = WL_JOB_RECEIVING;
        wl_report_settings(lamp, "ready", NULL);
        return;
    }
    storage->job = WL_JOB_COMMITTING;
    if (store->failed) {
        return;
    }
    const void *block = wl_record_data(store->draft);
    storage->refusal = wl_settings_fault(block, store->header.bytes, lamp->config->model_hash);
    storage->refusal = storage->refusal ? storage->refusal : wl_listener_try(lamp, block);
    if (!storage->refusal) {
        wl_store_commit(store);
    }
}

static void end_job(wl_lamp *lamp)
{
    wl_storage *storage = &lamp->storage;
    const char *refusal = storage->settings.failed ? "flash_worn" : storage->refusal;
    storage->job = WL_JOB_NONE;
    storage->refusal = NULL;
    choose_settings(lamp);
    wl_controls_find_position(lamp);
    wl_listener_load(lamp);
    if (refusal) {
        refuse(lamp, refusal);
    } else {
        wl_report_settings(lamp, storage->settings.header.bytes > 0 ? "saved" : "restored", NULL);
    }
}

static void save_state(wl_lamp *lamp, wl_state state)
{
    wl_storage *storage = &lamp->storage;
    if (storage->state_savings > 0 && !wl_timer_running(&storage->interval, lamp->now_ms)) {
        storage->state_savings--;
        storage->interval = (wl_timer){lamp->now_ms, STATE_INTERVAL_MS};
    }
    /* A new lamp saves at once, so that its first switching need not wait for an erasing. */
    const bool is_new = !storage->state.latest || state != wl_storage_state(lamp);
    /* One saving is kept for a mute, or a power cut could start the microphone again. */
    const bool mutes = (state & ~wl_storage_state(lamp) & WL_STATE_MUTED) != 0;
    const uint32_t allowed = mutes ? STATE_BURST + 1 : STATE_BURST;
    if (is_new && storage->state_savings < allowed && !wl_store_is_busy(&storage->state)) {
        if (storage->state_savings++ == 0) {
            storage->interval = (wl_timer){lamp->now_ms, STATE_INTERVAL_MS};
        }
        wl_store_begin(&storage->state, state, 0);
        wl_store_commit(&storage->state);
    }
}

static bool has_job(const wl_storage *storage)
{
    return storage->job == WL_JOB_WRITING || storage->job == WL_JOB_COMMITTING;
}

bool wl_storage_is_busy(const wl_lamp *lamp)
{
    const wl_storage *storage = &lamp->storage;
    return has_job(storage) || wl_store_is_busy(&storage->name) ||
           wl_store_is_busy(&storage->state);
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
    } else if (wl_store_is_busy(&storage->name)) {
        wl_store_work(&storage->name);
        if (!wl_store_is_busy(&storage->name)) {
            wl_listener_load(lamp);
            wl_controls_show_verdict(lamp, storage->name.failed ? "flash_worn" : NULL);
        }
    } else if (wl_store_is_busy(&storage->settings)) {
        wl_store_work(&storage->settings);
    } else if (storage->job == WL_JOB_WRITING) {
        end_piece(lamp);
    } else if (storage->job == WL_JOB_COMMITTING) {
        end_job(lamp);
    }
}
