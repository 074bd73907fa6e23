/* Keeps what was taught in flash: a name for each position of the name switch, and commands that
 * serve them all. Main loop only.
 *
 * A taught name stands in for the typed name that its position had at the enrolment. It is erased
 * when that position gets another name, and outlives every other change of settings or firmware.
 * A taught command stays until it is taught again, or the lamp is restored. */
#ifndef WL_TAUGHT_PHRASES_H
#define WL_TAUGHT_PHRASES_H

#include "enrolment.h"
#include "old_template.h"
#include "owner_settings.h"
#include "template_matcher.h"

enum { WL_MOST_TAUGHT = WL_MAX_POSITIONS + WL_TAUGHT_SLOTS - 1 };

typedef enum { WL_TAUGHT_OLD_NAME, WL_TAUGHT_NAME, WL_TAUGHT_COMMAND } wl_taught_kind;

typedef struct {
    uint16_t position;
    uint16_t kind;       /* a wl_taught_kind */
    uint32_t typed_crc;  /* of the name that it stands in for */
    uint32_t labels_crc; /* of the vowels' bits, which tell one order of labels from another */
} wl_taught_header;

typedef struct {
    wl_taught_header header;
    const uint8_t *sounds;
    const void *template; /* as far as its last frame: a wl_old_template for an old name */
} wl_taught_phrase;

typedef struct {
    const wl_owner_settings *settings; /* which have the typed names */
    wl_store store;
    wl_taught_phrase draft[WL_MOST_TAUGHT]; /* of the record that is being written */
    uint8_t draft_count, pieces_given;
    bool has_enrolment; /* one of them is the result of an enrolment */
    bool is_review_due;
} wl_taught_phrases;

/* Returns whether a name is in force at a position. `found` then points into the flash, and is
 * valid until store.latest changes. */
bool wl_taught_phrases_find(const wl_taught_phrases *taught, uint32_t position,
                            wl_taught_phrase *found);

/* Gives the commands' templates in the same way, and NULL for the rest of WL_TAUGHT_SLOTS - 1. */
void wl_taught_phrases_list_commands(const wl_taught_phrases *taught, const wl_template **commands);

/* Whether there is any command, or any position has a name in force. */
bool wl_taught_phrases_exist(const wl_taught_phrases *taught);

/* Starts to save an enrolment's result, which must stay as it is while `has_enrolment` holds.
 * Returns false if it does not fit beside the others. */
bool wl_taught_phrases_save(wl_taught_phrases *taught, const wl_enrolment *enrolment,
                            uint32_t position);

/* Has the names that the settings in force replace erased. Call it whenever those have been chosen.
 */
void wl_taught_phrases_review(wl_taught_phrases *taught);

/* Forgets everything at once, and has it erased. */
void wl_taught_phrases_clear(wl_taught_phrases *taught);

bool wl_taught_phrases_are_busy(const wl_taught_phrases *taught);

/* Does one slice of the work. Returns true when the saving of an enrolment has ended, and
 * store.failed then tells how. */
bool wl_taught_phrases_work(wl_taught_phrases *taught);

#endif
