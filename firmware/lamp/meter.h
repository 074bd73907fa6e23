/* Measures a stretch of audio: its level, its clipping and its true sample rate. */
#ifndef WL_METER_H
#define WL_METER_H

#include "audio_queue.h"

enum { WL_LEVEL_FLOOR_DBFS = -100 };

/* All zeros is an empty stretch. One holds up to ten minutes. */
typedef struct {
    uint64_t energy; /* the sum of hops' variances, each times WL_HOP_SAMPLES squared */
    uint32_t hops, clipped_samples;
    uint32_t first_us, last_us, spanned_samples; /* the samples between those two times */
} wl_meter;

/* Measures one hop. Its energy is 0 only if all its samples are equal. */
wl_meter wl_meter_of(const wl_hop *hop);

/* Extends a stretch by the hop that follows it, of which `measured` is the wl_meter_of. */
void wl_meter_extend(wl_meter *meter, const wl_meter *measured);

/* The RMS level without any offset, rounded down, where a full-scale square wave is about 0. */
int32_t wl_meter_level_dbfs(const wl_meter *meter);

/* Returns 0 for fewer than two hops. */
uint32_t wl_meter_rate_hz(const wl_meter *meter);

#endif
