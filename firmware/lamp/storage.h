/* What the lamp keeps in flash: its owner's settings, what it was taught and has learnt, its state
 * and its notes. It receives new settings, and shares out the time for writing. Main loop only. */
#ifndef WL_STORAGE_H
#define WL_STORAGE_H

#include "console.h"
#include "learnt_templates.h"
#include "saved_state.h"
#include "taught_phrases.h"

/* Where a change of the settings has got to. */
typedef enum {
    WL_JOB_NONE,
    WL_JOB_REVIEWING, /* what was stored before this start */
    WL_JOB_COPYING,   /* the owner's block, behind a new stamp */
    WL_JOB_WRITING,   /* a piece of a block that is being sent */
    WL_JOB_RECEIVING,
    WL_JOB_COMMITTING,
    WL_JOB_ERASING, /* what has been replaced */
} wl_storage_job;

typedef struct {
    wl_owner_settings settings;
    wl_taught_phrases taught;
    wl_learnt_templates learnt;
    wl_saved_state state;
    wl_stamp draft_stamp;
    wl_storage_job job;
    uint32_t received_bytes, piece[WL_PIECE_BYTES / 4];
    const char *outcome; /* for the log when the job ends, or NULL if nobody asked for the job */
    const char *refusal;
    uint32_t idle_ms; /* when it last had its turn */
} wl_storage;

typedef enum {
    WL_STORAGE_NOTHING,
    WL_STORAGE_ANSWER,          /* for whoever asked for a change */
    WL_STORAGE_BLOCK_RECEIVED,  /* call wl_storage_judge_block before the next poll */
    WL_STORAGE_SETTINGS_CHOSEN, /* settings.in_force is set again, and those before are void */
    WL_STORAGE_ENROLMENT_SAVED, /* or refused */
    WL_STORAGE_TEMPLATE_SAVED,  /* or refused: the learner's change is free again */
} wl_storage_event_kind;

typedef struct {
    wl_storage_event_kind kind;
    const char *answer, *refusal; /* words for the log: the second is NULL unless it refuses */
    const wl_settings *block;     /* that was received */
} wl_storage_event;

/* Finds the records, and chooses the settings. Later polls erase what no longer holds. */
void wl_storage_init(wl_storage *storage, const wl_config *config);

/* Each of the next three leads to one answer: at once, or from a later poll when all that it
 * replaces is erased. */
wl_storage_event wl_storage_begin_settings(wl_storage *storage, uint32_t bytes);
wl_storage_event wl_storage_add_settings(wl_storage *storage, uint32_t offset, const uint8_t *data,
                                         uint32_t bytes);
wl_storage_event wl_storage_restore(wl_storage *storage);

/* Commits the block that was received if `fault` is NULL, and otherwise refuses it. */
void wl_storage_judge_block(wl_storage *storage, const char *fault);

bool wl_storage_is_busy(const wl_storage *storage);

/* Does a slice of writing, and saves `state` when it has changed. Audio that waits goes first. */
wl_storage_event wl_storage_poll(wl_storage *storage, wl_state state, bool audio_waits,
                                 uint32_t now_ms);

#endif
