#include "template.h"

#include "kernels.h"

#ifdef WL_SUMS_M4
#include <arm_acle.h>
#endif

enum {
    /* A frame's values run from -7 to 7, and are stored with FRAME_ZERO added. At this length they
     * have a spread of 2.5, so few are clipped. The product of the two lengths is 2^15. */
    FRAME_ZERO = 8,
    FRAME_LENGTH = 16,
    QUERY_LENGTH = 2048,
    FARTHEST = 127, /* the distance between frames whose cosine is 0 or less */
    DISTANCE_ONE = 128,
    WARPING_COST = 6, /* a distance, for each change of pace */
    /* A path is dropped if its total passes this for each frame, and the slack. */
    PRUNING_DISTANCE = 88,
    PRUNING_SLACK = 64,
    HEAVIEST_PAST = 3, /* a new take is at least a quarter of the mean, so a template can adapt */
};

/* A path is one word, with its total distance on top, so that the smaller word is the better path.
 * Below lie the frames since it began, a running mean of its distances, and the peak of that. */
enum { TOTAL_SHIFT = 20, AGE_SHIFT = 14, RECENT_SHIFT = 7, AGE_MASK = 63, LOST_TOTAL = 3900 };

#define LOST ((uint32_t)LOST_TOTAL << TOTAL_SHIFT)
#define ONE_FRAME (1U << AGE_SHIFT)
#define WARPED ((uint32_t)WARPING_COST << TOTAL_SHIFT)

_Static_assert((FARTHEST + WARPING_COST) * WL_TEMPLATE_FRAMES < LOST_TOTAL &&
                   LOST_TOTAL + FARTHEST + WARPING_COST < 1 << (32 - TOTAL_SHIFT) &&
                   2 * WL_TEMPLATE_FRAMES <= AGE_MASK,
               "each field of a path fits");

bool wl_template_is_valid(const wl_template *template, size_t bytes)
{
    return bytes >= offsetof(wl_template, frames) && template->part <= WL_PART_WORDING &&
           template->length >= 1 && template->length <= WL_TEMPLATE_FRAMES &&
           wl_template_bytes(template) <= bytes;
}

static int32_t square_root(uint32_t square)
{
    uint32_t root = 0;
    for (uint32_t bit = 1U << 15; bit > 0; bit /= 2) {
        root += (root + bit) * (root + bit) <= square ? bit : 0;
    }
    return (int32_t)root;
}

/* Each value lies from -128 to 127. */
static void normalise(wl_query *query)
{
    int32_t squares = 0;
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        squares += query->values[i] * query->values[i];
    }
    const int32_t gain =
        QUERY_LENGTH * 256 * 16 / wl_larger(square_root((uint32_t)squares * 256), 1);
    query->sum = 0;
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        query->values[i] = (int16_t)(query->values[i] * gain / 256);
        query->sum += query->values[i];
    }
}

void wl_query_of_costs(wl_query *query, wl_network *network, const uint8_t *first,
                       const uint8_t *second)
{
    const wl_model *model = network->model;
    int8_t *input = network->arena + model->whitening.input;
    for (size_t label = 0; label < model->label_count; label++) {
        input[label] = (int8_t)((first[label] + second[label]) / 2 + INT8_MIN);
    }
    wl_dense(network, &model->whitening);
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        query->values[i] = network->arena[model->whitening.output + i];
    }
    normalise(query);
}

void wl_query_at(wl_query *query, wl_network *network, const wl_history *history, uint32_t step)
{
    wl_query_of_costs(query, network, wl_history_costs(history, step - 1),
                      wl_history_costs(history, step));
}

/* Two neighbouring values lie half a word apart, so that one mask picks out both. */
static uint32_t shift_of(size_t index)
{
    return (uint32_t)(index % 8 / 2 * 4 + index % 2 * 16);
}

static int32_t value_at(const wl_frame *frame, size_t index)
{
    return (int32_t)(frame->words[index / 8] >> shift_of(index) & 15) - FRAME_ZERO;
}

/* Clipping shortens a frame, so a second round makes up for that. */
void wl_frame_pack(wl_frame *frame, const wl_query *query)
{
    enum { ONE = 1 << 16 };
    int32_t gain = ONE * FRAME_LENGTH / QUERY_LENGTH;
    for (size_t round = 0; round < 2; round++) {
        int32_t squares = 0;
        *frame = (wl_frame){0};
        for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
            const int32_t scaled = query->values[i] * gain + FRAME_ZERO * ONE + ONE / 2;
            const int32_t stored = wl_clamped(scaled / ONE, 1, 15);
            frame->words[i / 8] |= (uint32_t)stored << shift_of(i);
            squares += (stored - FRAME_ZERO) * (stored - FRAME_ZERO);
        }
        gain = gain * FRAME_LENGTH * 16 / wl_larger(square_root((uint32_t)squares * 256), 16);
    }
}

static inline uint32_t distance_between(const wl_frame *frame, const wl_query *query)
{
    int32_t product = -FRAME_ZERO * query->sum;
#pragma GCC unroll 20
    for (size_t i = 0; i < WL_FRAME_SIZE; i += 2) {
        const uint32_t pair = frame->words[i / 8] >> shift_of(i) & 0x000F000FU;
#ifdef WL_SUMS_M4
        int32_t values;
        memcpy(&values, query->values + i, sizeof values);
        product = __smlad((int32_t)pair, values, product);
#else
        product +=
            (int32_t)(pair & 15) * query->values[i] + (int32_t)(pair >> 16) * query->values[i + 1];
#endif
    }
    const int32_t cosine = product / (FRAME_LENGTH * QUERY_LENGTH / DISTANCE_ONE);
    return (uint32_t)wl_clamped(DISTANCE_ONE - cosine, 0, FARTHEST);
}

void wl_cells_clear(wl_cell *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cells[i] = (wl_cell){LOST, LOST};
    }
}

static inline uint32_t extended(uint32_t path, uint32_t distance)
{
    const uint32_t recent = (2 * (path >> RECENT_SHIFT & FARTHEST) + distance + 1) / 3;
    const uint32_t peak = recent > (path & FARTHEST) ? recent : path & FARTHEST;
    const uint32_t longer = (path & ~(ONE_FRAME - 1)) + (distance << TOTAL_SHIFT);
    return longer < LOST ? longer | recent << RECENT_SHIFT | peak : LOST;
}

/* From one of the template's frames to the next, the speech moves on by one frame, by two, or by
 * none, but never by none twice running. */
static inline wl_match advance(const wl_template *template, wl_cell *cells, const wl_query *query,
                               uint64_t *moves)
{
    /* The running mean starts from a middling distance, so one frame alone does not set its peak.
     */
    uint32_t best = DISTANCE_ONE / 2 << RECENT_SHIFT, move = 1, path = LOST;
    int32_t live = 0;
    for (size_t i = 0; i < template->length; i++) {
        const wl_cell earlier = cells[i];
        const bool is_live =
            best >> TOTAL_SHIFT <= (moves ? LOST_TOTAL - 1 : PRUNING_SLACK + PRUNING_DISTANCE * i);
        path = is_live ? extended(best, distance_between(&template->frames[i], query)) : LOST;
        live += is_live;
        cells[i] = (wl_cell){path, earlier.last};
        if (moves) {
            *moves |= (uint64_t)move << 2 * i;
        }
        const uint32_t stays = move == 0 ? LOST : path + WARPED;
        const uint32_t skips = earlier.before + WARPED + 2 * ONE_FRAME;
        best = earlier.last + ONE_FRAME;
        move = 1;
        if (skips < best) {
            best = skips;
            move = 2;
        }
        if (stays < best) {
            best = stays;
            move = 0;
        }
    }
    const uint32_t mean = (path >> TOTAL_SHIFT) * WL_SIMILARITY_ONE / DISTANCE_ONE;
    return (wl_match){
        .similarity = WL_SIMILARITY_ONE - (int32_t)mean / wl_larger(template->length, 1),
        .weakest =
            WL_SIMILARITY_ONE - (int32_t)(path & FARTHEST) * WL_SIMILARITY_ONE / DISTANCE_ONE,
        .frames = (path >> AGE_SHIFT & AGE_MASK) + 1,
        .work = live + (template->length - live) / 3,
    };
}

wl_match wl_template_advance(const wl_template *template, wl_cell *cells, const wl_query *query)
{
    return advance(template, cells, query, NULL);
}

bool wl_warp_step(wl_warp *warp, const wl_template *template, const wl_template *take)
{
    wl_query query = {0};
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        const int32_t value =
            value_at(&take->frames[warp->done], i) * (QUERY_LENGTH / FRAME_LENGTH);
        query.values[i] = (int16_t)value;
        query.sum += value;
    }
    if (warp->done == 0) {
        wl_cells_clear(warp->cells, template->length);
        warp->best = (wl_match){0};
        warp->end = 0;
    }
    warp->moves[warp->done] = 0;
    const wl_match match = advance(template, warp->cells, &query, &warp->moves[warp->done]);
    if (match.similarity > warp->best.similarity) {
        warp->best = match;
        warp->end = warp->done;
    }
    return ++warp->done == take->length;
}

void wl_warp_blend(const wl_warp *warp, const wl_template *template, const wl_template *take,
                   size_t index, wl_frame *frame)
{
    int32_t at = (int32_t)warp->end;
    for (size_t i = template->length - 1U; i > index; i--) {
        at = wl_larger(at - (int32_t)(warp->moves[at] >> 2 * i & 3), 0);
    }
    const int32_t past = wl_smaller(template->takes, HEAVIEST_PAST);
    wl_query mean;
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        mean.values[i] = (int16_t)(past * value_at(&template->frames[index], i) +
                                   value_at(&take->frames[at], i));
    }
    normalise(&mean);
    wl_frame_pack(frame, &mean);
}
