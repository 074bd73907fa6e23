/* A matcher and a learner whose templates lie in RAM, and the bytes that they are saved as. A lamp
 * keeps its templates in flash, and so does not use this. */
#ifndef WL_LEARNING_H
#define WL_LEARNING_H

#include "engine.h"

enum { WL_LEARNED_MAGIC = 0x4E4C4C57 /* "WLLN" */, WL_LEARNED_FORMAT = 1 };

/* Saved bytes begin with this. A list follows, as wl_learnt_apply reads it. */
typedef struct {
    uint32_t magic, format;
    uint32_t checksum; /* CRC-32 of the list */
} wl_learned_header;

enum { WL_LEARNED_BYTES = sizeof(wl_learned_header) + WL_LEARNT_BYTES };

/* All zeros has learnt nothing. */
typedef struct {
    wl_matcher matcher;
    wl_learner learner;
    wl_template templates[WL_LEARNT_SLOTS];
} wl_learning;

/* Has an engine use the templates, and with `learns` add to them. */
void wl_learning_attach(wl_learning *learning, wl_engine *engine, bool learns);

/* Call it after each step. It stores what the learner has made, and returns whether there was any.
 */
bool wl_learning_keep(wl_learning *learning);

/* Ends a stream: learns a command that could still have been undone, and drops a near miss. */
void wl_learning_finish(wl_learning *learning, wl_engine *engine);

/* Writes up to WL_LEARNED_BYTES at any alignment, and returns how many. */
size_t wl_learning_save(const wl_learning *learning, void *bytes);

/* Takes saved bytes, which are 4-byte aligned, in place of what it has learnt. Changes nothing
 * unless it returns WL_MODEL_OK. */
wl_model_status wl_learning_load(wl_learning *learning, const void *bytes, size_t size_bytes);

#endif
