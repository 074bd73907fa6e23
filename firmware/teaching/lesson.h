/* Learns a name from three takes, with a pause after each.
 *
 * Each take's likeliest phonemes become a pronunciation, by which the search finds the name before
 * a command. The mean of the takes becomes a template, which decides whether it was the name. */
#ifndef WL_LESSON_H
#define WL_LESSON_H

#include "template.h"

enum {
    WL_TAKES = 3,
    WL_MAX_TAKE_PHONEMES = 20,
    WL_SOUNDS_BYTES = WL_TAKES * (WL_MAX_TAKE_PHONEMES + 1) + 1,
};

typedef struct {
    uint32_t position; /* of the name switch */
    wl_template template;
    uint8_t sounds[WL_SOUNDS_BYTES]; /* as in phrases.h */
} wl_taught_name;

typedef enum {
    WL_LESSON_LISTENING,
    WL_LESSON_TAKE, /* one has ended, and more are to come */
    WL_LESSON_LEARNED,
    WL_LESSON_TOO_SHORT,
    WL_LESSON_TOO_LONG,
    WL_LESSON_DIFFERENT,
} wl_lesson_result;

/* All zeros is the start of a lesson. */
typedef struct {
    uint32_t takes, vowels, sounds_bytes; /* of the takes that have ended */
    bool too_long, different;
    uint32_t phonemes, first, last; /* of the take in hand, with its labels' steps */
    uint8_t labels[WL_MAX_TAKE_PHONEMES];
    uint8_t previous; /* its latest label */
} wl_lesson;

/* Takes the history's latest step, until a result after WL_LESSON_TAKE. It changes `name` as each
 * take ends. `vowels` has a bit for each label. */
wl_lesson_result wl_lesson_step(wl_lesson *lesson, wl_taught_name *name, const wl_history *history,
                                const uint8_t *vowels);

/* Whether stored bytes may be used as those two parts of a name. It reads no frame. */
bool wl_taught_name_is_valid(const wl_template *template, const uint8_t *sounds);

/* Turns a distance from the template into a score on the verifier's scale. */
int32_t wl_taught_score(uint32_t distance);

#endif
