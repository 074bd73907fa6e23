/* Measures the audio and the processor's load, for the heartbeat, the trace and the profile. */
#ifndef WL_HEALTH_H
#define WL_HEALTH_H

#include "meter.h"

enum { WL_HEARTBEAT_MS = 10000 };

/* What has been measured since the last heartbeat. */
typedef struct {
    uint32_t since_ms;
    wl_meter meter;
    uint64_t busy_cycles;
    uint32_t worst_step_cycles;
} wl_heartbeat;

/* A step is WL_STEP_FRAMES hops: the front end for each, then the network. */
typedef struct {
    wl_heartbeat beat;
    wl_meter step_meter;
    uint32_t step_cycles;       /* the caller adds those of each hop */
    uint32_t worst_step_cycles; /* since the reset, as are the next two */
    uint64_t steps, engine_cycles;
} wl_health;

void wl_health_add_hop(wl_health *health, const wl_meter *measured);

/* Adds the step in hand to the totals, and begins the next. */
void wl_health_end_step(wl_health *health);

#endif
