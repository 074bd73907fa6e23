/* A compiled grammar: the graph of phonemes that the search follows, and the words that it spells.
 * Node 0 is the start, and every arc leads to a later node. */
#ifndef WL_GRAMMAR_H
#define WL_GRAMMAR_H

#include <stdint.h>

enum { WL_NO_PHRASE = UINT16_MAX };

/* The parts of a sentence. A free phrase has only a name. Extra words change nothing: they are
 * "could you" and "please", or the name that begins another command. */
typedef enum { WL_PART_NAME, WL_PART_WORDING, WL_PART_EXTRA, WL_PARTS } wl_part;

/* How paths meet at a node that has no phoneme. The best goes on, after any handicap. */
typedef enum {
    WL_JUNCTION_PLAIN,
    WL_JUNCTION_RIVALS,   /* they are different commands, so the winner's lead is noted */
    WL_JUNCTION_FILLER,   /* a second arc is no command: the first goes on, with its lead noted */
    WL_JUNCTION_UNLISTED, /* a second arc is any number, and its path can give no command */
    WL_JUNCTION_RARE,     /* it has only a second arc, whose paths are pruned sooner while young */
    WL_JUNCTION_ENDING,   /* plus a wl_ending_kind: a sentence is whole */
} wl_junction;

typedef enum {
    WL_ENDING_OPEN,    /* anything may follow */
    WL_ENDING_PAUSE,   /* a pause must follow */
    WL_ENDING_CHAINED, /* its last word is the name that begins another command */
    WL_ENDING_NAME,    /* a name, with no command yet */
} wl_ending_kind;

/* The bits of a node's kind. */
enum {
    WL_KIND_MASK = 0x0F,   /* a phoneme's wl_part, or else a wl_junction */
    WL_IS_NESTED = 0x20,   /* an ending's phrase ends in another, or one in it, so they may tie */
    WL_MAY_GO_ON = 0x40,   /* more words could change the meaning, so the search waits longer */
    WL_BEGINS_WORD = 0x80, /* of a phoneme */
};

typedef struct {
    uint16_t first_arc; /* its arcs end at the next node's first, and begin with its junctions */
    uint16_t word;      /* where a word ends: its wl_word, from the model's texts_at. Else 0. */
    uint16_t phrase;    /* of an ending, or whose wording may end here. Else WL_NO_PHRASE. */
    uint8_t label;      /* 0 for a junction */
    uint8_t kind;
} wl_node;

enum { WL_HANDICAP_MASK = 0x7F, WL_SECOND_ARC = 0x80 };

typedef struct {
    uint16_t to;
    uint8_t label;    /* of that node */
    uint8_t handicap; /* in eighths of a nat, perhaps with WL_SECOND_ARC */
} wl_arc;

typedef struct {
    uint32_t node_count, nodes_at; /* one more node follows, to end the last one's arcs */
    uint32_t arc_count, arcs_at;
} wl_grammar;

/* These two lie among the texts, at any alignment. A field that ends in _back says how many bytes
 * earlier something lies, or is 0 for nothing. */

/* Its text follows it. */
typedef struct {
    uint16_t command; /* the number, among its name's, of the one that may end with it */
    uint16_t slot_back;
    uint16_t sounds_at; /* in the list that it came from: see phrases.h */
} wl_word;

/* A word gives a slot a text, or else adds to its number: "forty two" is 40 and 2. */
typedef struct {
    int32_t number;
    uint16_t name_back, text_back;
} wl_word_slot;

#endif
