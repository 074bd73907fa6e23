/* Keeps the learnt templates in flash, where the matcher reads them. Main loop only.
 *
 * Each record is a list, as wl_learnt_apply reads it. The first of a bank has every template, and
 * each later one has one change. So a power cut loses only the change that is being written, and a
 * bank is erased only once in eight changes or more. */
#ifndef WL_LEARNT_TEMPLATES_H
#define WL_LEARNT_TEMPLATES_H

#include "learner.h"
#include "store.h"

typedef struct {
    wl_store store;
    const wl_template *templates[WL_LEARNT_SLOTS]; /* in the flash, or NULL */
    const wl_change *change;                       /* that is being written, or NULL */
    uint32_t next_slot; /* to copy into a new bank, or WL_LEARNT_SLOTS if none is left */
} wl_learnt_templates;

/* Finds the templates. Later work ends any erasing that a power cut has broken off. */
void wl_learnt_templates_init(wl_learnt_templates *learnt);

/* Starts to save a change while it is not busy. That must stay as it is while `change` is set. */
void wl_learnt_templates_save(wl_learnt_templates *learnt, const wl_change *change);

/* Forgets every template and any change at once, and has them erased. */
void wl_learnt_templates_clear(wl_learnt_templates *learnt);

bool wl_learnt_templates_are_busy(const wl_learnt_templates *learnt);

/* Does one slice of the work. Returns true when a change has been saved, or the flash has refused
 * it. The templates' earlier places stay readable until the next change is begun. */
bool wl_learnt_templates_work(wl_learnt_templates *learnt);

#endif
