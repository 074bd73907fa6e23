/* What a path through a grammar says: its phrase, its words and its slots. */
#ifndef WL_SENTENCE_H
#define WL_SENTENCE_H

#include "model.h"

enum { WL_MAX_SLOTS = 8, WL_SENTENCE_BYTES = 160 };

/* Read its texts with wl_model_text. */
typedef struct {
    uint16_t name_at;
    uint16_t text_at; /* 0 if its value is a number */
    int32_t number;
} wl_slot_value;

typedef struct {
    uint32_t phrase;     /* index into wl_model_phrases */
    uint8_t is_group;    /* it has the group's name, in place of the phrase's own */
    uint8_t is_unlisted; /* it has a number that the grammar lacks, and so is no command */
    uint16_t slot_count; /* of those that were said, in that order */
    wl_slot_value slots[WL_MAX_SLOTS];
    char text[WL_SENTENCE_BYTES]; /* the name, and as many of the wording's words as fit */
} wl_sentence;

/* Fills in a sentence that has only the phrase of its ending. `passed` are its phonemes' nodes. */
void wl_sentence_read(wl_sentence *sentence, const wl_model *model, const wl_node *nodes,
                      const uint16_t *passed, size_t count);

#endif
