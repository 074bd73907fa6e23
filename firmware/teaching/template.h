/* A word as the network heard it, and how far later speech is from that, by dynamic time warping.
 *
 * A frame holds the fourth roots of a step's phoneme probabilities, without the blank. That keeps
 * the second and third guesses, which are what tell apart the sounds that English lacks. No sound
 * can be made from it. */
#ifndef WL_TEMPLATE_H
#define WL_TEMPLATE_H

#include <stdbool.h>

#include "history.h"

enum {
    WL_FRAME_SIZE = 40,          /* labels beyond these are left out */
    WL_TEMPLATE_STEPS = 48,      /* 1.44 s */
    WL_DISTANCE_ONE = 255 * 255, /* between frames with nothing in common */
    WL_MATCHER_STEPS = 256,      /* a power of two, no less than the history */
    WL_MATCHER_LAG_STEPS = 6,    /* that may wait to be matched */
};

/* A vector of length 255. */
typedef struct {
    uint8_t values[WL_FRAME_SIZE];
} wl_frame;

typedef struct {
    uint32_t length; /* 1 to WL_TEMPLATE_STEPS */
    wl_frame frames[WL_TEMPLATE_STEPS];
} wl_template;

/* The bytes as far as its last frame, which are all that need be stored. */
static inline size_t wl_template_bytes(const wl_template *template)
{
    return offsetof(wl_template, frames) + template->length * sizeof(wl_frame);
}

/* The cost of the best path to each of a template's frames, at the last two steps. */
typedef struct {
    uint32_t last[WL_TEMPLATE_STEPS], before[WL_TEMPLATE_STEPS];
} wl_columns;

typedef struct {
    wl_columns columns;
    uint16_t distances[WL_MATCHER_STEPS]; /* of the best match that ends at each step */
} wl_matcher;

/* Takes `length` steps of the history from `first` on. */
void wl_template_init(wl_template *template, const wl_history *history, uint32_t first,
                      uint32_t length);

typedef struct {
    uint32_t distance; /* the mean over the template's frames */
    uint32_t steps;    /* that the template was matched with */
} wl_match;

/* Finds the best match in up to 64 steps of the history, and averages it into a template that holds
 * `takes` so far. It takes up to 10 ms on the chip. */
wl_match wl_template_blend(wl_template *template, uint32_t takes, const wl_history *history,
                           uint32_t first, uint32_t length);

void wl_matcher_reset(wl_matcher *matcher);

/* Takes the history's latest step. With `may_wait` it matches only a step that has waited for
 * WL_MATCHER_LAG_STEPS, and otherwise the three oldest that wait. The distances are the same. */
void wl_matcher_step(wl_matcher *matcher, const wl_template *template, const wl_history *history,
                     bool may_wait);

/* The least distance of a match that ended from `first` to `last`, as far as they are recent,
 * and not waiting. */
uint32_t wl_matcher_distance(const wl_matcher *matcher, const wl_history *history, uint32_t first,
                             uint32_t last);

#endif
