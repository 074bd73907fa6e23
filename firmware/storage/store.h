/* Keeps the latest version of one thing in flash, through a power cut at any moment.
 *
 * Records are appended to one of two banks. When one finds no clean room, the other bank is erased
 * for it, so the latest is never touched, and the two wear alike. A record counts only once its
 * last word, the checksum, is written. All writing is done in slices of up to 2 ms.
 *
 * Older records stay readable until their bank is erased. A caller that must leave none behind
 * begins each record apart, and then erases the spare bank. */
#ifndef WL_STORE_H
#define WL_STORE_H

#include <stdbool.h>
#include <stddef.h>

#include "flash.h"

/* Its data follow, and then the CRC-32 of both. */
typedef struct {
    uint32_t sequence; /* one more than the last record's */
    uint32_t bytes;    /* of data: a multiple of 4 */
    uint32_t tag;      /* the caller's */
} wl_record;

enum { WL_RECORD_OVERHEAD_BYTES = sizeof(wl_record) + 4 };

typedef struct {
    const uint32_t *banks;
    uint32_t bank_words;
    const wl_record *latest; /* or NULL */

    const wl_record *draft;  /* where the record in hand goes, or NULL */
    wl_record header;        /* its first words */
    uint32_t slices_left;    /* of erasing its bank */
    uint32_t written, given; /* its words, with the header's */
    const uint32_t *data;    /* those that are given and not yet written */
    uint32_t sweep_slices;   /* left of the pass that erases the spare pages */
    bool committing;
    bool failed; /* the last draft was dropped, because the flash did not take a word */
} wl_store;

/* Finds the latest record in two banks of `bank_pages` each. */
void wl_store_init(wl_store *store, const uint32_t *banks, uint32_t bank_pages);

/* Returns the record after one in the latest's bank, or for NULL its first. The last gives NULL. */
const wl_record *wl_store_next(const wl_store *store, const wl_record *record);

/* Returns the latest record that has any data, among those of the latest's bank, or NULL. */
const wl_record *wl_store_latest_with_data(const wl_store *store);

/* Starts a draft in place of any other. With the overhead, `bytes` must fit in a bank. */
void wl_store_begin(wl_store *store, uint32_t tag, uint32_t bytes);

/* The same, but never beside the latest record, so that wl_store_erase_spare can remove that. */
void wl_store_begin_apart(wl_store *store, uint32_t tag, uint32_t bytes);

/* Whether the draft that has just been begun is the first record of its bank. */
static inline bool wl_store_opens_bank(const wl_store *store)
{
    return store->slices_left > 0;
}

/* Gives the draft's next bytes, a multiple of 4, once the last are written. `data` is 4-byte
 * aligned, and stays as it is while the store is busy. */
void wl_store_add(wl_store *store, const void *data, uint32_t bytes);

/* Makes the draft the latest record, as soon as it is written. All its data have been given. */
void wl_store_commit(wl_store *store);

/* Drops any draft, and starts to erase every page outside the latest record's bank that holds
 * anything. A new draft ends that. */
void wl_store_erase_spare(wl_store *store);

/* Makes every record void at once, and starts to erase them. Sets `failed` if one is left. */
void wl_store_clear(wl_store *store);

bool wl_store_is_busy(const wl_store *store);

/* Does one slice of the work, if the store is busy. */
void wl_store_work(wl_store *store);

static inline const void *wl_record_data(const wl_record *record)
{
    return record + 1;
}

#endif
