/* Odds and their logarithms in integers, so that every processor gives the same bits. */
#ifndef WL_ODDS_H
#define WL_ODDS_H

#include "model.h"

enum { WL_ODDS_ONE = 1 << 16 };

/* e to the minus a score of 0 or more, within 0.5%: a shift, and a parabola within the octave. */
static inline int32_t wl_odds_of(int32_t gap)
{
    const int32_t octaves = wl_smaller(gap, 12 * WL_SCORE_ONE) * 369 / 256;
    const int32_t fraction = octaves % 256;
    return (WL_ODDS_ONE - fraction * (172 - 44 * fraction / 256)) >> (octaves / 256);
}

/* The natural logarithm of odds of at least WL_ODDS_ONE, as a score, in the same manner. */
static inline int32_t wl_score_of(int32_t odds)
{
    int32_t octaves = 0;
    for (; odds >= 2 * WL_ODDS_ONE; odds /= 2) {
        octaves += 256;
    }
    const int32_t fraction = (odds - WL_ODDS_ONE) / 256;
    return (octaves + fraction * (345 - 89 * fraction / 256) / 256) * 177 / 256;
}

/* The score of the sum of two scores' odds. */
static inline int32_t wl_either(int32_t a, int32_t b)
{
    const int32_t high = wl_larger(a, b);
    return high + wl_score_of(WL_ODDS_ONE + wl_odds_of(high - wl_smaller(a, b)));
}

#endif
