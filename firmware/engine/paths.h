/* The live paths through a grammar, which advance by Viterbi and may start at any step. A step's
 * time grows with their number, which the model's beam and its most_paths bound.
 *
 * A path pays for how much likelier the best label of each step is than its own, so any other
 * speech competes with every word. Where an accent explains the best label, it pays the accent's
 * price if that is less. */
#ifndef WL_PATHS_H
#define WL_PATHS_H

#include "history.h"

/* A path's score is in the high half, so the greater token is the better. Its leads over a rival
 * and over a filler ride along in the low bytes. No path has the token 0. */
typedef uint32_t wl_token;

enum {
    WL_AGE_STEPS = 8, /* paths that began so near each other count as of one age */
    WL_AGES = (UINT8_MAX + 1) / WL_AGE_STEPS,
    WL_NO_LINK = 0,
    WL_LOST_LINK = 1, /* there was no room to note the path's phonemes */
};

/* A path's flags. */
enum {
    WL_PATH_RARE = 1,     /* it has passed a WL_JUNCTION_RARE */
    WL_PATH_UNLISTED = 2, /* it has passed a number that the grammar lacks */
    WL_PATH_NEW = 4,      /* it came to its last phoneme at the latest step */
};

/* The best path into a node. */
typedef struct {
    wl_token token;
    uint16_t node, link;
    uint16_t filler; /* at a WL_JUNCTION_FILLER: the high half of the best filler's token */
    uint8_t age;     /* in steps, as far as it can count */
    uint8_t flags;
} wl_path;

/* A phoneme that some path came to. Paths that began alike share these. */
typedef struct {
    uint16_t node, step;
    uint16_t earlier;
} wl_link;

typedef struct {
    const wl_node *nodes;
    const wl_arc *arcs;
    const uint8_t *accents;
    size_t node_count;
    int32_t beam;            /* in sixteenths of a nat */
    size_t most, capacity;   /* of the paths at phonemes, and of all */
    wl_path *live, *earlier; /* at this step, and at the one before */
    size_t count;
    size_t first_junction;      /* paths at junctions come last */
    uint16_t *places;           /* each node's index in `live`, if it has a path */
    uint32_t *due;              /* a bit for each junction that is yet to pass its path on */
    wl_path leader;             /* the best */
    uint16_t marks[2][WL_AGES]; /* that paths are pruned by: for the rare or not, by age */
    wl_link *links;
    uint32_t *used; /* a bit for each link that a path may still lead back to */
    size_t link_count, next_link, free_links;
} wl_paths;

size_t wl_paths_bytes(const wl_model *model);

/* Forgets every path. `accents` is the model's table. `memory` has wl_paths_bytes, and is 4-byte
 * aligned. Both outlive `paths`. */
void wl_paths_reset(wl_paths *paths, const wl_model *model, const wl_grammar *grammar,
                    const uint8_t *accents, void *memory);

/* From now on, prunes only the paths that there is no room for. */
void wl_paths_widen(wl_paths *paths);

/* Takes the history's latest step. The caller may go on reading back from the `kept` links. */
void wl_paths_advance(wl_paths *paths, const wl_history *history, const uint16_t *kept,
                      size_t kept_count);

/* Returns the token of a node's path, or 0 if it has none. */
wl_token wl_paths_token(const wl_paths *paths, size_t node);

/* These are scores. The leads go up to 16 nats and 32. */
int32_t wl_token_score(wl_token token);
int32_t wl_token_filler_lead(wl_token token);
int32_t wl_token_rival_lead(wl_token token);

/* Returns the winner, with its lead over a rival noted. */
wl_token wl_token_ahead_of(wl_token winner, wl_token loser);

#endif
