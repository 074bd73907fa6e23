/* Makes a template of a name or a command from three takes, with a pause after each.
 *
 * Each take's likeliest phonemes also become a pronunciation, by which the search finds a taught
 * name before a typed command. */
#ifndef WL_ENROLMENT_H
#define WL_ENROLMENT_H

#include "template.h"

enum {
    WL_TAKES = 3,
    WL_MAX_TAKE_PHONEMES = 20,
    WL_SOUNDS_BYTES = WL_TAKES * (WL_MAX_TAKE_PHONEMES + 1) + 1,
};

typedef enum {
    WL_ENROLMENT_LISTENING,
    WL_ENROLMENT_TAKE, /* one has ended, and more are to come */
    WL_ENROLMENT_LEARNED,
    WL_ENROLMENT_TOO_SHORT,
    WL_ENROLMENT_TOO_LONG,
    WL_ENROLMENT_DIFFERENT,
} wl_enrolment_result;

typedef struct {
    uint32_t takes, vowels, sounds_bytes; /* of the takes that have ended */
    bool too_long, different;
    uint32_t phonemes, first, last; /* of the take in hand, with its labels' steps */
    uint8_t labels[WL_MAX_TAKE_PHONEMES];
    uint8_t previous; /* its latest label */

    wl_template *take; /* scratch */
    wl_warp *warp;

    /* The result. */
    wl_template template;
    uint8_t sounds[WL_SOUNDS_BYTES]; /* as in phrases.h */
} wl_enrolment;

/* `key` is a command's wl_taught_key, and means nothing for a name. The last two are scratch, which
 * is too large for the stack. Others may use it between steps. */
void wl_enrolment_begin(wl_enrolment *enrolment, wl_part part, uint32_t key, wl_template *take,
                        wl_warp *warp);

/* Takes the history's latest step, until a result after WL_ENROLMENT_TAKE. `vowels` has a bit for
 * each label. The end of a take needs up to 15 ms on the chip. */
wl_enrolment_result wl_enrolment_step(wl_enrolment *enrolment, wl_network *network,
                                      const wl_history *history, const uint8_t *vowels);

#endif
