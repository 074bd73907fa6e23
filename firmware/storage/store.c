#include "store.h"

#include "model.h"

enum {
    PAGE_WORDS = WL_PAGE_BYTES / 4,
    HEADER_WORDS = sizeof(wl_record) / 4,
    WORDS_A_SLICE = 16,
};

static size_t words_of(const wl_record *record)
{
    return (WL_RECORD_OVERHEAD_BYTES + (size_t)record->bytes) / 4;
}

static uint32_t checksum(const wl_record *record)
{
    return wl_crc32(record, sizeof *record + record->bytes);
}

static bool is_whole(const uint32_t *place, size_t room_words)
{
    const wl_record *record = (const wl_record *)place;
    return room_words > HEADER_WORDS && record->bytes % 4 == 0 &&
           record->bytes / 4 < room_words - HEADER_WORDS &&
           place[words_of(record) - 1] == checksum(record);
}

void wl_store_init(wl_store *store, const uint32_t *banks, uint32_t bank_pages)
{
    *store = (wl_store){.banks = banks, .bank_words = bank_pages * PAGE_WORDS};
    for (size_t bank = 0; bank < 2; bank++) {
        const uint32_t *at = banks + bank * store->bank_words, *end = at + store->bank_words;
        while (is_whole(at, (size_t)(end - at))) {
            const wl_record *record = (const wl_record *)at;
            if (!store->latest || (int32_t)(record->sequence - store->latest->sequence) > 0) {
                store->latest = record;
            }
            at += words_of(record);
        }
    }
}

static bool is_clean(const uint32_t *place, const uint32_t *end, size_t words)
{
    bool clean = words <= (size_t)(end - place);
    for (size_t i = 0; clean && i < words; i++) {
        clean = place[i] == UINT32_MAX;
    }
    return clean;
}

static bool is_in_second_bank(const wl_store *store, const void *place)
{
    return (const uint32_t *)place >= store->banks + store->bank_words;
}

const wl_record *wl_store_next(const wl_store *store, const wl_record *record)
{
    if (record == store->latest) {
        return NULL;
    }
    const size_t bank = is_in_second_bank(store, store->latest) ? store->bank_words : 0;
    return (const void *)(record ? (const uint32_t *)record + words_of(record)
                                 : store->banks + bank);
}

const wl_record *wl_store_latest_with_data(const wl_store *store)
{
    const wl_record *record = NULL, *found = NULL;
    while ((record = wl_store_next(store, record)) != NULL) {
        found = record->bytes > 0 ? record : found;
    }
    return found;
}

/* A bank that looks erased may have been cut off in the erasing, so none is taken on trust. */
void wl_store_begin_apart(wl_store *store, uint32_t tag, uint32_t bytes)
{
    const wl_record *latest = store->latest;
    const bool takes_second = latest && !is_in_second_bank(store, latest);
    store->header = (wl_record){latest ? latest->sequence + 1 : 1, bytes, tag};
    store->draft = (const wl_record *)(store->banks + (takes_second ? store->bank_words : 0));
    store->slices_left = store->bank_words / PAGE_WORDS * WL_ERASE_SLICES;
    store->written = store->sweep_slices = 0;
    store->given = HEADER_WORDS;
    store->committing = store->failed = false;
}

void wl_store_begin(wl_store *store, uint32_t tag, uint32_t bytes)
{
    wl_store_begin_apart(store, tag, bytes);
    if (store->latest) {
        const uint32_t *next = (const uint32_t *)store->latest + words_of(store->latest);
        const size_t banks = is_in_second_bank(store, store->latest) ? 2 : 1;
        if (is_clean(next, store->banks + banks * store->bank_words, words_of(&store->header))) {
            store->draft = (const wl_record *)next;
            store->slices_left = 0;
        }
    }
}

void wl_store_add(wl_store *store, const void *data, uint32_t bytes)
{
    store->data = data;
    store->given += bytes / 4;
}

void wl_store_commit(wl_store *store)
{
    store->committing = true;
}

void wl_store_erase_spare(wl_store *store)
{
    store->draft = NULL;
    store->sweep_slices = 2 * store->bank_words / PAGE_WORDS * WL_ERASE_SLICES;
}

/* A bank whose first record is not whole counts as empty. The latest record's bank goes last, so
 * that a power cut cannot bring an older record back. */
void wl_store_clear(wl_store *store)
{
    const bool latest_is_second = store->latest && is_in_second_bank(store, store->latest);
    for (size_t turn = 0; turn < 2; turn++) {
        const uint32_t *bank =
            store->banks + (latest_is_second ? turn : 1 - turn) * store->bank_words;
        if (is_whole(bank, store->bank_words)) {
            wl_flash_write(bank + words_of((const wl_record *)bank) - 1, 0);
        }
    }
    wl_store_init(store, store->banks, store->bank_words / PAGE_WORDS);
    store->failed = store->latest != NULL;
    wl_store_erase_spare(store);
}

bool wl_store_is_busy(const wl_store *store)
{
    return store->sweep_slices > 0 ||
           (store->draft && (store->written < store->given || store->committing));
}

static void sweep(wl_store *store)
{
    const size_t index = (store->sweep_slices - 1) / WL_ERASE_SLICES;
    const uint32_t *page = store->banks + index * PAGE_WORDS;
    const bool is_untouched = store->sweep_slices % WL_ERASE_SLICES == 0;
    const bool is_kept =
        store->latest && is_in_second_bank(store, store->latest) == is_in_second_bank(store, page);
    if (is_untouched && (is_kept || is_clean(page, page + PAGE_WORDS, PAGE_WORDS))) {
        store->sweep_slices -= WL_ERASE_SLICES;
    } else {
        store->sweep_slices--;
        wl_flash_erase_slice(page);
    }
}

static bool write_next(wl_store *store, uint32_t word)
{
    const uint32_t *place = (const uint32_t *)store->draft + store->written++;
    wl_flash_write(place, word);
    if (*place != word) {
        store->failed = true;
        store->draft = NULL;
    }
    return !store->failed;
}

static uint32_t next_word(wl_store *store)
{
    const uint32_t header[] = {store->header.sequence, store->header.bytes, store->header.tag};
    return store->written < HEADER_WORDS ? header[store->written] : *store->data++;
}

void wl_store_work(wl_store *store)
{
    if (!wl_store_is_busy(store)) {
        return;
    }
    if (store->sweep_slices > 0) {
        sweep(store);
    } else if (store->slices_left > 0) {
        const size_t page = --store->slices_left / WL_ERASE_SLICES;
        wl_flash_erase_slice((const uint32_t *)store->draft + page * PAGE_WORDS);
    } else if (store->written < store->given) {
        const uint32_t end = store->written + WORDS_A_SLICE;
        while (write_next(store, next_word(store)) && store->written < store->given &&
               store->written < end) {
        }
    } else if (write_next(store, checksum(store->draft))) {
        store->latest = store->draft;
        store->draft = NULL;
    }
}
