#include "template.h"

#include <string.h>

#ifdef __ARM_FEATURE_SIMD32
#include <arm_acle.h>
#endif

enum { FAR = 1 << 28, MAX_BLEND_STEPS = 64, WAITING = UINT16_MAX };

/* Which earlier step each frame's best path came from: a bit for each frame. Neither means one. */
typedef struct {
    uint64_t same, two_back;
} choices;

static void normalise(const float *values, wl_frame *frame)
{
    float squares = 0;
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        squares += values[i] * values[i];
    }
    float root = 2; /* by Newton's method: every caller's lies between 1/2 and 7 */
    for (size_t round = 0; round < 5; round++) {
        root = (root + squares / root) / 2;
    }
    const float scale = UINT8_MAX / root;
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        frame->values[i] = (uint8_t)(values[i] * scale + 0.49F);
    }
}

static void frame_at(const wl_history *history, uint32_t step, wl_frame *frame)
{
    const uint8_t *costs = wl_history_costs(history, step) + 1;
    const int32_t count = wl_smaller((int32_t)history->model->label_count - 1, WL_FRAME_SIZE);
    int32_t least = UINT8_MAX;
    for (int32_t i = 0; i < count; i++) {
        least = wl_smaller(least, costs[i]);
    }
    float values[WL_FRAME_SIZE] = {0};
    for (int32_t i = 0; i < count; i++) {
        /* (1 - x / 16)^16 stands for e^-x, where x is a quarter of the cost in nats. */
        float value = 1 - (float)(costs[i] - least) / (16 * 4 * WL_COST_ONE);
        for (size_t squarings = 0; squarings < 4; squarings++) {
            value *= value;
        }
        values[i] = value;
    }
    normalise(values, frame);
}

/* Adds the products of four neighbouring values. */
static inline int32_t add_products(const uint8_t *a, const uint8_t *b, int32_t sum)
{
#ifdef __ARM_FEATURE_SIMD32
    uint32_t x, y;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    sum = __smlad((int32_t)(x & 0x00FF00FFU), (int32_t)(y & 0x00FF00FFU), sum);
    return __smlad((int32_t)(x >> 8 & 0x00FF00FFU), (int32_t)(y >> 8 & 0x00FF00FFU), sum);
#else
    return sum + a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
#endif
}

static uint32_t distance_between(const wl_frame *a, const wl_frame *b)
{
    int32_t product = 0;
#pragma GCC unroll 10
    for (size_t i = 0; i < WL_FRAME_SIZE; i += 4) {
        product = add_products(a->values + i, b->values + i, product);
    }
    return (uint32_t)wl_larger(WL_DISTANCE_ONE - product, 0);
}

static void clear(wl_columns *columns)
{
    for (size_t i = 0; i < WL_TEMPLATE_STEPS; i++) {
        columns->last[i] = columns->before[i] = FAR;
    }
}

/* From one of the template's frames to the next, the speech moves on by no step, one or two. A
 * match may start at any step. Returns the mean distance of the best that ends at this one. */
static uint32_t advance(wl_columns *columns, const wl_template *template, const wl_history *history,
                        uint32_t step, choices *chosen)
{
    wl_frame frame;
    frame_at(history, step, &frame);
    uint32_t same = 0, one_back = 0, two_back = 0;
    for (size_t i = 0; i < template->length; i++) {
        const uint32_t moved = two_back < one_back ? two_back : one_back;
        if (chosen) {
            chosen->same |= (uint64_t)(same < moved) << i;
            chosen->two_back |= (uint64_t)(same >= moved && two_back < one_back) << i;
        }
        same = (same < moved ? same : moved) + distance_between(&template->frames[i], &frame);
        one_back = columns->last[i];
        two_back = columns->before[i];
        columns->before[i] = one_back;
        columns->last[i] = same;
    }
    return template->length > 0 ? same / template->length : WL_DISTANCE_ONE;
}

void wl_template_init(wl_template *template, const wl_history *history, uint32_t first,
                      uint32_t length)
{
    *template = (wl_template){.length = length};
    for (uint32_t i = 0; i < length; i++) {
        frame_at(history, first + i, &template->frames[i]);
    }
}

static void average(wl_frame *mean, uint32_t count, const wl_frame *frame)
{
    float values[WL_FRAME_SIZE];
    for (size_t i = 0; i < WL_FRAME_SIZE; i++) {
        values[i] =
            (float)(count * mean->values[i] + frame->values[i]) / (float)((count + 1) * UINT8_MAX);
    }
    normalise(values, mean);
}

wl_match wl_template_blend(wl_template *template, uint32_t takes, const wl_history *history,
                           uint32_t first, uint32_t length)
{
    choices chosen[MAX_BLEND_STEPS] = {0};
    wl_columns columns;
    clear(&columns);
    uint32_t least = FAR, end = 0;
    for (uint32_t at = 0; at < length && at < MAX_BLEND_STEPS; at++) {
        const uint32_t distance = advance(&columns, template, history, first + at, &chosen[at]);
        if (distance < least) {
            least = distance;
            end = at;
        }
    }
    uint32_t at = end;
    for (size_t i = template->length; i-- > 0;) {
        wl_frame frame;
        frame_at(history, first + at, &frame);
        average(&template->frames[i], takes, &frame);
        if (i > 0 && !(chosen[at].same >> i & 1U)) {
            at -= 1 + (uint32_t)(chosen[at].two_back >> i & 1U);
        }
    }
    return (wl_match){least, end - at + 1};
}

void wl_matcher_reset(wl_matcher *matcher)
{
    clear(&matcher->columns);
    for (size_t i = 0; i < WL_MATCHER_STEPS; i++) {
        matcher->distances[i] = WL_DISTANCE_ONE;
    }
}

void wl_matcher_step(wl_matcher *matcher, const wl_template *template, const wl_history *history,
                     bool may_wait)
{
    const uint32_t first = history->now - WL_MATCHER_LAG_STEPS;
    const uint32_t end = (may_wait ? first : history->now) + 1;
    matcher->distances[history->now % WL_MATCHER_STEPS] = WAITING;
    uint32_t allowed = 3; /* so that catching up makes no step late */
    for (uint32_t step = first; step != end && allowed > 0; step++) {
        uint16_t *distance = &matcher->distances[step % WL_MATCHER_STEPS];
        if (*distance == WAITING) {
            allowed--;
            *distance = (uint16_t)advance(&matcher->columns, template, history, step, NULL);
        }
    }
}

uint32_t wl_matcher_distance(const wl_matcher *matcher, const wl_history *history, uint32_t first,
                             uint32_t last)
{
    int32_t least = WL_DISTANCE_ONE;
    for (uint32_t age = history->now - last; age <= history->now - first && age < WL_MATCHER_STEPS;
         age++) {
        least = wl_smaller(least, matcher->distances[(history->now - age) % WL_MATCHER_STEPS]);
    }
    return (uint32_t)least;
}
