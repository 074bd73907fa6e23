/* Compiles a list of phrases into the graphs of phonemes that the search follows.
 *
 * The list gives each name's sentences as a graph of words, in which the name is left open. So a
 * lamp can swap its name on the chip, and the positions of its name switch share one graph.
 *
 * wakelamp/grammar writes the list. It is little-endian and ends in four zero bytes, and a
 * field that ends in _at is a byte offset from its start. Text is UTF-8 with a 0 after it. Sounds
 * are pronunciations, each the model's labels and a 0, and then one more 0. */
#ifndef WL_PHRASES_H
#define WL_PHRASES_H

#include "model.h"

typedef struct {
    uint32_t phrases_at;
    uint16_t phrase_count, history_steps;
} wl_phrase_list;

/* Phrases with the same position, sounds and graph are the commands of one name. */
typedef struct {
    int32_t threshold, name_offset;
    uint32_t name_at, sounds_at; /* the name's text and sounds */
    uint32_t wording_at;         /* text: the first wording, which is empty for a free phrase */
    uint32_t command_at;         /* text: its key in lamp.toml */
    uint32_t graph_at;
    uint16_t number; /* among its name's commands, from 0 */
    uint8_t position, action, head, head_may_lower;
    uint16_t wordings_hash; /* 0 for a free phrase, and in a list that was upgraded */
} wl_listed_phrase;

/* Its items follow it, then its texts, and then its sounds. The texts begin with an empty one, and
 * hold each wl_word and wl_word_slot. Offsets in the items and the words count from the start of
 * the texts, so a graph may lie anywhere in a list. */
typedef struct {
    uint16_t item_count, text_bytes;
} wl_listed_graph;

/*   kind                  other              value
 *   WL_ITEM_NAME
 *   WL_ITEM_GROUP_NAME    its wl_word
 *   WL_ITEM_WORD          its wl_word        perhaps WL_MAY_GO_ON and WL_JOINS_PREVIOUS
 *   WL_ITEM_EXTRA         its sounds         perhaps WL_JOINS_PREVIOUS
 *   WL_ITEM_SECOND_NAME   (the name at any position of the switch)
 *   WL_ITEM_JOIN          the second parent  its handicap, as in a wl_arc
 *   WL_ITEM_RIVALS        the same           the same
 *   WL_ITEM_FILLER        the filler
 *   WL_ITEM_UNLISTED      any number         its handicap
 *   WL_ITEM_RARE          its parent again   the handicap
 *   WL_ITEM_ENDING        is_nested          a wl_ending_kind
 */
typedef enum {
    WL_ITEM_NAME,
    WL_ITEM_GROUP_NAME,
    WL_ITEM_WORD,
    WL_ITEM_EXTRA,
    WL_ITEM_SECOND_NAME,
    WL_ITEM_JOIN,
    WL_ITEM_RIVALS,
    WL_ITEM_FILLER,
    WL_ITEM_UNLISTED,
    WL_ITEM_RARE,
    WL_ITEM_ENDING,
} wl_item_kind;

/* The item ends where its word or the item before it has, which saves a WL_ITEM_JOIN. */
enum { WL_JOINS_PREVIOUS = 0x01 };

/* Items are numbered from 1, and a parent is an earlier one, or 0 for the start. */
typedef struct {
    uint8_t kind, value;
    uint16_t parent, other;
} wl_item;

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
    WL_PHRASES_TOO_LONG, /* plus the index of a phrase whose sentences have too many phonemes */
};

/* Appends the tables to `model`, which lies in `capacity` bytes, and updates its header but for the
 * checksum. The rest of `capacity` is scratch. `list` is 4-byte aligned, and may hold anything.
 * With `only` NULL, every position gets its graph. Returns one of WL_PHRASES_. */
int wl_phrases_compile(wl_model *model, size_t capacity, const void *list, size_t list_bytes,
                       const wl_selection *only);

#endif
