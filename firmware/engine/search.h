/* Proposes the sentence of a grammar that fits the phoneme logits best. It rejects nothing that
 * the verifier could judge. */
#ifndef WL_SEARCH_H
#define WL_SEARCH_H

#include "paths.h"
#include "sentence.h"

enum {
    WL_PATH_SCORE_MIN = -1000 * WL_SCORE_ONE,
    WL_PAUSE_STEPS = 7, /* after a candidate's last phoneme, in which any next word has begun */
    WL_LONG_PAUSE_STEPS = 30, /* the same for one that is WL_MAY_GO_ON, since people hesitate */
};

/* The best sentence that has ended, while the search waits for a better one. */
typedef struct {
    wl_path path;       /* at its ending. Its token is 0 if there is none. */
    wl_token runner_up; /* of another phrase or name */
    uint32_t step;      /* of its last phoneme */
    uint32_t waited;    /* steps since then, or since a longer sentence last gained */
    bool may_go_on;
    bool is_continued; /* it began within the latest sentence that was taken */
} wl_pending;

typedef struct {
    wl_paths paths;
    wl_pending sentence, name;
    /* The latest sentence that was taken: its path's score, and the step that ended its words. */
    int32_t taken_score;
    uint32_t taken_step;
} wl_search;

/* A candidate's phonemes, and the step at which each was heard. */
typedef struct {
    wl_sentence sentence;
    uint32_t ending; /* a wl_ending_kind */
    uint32_t count;  /* of phonemes */
    int32_t path_score;
    int32_t filler_lead, rival_lead; /* up to 16 nats and 32 */
    int32_t peak_level;
    uint32_t steps[WL_MAX_PHONEMES];
    uint8_t labels[WL_MAX_PHONEMES];
    uint8_t parts[WL_MAX_PHONEMES]; /* each a wl_part, perhaps with WL_BEGINS_WORD */
} wl_alignment;

static inline wl_part wl_part_of(const wl_alignment *alignment, size_t index)
{
    return (wl_part)(alignment->parts[index] & WL_KIND_MASK);
}

/* The step of the last phoneme, but for extra words. */
static inline uint32_t wl_last_word_step(const wl_alignment *alignment)
{
    size_t last = alignment->count - 1;
    while (last > 0 && wl_part_of(alignment, last) == WL_PART_EXTRA) {
        last--;
    }
    return alignment->steps[last];
}

/* Forgets every path, and listens for the phrases at one position of the name switch. The last two
 * are as for wl_paths_reset. */
void wl_search_reset(wl_search *search, const wl_model *model, uint32_t position,
                     const uint8_t *accents, void *memory);

/* Takes the history's latest step. */
void wl_search_step(wl_search *search, const wl_history *history);

/* Whether a live path came to the last phoneme of a whole sentence at the latest step. */
bool wl_search_has_arrived(const wl_search *search, const wl_path *path);

/* Removes a candidate whose pause is over, and returns whether there was one. */
bool wl_search_take(wl_search *search, const wl_history *history, wl_alignment *alignment);

#endif
