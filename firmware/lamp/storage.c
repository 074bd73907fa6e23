#include "storage.h"

#include <string.h>

enum {
    SETTINGS_PAGES = 3, /* of one bank */
    NAME_PAGES = 1,
    STATE_PAGES = 1,
    STARVED_MS = 100, /* settings that leave the processor no idle time can still be replaced */
};

_Static_assert(2 * (SETTINGS_PAGES + NAME_PAGES + STATE_PAGES) == WL_STORAGE_PAGES, "all pages");
_Static_assert(sizeof(wl_stamp) + WL_MAX_SETTINGS_BYTES + WL_RECORD_OVERHEAD_BYTES <=
                   SETTINGS_PAGES * WL_PAGE_BYTES,
               "the largest block fits in a bank");

static const wl_storage_event NOTHING = {.kind = WL_STORAGE_NOTHING};

static wl_storage_event answer(const char *outcome, const char *refusal)
{
    return (wl_storage_event){WL_STORAGE_ANSWER, refusal ? "refused" : outcome, refusal, NULL};
}

static wl_storage_event refuse(const char *refusal)
{
    return answer(NULL, refusal);
}

/* A damaged firmware file is no reason to erase anything. */
static bool is_obsolete(const wl_owner_settings *settings)
{
    return !wl_owner_block(settings) && !wl_makers_fault(settings->config);
}

void wl_storage_init(wl_storage *storage, const wl_config *config)
{
    enum { BOTH_BANKS = 2 * WL_PAGE_BYTES / 4 }; /* words, for each page of a bank */
    wl_owner_settings *settings = &storage->settings;
    const uint32_t *first = wl_flash_storage(), *names = first + SETTINGS_PAGES * BOTH_BANKS;
    *storage = (wl_storage){
        .settings = {.config = config, .file_stamp = wl_stamp_of(config)},
        .taught = {.settings = settings},
    };
    wl_store_init(&settings->store, first, SETTINGS_PAGES);
    wl_store_init(&storage->taught.store, names, NAME_PAGES);
    wl_learnt_templates_init(&storage->learnt);
    wl_saved_state_init(&storage->state, names + NAME_PAGES * BOTH_BANKS, STATE_PAGES);
    /* Settings that this file replaces are void before the lamp first answers. A record of format 1
     * waits for the review, since a taught name of that format depends on it. */
    const wl_record *record = settings->store.latest;
    if (record && record->tag == WL_OWNER_FORMAT_2 && is_obsolete(settings)) {
        wl_store_clear(&settings->store);
    }
    wl_choose_settings(settings);
    if (!wl_makers_fault(config)) {
        wl_taught_phrases_review(&storage->taught);
        storage->job = WL_JOB_REVIEWING;
    }
}

/* An upload whose sender has gone is in nobody's way. */
static bool has_job(const wl_storage *storage)
{
    return storage->job != WL_JOB_NONE && storage->job != WL_JOB_RECEIVING;
}

static void begin_record(wl_storage *storage, uint32_t block_bytes, uint32_t model_crc)
{
    wl_store *store = &storage->settings.store;
    storage->draft_stamp = storage->settings.file_stamp;
    storage->draft_stamp.model_crc = model_crc;
    wl_store_begin_apart(store, WL_OWNER_FORMAT_2, sizeof(wl_stamp) + block_bytes);
    wl_store_add(store, &storage->draft_stamp, sizeof(wl_stamp));
}

static uint32_t draft_block_bytes(const wl_storage *storage)
{
    return storage->settings.store.header.bytes - (uint32_t)sizeof(wl_stamp);
}

wl_storage_event wl_storage_begin_settings(wl_storage *storage, uint32_t bytes)
{
    if (bytes == 0 || bytes % 4 != 0 || bytes > WL_MAX_SETTINGS_BYTES) {
        return refuse("size");
    }
    if (has_job(storage)) {
        return refuse("busy");
    }
    begin_record(storage, bytes, storage->settings.file_stamp.model_crc);
    storage->received_bytes = 0;
    storage->outcome = "saved";
    storage->job = WL_JOB_WRITING;
    return NOTHING;
}

/* A piece that is out of turn is answered with the count so far, so a sender may repeat any. */
wl_storage_event wl_storage_add_settings(wl_storage *storage, uint32_t offset, const uint8_t *data,
                                         uint32_t bytes)
{
    if (storage->job != WL_JOB_RECEIVING) {
        return refuse(storage->job == WL_JOB_NONE ? "not_begun" : "busy");
    }
    if (offset == storage->received_bytes && bytes <= draft_block_bytes(storage) - offset) {
        wl_store_add(&storage->settings.store, memcpy(storage->piece, data, bytes), bytes);
        storage->received_bytes += bytes;
    }
    storage->job = WL_JOB_WRITING;
    return NOTHING;
}

/* Takes up the settings that are now stored, and starts to erase those before them. */
static wl_storage_event end_commit(wl_storage *storage)
{
    storage->refusal = storage->settings.store.failed ? "flash_worn" : storage->refusal;
    wl_choose_settings(&storage->settings);
    wl_store_erase_spare(&storage->settings.store);
    storage->job = WL_JOB_ERASING;
    if (!storage->outcome) {
        return NOTHING;
    }
    wl_taught_phrases_review(&storage->taught);
    return (wl_storage_event){.kind = WL_STORAGE_SETTINGS_CHOSEN, .refusal = storage->refusal};
}

wl_storage_event wl_storage_restore(wl_storage *storage)
{
    if (has_job(storage) && storage->outcome) {
        return refuse("busy");
    }
    wl_taught_phrases_clear(&storage->taught);
    wl_learnt_templates_clear(&storage->learnt);
    wl_store_clear(&storage->settings.store);
    storage->outcome = "restored";
    storage->refusal =
        storage->taught.store.failed || storage->learnt.store.failed ? "flash_worn" : NULL;
    return end_commit(storage);
}

/* After an update the owner's block gets the new file's stamp, by which the next file is judged. */
static wl_storage_event review(wl_storage *storage)
{
    wl_owner_settings *settings = &storage->settings;
    const wl_stamp stamp = wl_owner_stamp(settings);
    storage->job = WL_JOB_COMMITTING;
    if (is_obsolete(settings)) {
        wl_store_clear(&settings->store);
    } else if (stamp.release_crc != settings->file_stamp.release_crc) {
        begin_record(storage, settings->in_force->size_bytes, stamp.model_crc);
        storage->job = WL_JOB_COPYING;
    }
    return NOTHING;
}

static wl_storage_event copy_block(wl_storage *storage)
{
    wl_owner_settings *settings = &storage->settings;
    wl_store_add(&settings->store, settings->in_force, settings->in_force->size_bytes);
    wl_store_commit(&settings->store);
    storage->job = WL_JOB_COMMITTING;
    return NOTHING;
}

/* The engine tries a whole block before it is committed, and hears nothing until that is done. */
static wl_storage_event end_piece(wl_storage *storage)
{
    const wl_store *store = &storage->settings.store;
    if (!store->failed && storage->received_bytes < draft_block_bytes(storage)) {
        storage->job = WL_JOB_RECEIVING;
        return answer("ready", NULL);
    }
    storage->job = WL_JOB_COMMITTING;
    if (store->failed) {
        return NOTHING;
    }
    const void *block = (const wl_stamp *)wl_record_data(store->draft) + 1;
    storage->refusal = wl_owner_fault(storage->settings.config, block, storage->received_bytes);
    return storage->refusal ? NOTHING
                            : (wl_storage_event){.kind = WL_STORAGE_BLOCK_RECEIVED, .block = block};
}

void wl_storage_judge_block(wl_storage *storage, const char *fault)
{
    storage->refusal = fault;
    if (!fault) {
        wl_store_commit(&storage->settings.store);
    }
}

static wl_storage_event end_job(wl_storage *storage)
{
    const wl_storage_event event =
        storage->outcome ? answer(storage->outcome, storage->refusal) : NOTHING;
    storage->job = WL_JOB_NONE;
    storage->outcome = storage->refusal = NULL;
    return event;
}

static wl_storage_event advance_job(wl_storage *storage)
{
    static wl_storage_event (*const STEPS[])(wl_storage *) = {
        [WL_JOB_REVIEWING] = review,  [WL_JOB_COPYING] = copy_block,
        [WL_JOB_WRITING] = end_piece, [WL_JOB_COMMITTING] = end_commit,
        [WL_JOB_ERASING] = end_job,
    };
    return STEPS[storage->job](storage);
}

bool wl_storage_is_busy(const wl_storage *storage)
{
    return has_job(storage) || wl_taught_phrases_are_busy(&storage->taught) ||
           wl_learnt_templates_are_busy(&storage->learnt) ||
           wl_saved_state_is_busy(&storage->state);
}

wl_storage_event wl_storage_poll(wl_storage *storage, wl_state state, bool audio_waits,
                                 uint32_t now_ms)
{
    if (audio_waits && now_ms - storage->idle_ms < STARVED_MS) {
        return NOTHING;
    }
    storage->idle_ms = now_ms;
    wl_saved_state_update(&storage->state, state, now_ms);
    if (wl_store_is_busy(&storage->state.store)) {
        wl_store_work(&storage->state.store);
    } else if (wl_taught_phrases_are_busy(&storage->taught)) {
        if (wl_taught_phrases_work(&storage->taught)) {
            const char *refusal = storage->taught.store.failed ? "flash_worn" : NULL;
            return (wl_storage_event){.kind = WL_STORAGE_ENROLMENT_SAVED, .refusal = refusal};
        }
    } else if (wl_learnt_templates_are_busy(&storage->learnt)) {
        if (wl_learnt_templates_work(&storage->learnt)) {
            const char *refusal = storage->learnt.store.failed ? "flash_worn" : NULL;
            return (wl_storage_event){.kind = WL_STORAGE_TEMPLATE_SAVED, .refusal = refusal};
        }
    } else if (wl_store_is_busy(&storage->settings.store)) {
        wl_store_work(&storage->settings.store);
    } else if (has_job(storage)) {
        return advance_job(storage);
    }
    return NOTHING;
}
