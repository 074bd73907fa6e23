#include "old_template.h"

#include "enrolment.h"
#include "odds.h"

enum { OLD_TAIL_STEPS = 3 };

bool wl_old_template_is_valid(const wl_old_template *old, size_t bytes)
{
    return bytes >= sizeof old->length && old->length >= 1 && old->length <= WL_OLD_STEPS &&
           wl_old_template_bytes(old) <= bytes;
}

/* A cost gave the root (1 - cost / 512)^16, beside the likeliest phoneme's. A root of 0 stands for
 * anything under a half, so it is taken for a quarter. */
static void costs_of(const uint8_t *roots, uint8_t *costs)
{
    int32_t greatest = 1;
    for (size_t i = 0; i < WL_OLD_LABELS; i++) {
        greatest = wl_larger(greatest, roots[i]);
    }
    for (size_t i = 0; i < WL_OLD_LABELS; i++) {
        const int32_t gap = wl_score_of(4 * greatest * WL_ODDS_ONE / wl_larger(4 * roots[i], 1));
        costs[i + 1] = (uint8_t)((WL_ODDS_ONE - wl_odds_of(gap / 16)) / (WL_ODDS_ONE / 512));
    }
}

void wl_old_template_convert(const wl_old_template *old, wl_network *network, wl_template *template)
{
    const int32_t steps = (int32_t)old->length - OLD_TAIL_STEPS + WL_TAIL_STEPS;
    *template = (wl_template){.part = WL_PART_NAME,
                              .takes = WL_TAKES,
                              .length = (uint8_t)wl_larger((steps + 1) / WL_FRAME_STEPS, 1)};
    for (size_t i = 0; i < template->length; i++) {
        uint8_t first[WL_MAX_LABELS] = {0}, second[WL_MAX_LABELS] = {0};
        wl_query query;
        costs_of(old->roots[2 * i], first);
        costs_of(old->roots[old->length > 1 ? 2 * i + 1 : 0], second);
        wl_query_of_costs(&query, network, first, second);
        wl_frame_pack(&template->frames[i], &query);
    }
}
