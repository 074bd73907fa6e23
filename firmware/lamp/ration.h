/* Limits how often something is done: a burst at once, and then once in each interval. */
#ifndef WL_RATION_H
#define WL_RATION_H

#include "timer.h"

/* All zeros is a ration of which nothing is used. */
typedef struct {
    uint32_t used;
    wl_timer interval;
} wl_ration;

/* Gives one use back if an interval has passed, and returns how many are used. */
static inline uint32_t wl_ration_used(wl_ration *ration, uint32_t interval_ms, uint32_t now_ms)
{
    if (ration->used > 0 && !wl_timer_running(&ration->interval, now_ms)) {
        ration->used--;
        ration->interval = (wl_timer){now_ms, interval_ms};
    }
    return ration->used;
}

static inline void wl_ration_use(wl_ration *ration, uint32_t interval_ms, uint32_t now_ms)
{
    if (ration->used++ == 0) {
        ration->interval = (wl_timer){now_ms, interval_ms};
    }
}

#endif
