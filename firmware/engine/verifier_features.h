/* What the verifier is told of a candidate: a row of numbers for each phoneme, and one for the
 * whole sentence. Training takes its rows from here too. */
#ifndef WL_VERIFIER_FEATURES_H
#define WL_VERIFIER_FEATURES_H

#include "search.h"

/* Where each part of a row starts. */
enum {
    WL_ROW_EVIDENCE = 24, /* the phoneme's own, at each of wl_evidence_steps */
    WL_ROW_SOUND = WL_ROW_EVIDENCE + WL_EVIDENCE_TAPS, /* at the first of those */
    WL_ROW_CODE = WL_ROW_SOUND + WL_SOUND_SIZE,
    WL_ROW_COMPETITOR = WL_ROW_CODE + WL_CODE_SIZE, /* the code of the likeliest other phoneme */

    WL_WINDOWS = 8,       /* half before the first phoneme, and half after the last */
    WL_CONTEXT_GAPS = 16, /* each window's cost of holding no speech, and its uncertainty */
    WL_CONTEXT_LEVELS = WL_CONTEXT_GAPS + 2 * WL_WINDOWS,
    WL_CONTEXT_SOUNDS = WL_CONTEXT_SIZE - WL_WINDOWS * WL_SOUND_SIZE, /* at each window's end */
    WL_CONTEXT_LEADS = WL_CONTEXT_SOUNDS - 2, /* over the best filler, and over the best rival */
};

/* In steps from the phoneme's label. */
extern const int32_t wl_evidence_steps[WL_EVIDENCE_TAPS];

/* Each window's first step and its last: from the first phoneme if negative, else from the last. */
extern const int32_t wl_windows[WL_WINDOWS][2];

/* Writes WL_ROW_SIZE numbers. `accents` is the model's table. */
void wl_describe_phoneme(const wl_history *history, const uint8_t *accents,
                         const wl_alignment *alignment, size_t index, int8_t *row);

/* Writes WL_CONTEXT_SIZE numbers: the pace of each part, and what is heard before and after. */
void wl_describe_context(const wl_history *history, const wl_alignment *alignment, int8_t *row);

#endif
