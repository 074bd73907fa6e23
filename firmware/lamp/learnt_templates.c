#include "learnt_templates.h"

#include <string.h>

enum {
    FORMAT_1 = 0x314C4C57, /* "WLL1" */
    BANK_PAGES = WL_LEARNT_PAGES / 2,
    LEAST_CHANGES_A_BANK =
        1 + (BANK_PAGES * WL_PAGE_BYTES - WL_RECORD_OVERHEAD_BYTES - WL_LEARNT_BYTES) /
                (WL_RECORD_OVERHEAD_BYTES + sizeof(wl_change)),
    LIFETIME_COMMANDS = 20 * 366 * 100,
    RATED_ERASES = 10000,
};

_Static_assert(WL_FREE_REVISIONS + WL_SPOKEN_PARTS * LIFETIME_COMMANDS / WL_RATIONED_COMMANDS <=
                   2 * RATED_ERASES * LEAST_CHANGES_A_BANK,
               "the flash lasts twenty years at a hundred commands a day");

static void read_templates(wl_learnt_templates *learnt)
{
    const wl_record *record = NULL;
    memset(learnt->templates, 0, sizeof learnt->templates);
    while ((record = wl_store_next(&learnt->store, record)) != NULL) {
        if (record->tag != FORMAT_1 ||
            !wl_learnt_apply(learnt->templates, wl_record_data(record), record->bytes)) {
            memset(learnt->templates, 0, sizeof learnt->templates);
        }
    }
}

void wl_learnt_templates_init(wl_learnt_templates *learnt)
{
    *learnt = (wl_learnt_templates){0};
    wl_store_init(&learnt->store, wl_flash_learnt(), BANK_PAGES);
    read_templates(learnt);
    if (!learnt->store.latest) {
        wl_store_erase_spare(&learnt->store);
    }
}

/* The bytes of a slot's template if the change leaves it as it is, or else 0. */
static uint32_t kept_bytes(const wl_learnt_templates *learnt, size_t slot)
{
    const bool stays = learnt->templates[slot] && !(learnt->change->dropped >> slot & 1) &&
                       learnt->change->template.slot != slot;
    return stays ? (uint32_t)wl_template_bytes(learnt->templates[slot]) : 0;
}

/* In a new bank, the templates that stay follow the change in its record. */
void wl_learnt_templates_save(wl_learnt_templates *learnt, const wl_change *change)
{
    uint32_t bytes = (uint32_t)wl_change_bytes(change);
    learnt->change = change;
    learnt->next_slot = WL_LEARNT_SLOTS;
    wl_store_begin(&learnt->store, FORMAT_1, bytes);
    if (wl_store_opens_bank(&learnt->store)) {
        for (size_t slot = 0; slot < WL_LEARNT_SLOTS; slot++) {
            bytes += kept_bytes(learnt, slot);
        }
        learnt->next_slot = 0;
        wl_store_begin_apart(&learnt->store, FORMAT_1, bytes);
    }
    wl_store_add(&learnt->store, change, (uint32_t)wl_change_bytes(change));
}

void wl_learnt_templates_clear(wl_learnt_templates *learnt)
{
    learnt->change = NULL;
    memset(learnt->templates, 0, sizeof learnt->templates);
    wl_store_clear(&learnt->store);
}

bool wl_learnt_templates_are_busy(const wl_learnt_templates *learnt)
{
    return learnt->change || wl_store_is_busy(&learnt->store);
}

bool wl_learnt_templates_work(wl_learnt_templates *learnt)
{
    if (wl_store_is_busy(&learnt->store)) {
        wl_store_work(&learnt->store);
    } else if (learnt->change && learnt->store.draft && learnt->next_slot < WL_LEARNT_SLOTS) {
        const size_t slot = learnt->next_slot++;
        wl_store_add(&learnt->store, learnt->templates[slot], kept_bytes(learnt, slot));
    } else if (learnt->change && learnt->store.draft) {
        wl_store_commit(&learnt->store);
    } else if (learnt->change) {
        learnt->change = NULL;
        read_templates(learnt);
        return true;
    }
    return false;
}
