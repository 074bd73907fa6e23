/* Compiles a list of phrases, given as phonemes, into the graphs that the search follows.
 *
 *     NAME                          a free phrase
 *     NAME WORDING [please | NAME]  a command: a pause must follow, or the start of another
 *     NAME DECOY [please]           no command, which competes with those
 *
 * Sentences that begin alike share their nodes, so the costs of names and wordings add.
 *
 * wakelamp/grammar.py writes the list. It is little-endian and ends in four zero bytes, and a
 * field that ends in _at is a byte offset from its start. Text is UTF-8 with a 0 after it. Sounds
 * are pronunciations, each the model's labels and a 0, and then one more 0. */
#ifndef WL_PHRASES_H
#define WL_PHRASES_H

#include "model.h"

typedef struct {
    int32_t beam, beam_a_phoneme; /* the score that a candidate may cost, and more for each */
    uint16_t phrase_count, phrases_at;
    uint16_t please_at; /* sounds */
    uint16_t unused;
} wl_phrase_list;

typedef struct {
    int32_t threshold;
    uint16_t name_at, sounds_at; /* the name's text and sounds */
    uint16_t command_at;         /* text: its key in lamp.toml */
    uint16_t decoys_at;          /* for each, the offsets of its words' sounds and a 0; then a 0 */
    uint16_t wording_count, wordings_at;
    uint8_t position, action;
    uint16_t unused;
} wl_listed_phrase;

/* A free phrase has one, with a sounds_at of 0. */
typedef struct {
    int32_t name_offset, command_offset;
    uint16_t text_at, sounds_at;
    uint8_t head, head_slot;
    uint16_t unused;
} wl_listed_wording;

/* The one position of the name switch whose graph is wanted. */
typedef struct {
    uint32_t position;
    const char *name; /* if not NULL, this and the next two replace that position's name */
    const uint8_t *sounds;
    int32_t name_offset;
} wl_selection;

enum {
    WL_PHRASES_OK,
    WL_PHRASES_INVALID,
    WL_PHRASES_TOO_LARGE,
    WL_PHRASES_TOO_LONG, /* plus the index of a phrase with over WL_MAX_PHONEMES on a path */
};

/* Appends the tables to `model`, which lies in `capacity` bytes, and updates its header but for the
 * checksum. The rest of `capacity` is scratch. `list` is 4-byte aligned, and may hold anything.
 * With `only` NULL, every position gets its graph. Returns one of WL_PHRASES_. */
int wl_phrases_compile(wl_model *model, size_t capacity, const void *list, size_t list_bytes,
                       const wl_selection *only);

#endif
