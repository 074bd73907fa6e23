#include "meter.h"

#include <stddef.h>

static const float ONE_DECIBEL = 1.2589254F;

wl_meter wl_meter_of(const wl_hop *hop)
{
    int32_t sum = 0;
    int64_t squares = 0;
    uint32_t clipped = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < WL_HOP_SAMPLES; i++) {
        const int32_t sample = hop->samples[i];
        sum += sample;
        squares += (int64_t)sample * sample;
    }
    /* Only a hop this loud can hold a clipped sample. */
    for (size_t i = 0; squares >= INT16_MAX * INT16_MAX && i < WL_HOP_SAMPLES; i++) {
        clipped += hop->samples[i] == INT16_MAX || hop->samples[i] <= -INT16_MAX;
    }
    return (wl_meter){
        .energy = (uint64_t)(squares * WL_HOP_SAMPLES - (int64_t)sum * sum),
        .hops = 1,
        .clipped_samples = clipped,
        .last_us = hop->time_us,
        .spanned_samples = WL_HOP_SAMPLES + hop->lost,
    };
}

void wl_meter_extend(wl_meter *meter, const wl_meter *measured)
{
    if (meter->hops++ == 0) {
        meter->first_us = measured->last_us;
    } else {
        meter->spanned_samples += measured->spanned_samples;
    }
    meter->last_us = measured->last_us;
    meter->energy += measured->energy;
    meter->clipped_samples += measured->clipped_samples;
}

int32_t wl_meter_level_dbfs(const wl_meter *meter)
{
    if (meter->energy == 0) {
        return WL_LEVEL_FLOOR_DBFS;
    }
    const float full_scale = 0x1p30F * (float)(WL_HOP_SAMPLES * WL_HOP_SAMPLES);
    float ratio = (float)meter->energy / (float)meter->hops / full_scale;
    int32_t level = 0;
    for (; ratio < 1 && level > WL_LEVEL_FLOOR_DBFS; level--) {
        ratio *= ONE_DECIBEL;
    }
    return level;
}

uint32_t wl_meter_rate_hz(const wl_meter *meter)
{
    const uint32_t span_us = meter->last_us - meter->first_us;
    if (span_us == 0) {
        return 0;
    }
    return (uint32_t)((meter->spanned_samples * UINT64_C(1000000) + span_us / 2) / span_us);
}
