/* Wakelamp's library, for C and C++: samples in, commands out.
 * No heap, no I/O and no globals. Calls on one detector must not overlap: give each thread its own
 * detector, or hold a lock. Every function checks its pointers for NULL, and a call on a NULL
 * detector, as a failed wl_detector_init gives, does nothing. */
#ifndef WL_WAKELAMP_H
#define WL_WAKELAMP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WL_DETECTOR_RATE_HZ 16000

/* The silence that wl_detector_finish adds, in which a command at the very end is decided. It adds
 * up to the second while further words could still change the command. */
#define WL_DETECTOR_TAIL_MS 600
#define WL_DETECTOR_LONG_TAIL_MS 1800

/* What a detector takes on any processor, before its model's working memory. */
#define WL_DETECTOR_STATE_BYTES 13312

/* The further memory that learning takes, and the most that wl_detector_save writes. */
#define WL_DETECTOR_LEARNING_BYTES 22528
#define WL_DETECTOR_LEARNED_BYTES 7984

#define WL_DETECTOR_TEXTS 16

typedef struct wl_detector wl_detector;

typedef enum {
    WL_HEARD_COMMAND,        /* or a free phrase */
    WL_HEARD_NAME,           /* these two come only after wl_detector_give_feedback */
    WL_HEARD_NOT_UNDERSTOOD, /* no command followed the name, or its number was not listed */
} wl_detection_kind;

/* Its texts live as long as the model. */
typedef struct {
    const char *name;
    const char *text; /* NULL if its value is a number */
    int32_t number;
} wl_slot;

/* The texts are UTF-8. `action` lives as long as the model. `phrase` is put together from the words
 * that were heard, and lives in the detector until WL_DETECTOR_TEXTS more commands have come. */
typedef struct {
    const char *phrase; /* the name and the wording that was heard, in lower case */
    const char *action; /* its key under [commands] or [intents], or "" if it has none */
    uint64_t time_ms;   /* from the start of the stream */
    float score;        /* higher is surer */
    wl_detection_kind kind;
    bool is_correction;   /* the command before was only the start of this sentence, so undo it */
    size_t slot_count;    /* of those that were said */
    const wl_slot *slots; /* valid during the handler's call */
} wl_detection;

/* Returns the slot of that name, or NULL if it was not said. */
const wl_slot *wl_detection_slot(const wl_detection *heard, const char *name);

/* `heard` is valid during the call, which must not feed, end, reset or switch the detector. */
typedef void wl_detection_handler(void *context, const wl_detection *heard);

/* Returns the memory that a detector needs for this model, or 0 if the model is damaged, is from
 * another version, or is not aligned to four bytes. */
size_t wl_detector_bytes(const void *model, size_t model_bytes);

/* Starts a stream. Returns NULL if the model is refused as above, or the memory is NULL or too
 * small. Both must outlive the detector, and nothing needs freeing. `memory` may have any
 * alignment. What the detector does not need of it takes a copy of the model's most read parts,
 * which pays where RAM is faster than flash. */
wl_detector *wl_detector_init(void *memory, size_t memory_bytes, const void *model,
                              size_t model_bytes);

/* Takes any number of mono samples at WL_DETECTOR_RATE_HZ, and calls `handler` for each command in
 * them. Where the stream is cut changes nothing. Most of the work comes once in 30 ms of audio.
 * `handler` may be NULL if only the scores are wanted. Returns false, and does nothing, if
 * `detector` is NULL, or if `samples` is NULL and `count` is not 0. */
bool wl_detector_feed(wl_detector *detector, const int16_t *samples, size_t count,
                      wl_detection_handler *handler, void *context);

/* Ends the stream. A command is decided only after a pause, so this feeds WL_DETECTOR_TAIL_MS of
 * silence, learns any last command, and then resets the detector. `handler` and the result are as
 * for wl_detector_feed. */
bool wl_detector_finish(wl_detector *detector, wl_detection_handler *handler, void *context);

/* Ends the stream with no silence, so a command that is still undecided is lost. It learns the last
 * command that was reported, and then resets the detector. */
void wl_detector_stop(wl_detector *detector);

/* Whether the handler is also told of a name, and of what was not understood, so that a product can
 * answer. At first it is not. */
void wl_detector_give_feedback(wl_detector *detector, bool gives);

/* Forgets all that was heard, as after a gap in the audio. What was learnt stays. The next sample
 * is at 0 ms. */
void wl_detector_reset(wl_detector *detector);

/* Listens for another of the model's names, counted from 0. It starts with the first. With a
 * number that the model has no name for, it hears nothing. */
void wl_detector_select(wl_detector *detector, uint32_t name);

/* Gives the detector memory for templates of the voices that it hears, which is empty at first.
 * With `learns` it learns from the commands that it obeys, and otherwise it only uses what is
 * loaded. `memory` has WL_DETECTOR_LEARNING_BYTES at any alignment, and outlives the detector.
 * Returns false, and does nothing, if it is NULL or too small. Else it resets the detector. */
bool wl_detector_learn(wl_detector *detector, void *memory, size_t memory_bytes, bool learns);

/* Tells it whether the latest command or near miss of the last 10 s was meant, as a button may. A
 * command is learnt unless it is undone, and a near miss only if it is confirmed or said again. */
void wl_detector_judge(wl_detector *detector, bool was_meant);

/* Counts the changes to what it has learnt, so that a caller knows when to save. */
uint32_t wl_detector_revision(const wl_detector *detector);

/* Writes what it has learnt, and returns how many bytes that took. Returns 0 before
 * wl_detector_learn, or if `capacity` is less than WL_DETECTOR_LEARNED_BYTES. */
size_t wl_detector_save(const wl_detector *detector, void *bytes, size_t capacity);

/* Takes saved bytes in place of what it has learnt. Returns false, and changes nothing, before
 * wl_detector_learn, or if they are damaged, of another version or not aligned to four bytes. */
bool wl_detector_load(wl_detector *detector, const void *bytes, size_t size_bytes);

/* For a meter: the highest score of one command in the latest samples that ran the network, or
 * -20 if nothing came near it. `phrase` is an index into the model's phrases. A phrase or a
 * detector that does not exist gives -20 too. */
float wl_detector_score(const wl_detector *detector, uint32_t phrase);

#ifdef __cplusplus
}
#endif

#endif
