/* Keeps the taught names in flash: one for each position of the name switch. Main loop only.
 *
 * A taught name stands in for the typed name that its position had at the lesson. It is erased
 * when that position gets another name, and outlives every other change of settings or firmware. */
#ifndef WL_TAUGHT_NAMES_H
#define WL_TAUGHT_NAMES_H

#include "lesson.h"
#include "owner_settings.h"

typedef struct {
    uint32_t position;
    uint32_t typed_crc;  /* of the name that it stands in for */
    uint32_t labels_crc; /* of the vowels' bits, which tell one order of labels from another */
} wl_name_header;

typedef struct {
    wl_name_header header;
    const uint8_t *sounds;
    const wl_template *template; /* with no more than its `length` frames */
} wl_stored_name;

typedef struct {
    const wl_owner_settings *settings; /* which have the typed names */
    wl_store store;
    wl_stored_name draft[WL_MAX_POSITIONS]; /* the names of the record that is being written */
    uint8_t draft_count, pieces_given;
    bool has_lesson; /* one of them is the result of a lesson */
    bool is_review_due;
} wl_taught_names;

/* Returns whether a name is in force at a position. `found` then points into the flash, and is
 * valid until the next wl_taught_names_work. */
bool wl_taught_names_find(const wl_taught_names *taught, uint32_t position, wl_stored_name *found);

/* Whether any position has a name in force. */
bool wl_taught_names_exist(const wl_taught_names *taught);

/* Starts to save `name`, which must stay as it is while `has_lesson` holds. Returns
 * false if it does not fit beside the names of the other positions. */
bool wl_taught_names_save(wl_taught_names *taught, const wl_taught_name *name);

/* Has the names that the settings in force replace erased. Call it whenever those have been chosen.
 */
void wl_taught_names_review(wl_taught_names *taught);

/* Forgets every name at once, and has them erased. */
void wl_taught_names_clear(wl_taught_names *taught);

bool wl_taught_names_are_busy(const wl_taught_names *taught);

/* Does one slice of the work. Returns true when the saving of a lesson has ended, and
 * store.failed then tells how. */
bool wl_taught_names_work(wl_taught_names *taught);

#endif
