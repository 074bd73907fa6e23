/* A name or a wording as one person says it, and how like it other speech is, by dynamic time
 * warping.
 *
 * A frame stands for two steps. It holds the phonemes' log-probabilities, whitened by the model's
 * table and scaled to one length. Whitening gives the unlikely phonemes as much say as the likely
 * ones, and they are what tell apart the sounds that English lacks. Any encoder gives such frames,
 * so a template outlives its model. It holds no audio. */
#ifndef WL_TEMPLATE_H
#define WL_TEMPLATE_H

#include "history.h"
#include "network.h"

enum {
    WL_FRAME_STEPS = 2,
    WL_TEMPLATE_FRAMES = 28, /* 1.68 s */
    WL_LEAD_STEPS = 2,       /* of a template, before its first phoneme and after its last */
    WL_TAIL_STEPS = 1,
    WL_SIMILARITY_ONE = 1000, /* a cosine of 1 */
    /* Work is counted in comparisons of two frames. These take as long as so many. */
    WL_HEARING_WORK = 60,
    WL_PACKING_WORK = 40,
};

/* Four bits for each value. */
typedef struct {
    uint32_t words[WL_FRAME_SIZE / 8];
} wl_frame;

/* A frame in the form that templates are compared with. */
typedef struct {
    int16_t values[WL_FRAME_SIZE];
    int32_t sum;
} wl_query;

/* It is stored as it lies here, little-endian, as far as its last frame. */
typedef struct {
    uint32_t key;   /* which name or command it stands for: see wl_matcher_key */
    uint32_t stamp; /* the learner's revision that last changed it */
    uint8_t slot;   /* its place among the learnt templates */
    uint8_t part;   /* WL_PART_NAME or WL_PART_WORDING */
    uint8_t takes;  /* that it is the mean of */
    uint8_t length; /* 1 to WL_TEMPLATE_FRAMES */
    wl_frame frames[WL_TEMPLATE_FRAMES];
} wl_template;

/* The best paths to one of a template's frames, at the latest frame of speech and the one before.
 */
typedef struct {
    uint32_t last, before;
} wl_cell;

/* A path through a whole template. */
typedef struct {
    int32_t similarity; /* the mean over the template's frames */
    int32_t weakest;    /* the same for its worst stretch, of about one syllable */
    uint32_t frames;    /* of speech that it spans */
    int32_t work;       /* that finding it took */
} wl_match;

/* Aligns a take with a template, one frame at a time. It starts when `done` is 0. */
typedef struct {
    uint32_t done, end; /* frames of the take: so far, and where the best match ended */
    wl_match best;
    wl_cell cells[WL_TEMPLATE_FRAMES];
    uint64_t
        moves[WL_TEMPLATE_FRAMES]; /* two bits for each cell: how far back its path came from */
} wl_warp;

static inline size_t wl_template_bytes(const wl_template *template)
{
    return offsetof(wl_template, frames) + template->length * sizeof(wl_frame);
}

/* Whether `bytes` of 4-byte aligned memory begin with a template that is safe to use. */
bool wl_template_is_valid(const wl_template *template, size_t bytes);

/* Makes a frame from the costs of two steps, as the history gives them. It works in the network's
 * arena. */
void wl_query_of_costs(wl_query *query, wl_network *network, const uint8_t *first,
                       const uint8_t *second);

/* The same for the frame that ends at a step of the history. */
void wl_query_at(wl_query *query, wl_network *network, const wl_history *history, uint32_t step);

void wl_frame_pack(wl_frame *frame, const wl_query *query);

/* Forgets the paths in `count` cells. */
void wl_cells_clear(wl_cell *cells, size_t count);

/* Takes the next frame of speech, and returns the best match that ends with it. A match may start
 * at any frame, and may be from half to twice as long as the template. Paths that have
 * begun badly are dropped, which saves most of the work. */
wl_match wl_template_advance(const wl_template *template, wl_cell *cells, const wl_query *query);

/* Aligns one more of the take's frames. Returns true after the last, when `best` is final. */
bool wl_warp_step(wl_warp *warp, const wl_template *template, const wl_template *take);

/* Gives one frame of the mean of the two. `frame` may be the template's own. */
void wl_warp_blend(const wl_warp *warp, const wl_template *template, const wl_template *take,
                   size_t index, wl_frame *frame);

#endif
