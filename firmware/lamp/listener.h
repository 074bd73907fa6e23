/* Runs the engine for the settings in force, with what was taught and learnt, and holds an
 * enrolment.
 */
#ifndef WL_LISTENER_H
#define WL_LISTENER_H

#include "engine.h"
#include "storage.h"

#define WL_TAUGHT_NAME_TEXT "taught name" /* in the log */

typedef struct {
    const wl_owner_settings *settings;
    const wl_taught_phrases *taught;
    const wl_learnt_templates *learnt;
    const wl_record *taught_record;          /* the latest that the matcher knows of */
    uint8_t *memory;                         /* the phrases' tables, and then the engine's own */
    const char *model_fault, *phrases_fault; /* or NULL */
    uint32_t position;                       /* of the name switch */
    bool is_listening;                       /* `engine` may be used */
    bool is_taught;                          /* the name at this position is a taught one */
    bool is_teaching;                        /* `enrolment` is under way */
    wl_engine engine;
    wl_matcher matcher;
    wl_learner learner;
    wl_template old_name; /* a taught name of an earlier format, converted */
    wl_enrolment enrolment;
} wl_listener;

/* Checks the model, and sets model_fault if it cannot be used or the lamp keeps crashing. `memory`
 * has the config's engine_bytes. The listener only reads the storage. */
void wl_listener_init(wl_listener *listener, const wl_storage *storage, void *memory,
                      bool keeps_crashing);

/* Compiles the phrases of one position and starts the engine on them, or sets phrases_fault. It
 * takes about 20 ms on the chip. */
void wl_listener_load(wl_listener *listener, uint32_t position);

/* Returns NULL if the engine can run other settings, or else a word for the fault. The lamp hears
 * nothing from then until the next load. */
const char *wl_listener_try(wl_listener *listener, const wl_settings *settings);

/* Forgets all that it has heard, and keeps the compiled phrases. */
void wl_listener_restart(wl_listener *listener);

/* Call it where audio is missing. Sounds from both sides could otherwise join into a command or a
 * take that nobody said. */
void wl_listener_skip_gap(wl_listener *listener);

/* Takes one hop while it is listening. Returns true, and sets `event`, if that ends a step. */
bool wl_listener_feed(wl_listener *listener, const int16_t *hop, wl_event *event);

/* The matcher reads its templates in the flash. Call this whenever the storage has been polled or
 * changed, and before the next hop. */
void wl_listener_follow_storage(wl_listener *listener);

/* Tells the learner that the owner has switched the light by hand. That undoes a command just
 * before it, and confirms a near miss of the same action. */
void wl_listener_note_switching(wl_listener *listener, uint32_t action);

/* Returns whether the last step's sentence has a slot of this name with a number, and sets that. */
bool wl_listener_find_number(const wl_listener *listener, const char *name, int32_t *number);

/* Returns the compiled phrases, whose thresholds may be changed, or NULL unless it is listening. */
wl_model *wl_listener_tables(wl_listener *listener);

/* Returns 0 unless it is listening. */
uint32_t wl_listener_phrase_count(const wl_listener *listener);

/* Returns the phrase that it listens for with this key of lamp.toml, in any case, or NULL. */
const wl_phrase *wl_listener_find_command(const wl_listener *listener, const char *key);

/* Begins an enrolment of a command, or with NULL of the name. It sets is_teaching, unless it is not
 * listening or the last enrolment is still being saved. */
void wl_listener_begin_enrolment(wl_listener *listener, const wl_phrase *command);

/* Call it after each step while is_teaching. */
wl_enrolment_result wl_listener_teach(wl_listener *listener);

void wl_listener_end_enrolment(wl_listener *listener);

#endif
