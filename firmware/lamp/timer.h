/* A one-shot timer on a clock that wraps. It must be looked at once in every 49 days. */
#ifndef WL_TIMER_H
#define WL_TIMER_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is a timer that is not running. */
typedef struct {
    uint32_t started_ms, length_ms;
} wl_timer;

/* Once this has said no, it says no until the timer is set again, however the clock wraps. */
static inline bool wl_timer_running(wl_timer *timer, uint32_t now_ms)
{
    if (now_ms - timer->started_ms >= timer->length_ms) {
        timer->length_ms = 0;
    }
    return timer->length_ms > 0;
}

#endif
