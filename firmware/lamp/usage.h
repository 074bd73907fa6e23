/* Counts what the lamp hears and misses, so that its maker can tell why it does not obey.
 * The counts cover its last 24 to 48 hours of listening. They hold no words and no times. */
#ifndef WL_USAGE_H
#define WL_USAGE_H

#include "decision.h"
#include "meter.h"
#include "ration.h"

enum { WL_PERIOD_S = 10 }; /* of audio, over which levels are measured */

/* Their order is part of the format in flash: see saved_state.h. */
typedef enum {
    WL_COUNT_COMMANDS,
    WL_COUNT_NOT_UNDERSTOOD,
    WL_COUNT_MISSED_NAME, /* near misses, by the verifier's likeliest alternative, or by the noise
                           */
    WL_COUNT_MISSED_WORDS,
    WL_COUNT_MISSED_RIVAL,
    WL_COUNT_MISSED_IN_NOISE,
    WL_COUNT_PERIODS,
    WL_COUNT_NOISY_PERIODS,
    WL_COUNT_CLIPPED_PERIODS,
    WL_COUNT_STARTS,
    WL_COUNT_CRASHES,
    WL_COUNTS,
} wl_count;

/* Levels are of one second, in decibels above WL_LEVEL_FLOOR_DBFS. */
typedef struct {
    uint16_t counts[WL_COUNTS]; /* each stops at its highest value */
    uint16_t loudest_db;
    uint32_t noise_db_sum; /* of each period's quietest second */
} wl_day;

typedef struct {
    wl_day today, yesterday;
} wl_counts;

/* All zeros is a lamp that has counted nothing. */
typedef struct {
    wl_counts counts;
    uint32_t hops;                              /* of the period in hand */
    uint64_t energy, least_energy, most_energy; /* of its seconds, as in a wl_meter */
    bool is_clipped;
    bool is_noisy; /* the last whole period was */
    bool has_miss; /* a near miss waits, since the rest of its sentence may still be obeyed */
    wl_count miss;
    wl_timer miss_wait;
    bool has_news;
    wl_ration savings;
} wl_usage;

void wl_usage_count_start(wl_usage *usage, bool is_after_crash);
void wl_usage_add_hop(wl_usage *usage, const wl_meter *measured, int32_t microphone_gain_db);

/* Call it at each step, also with no event. `alternative` is that of the event's candidate. */
void wl_usage_add_event(wl_usage *usage, wl_event event, wl_alternative alternative,
                        uint32_t now_ms);

/* Returns true if the counts are to be saved now, which is seldom enough to spare the flash. */
bool wl_usage_takes_saving(wl_usage *usage, uint32_t now_ms);

void wl_usage_clear(wl_usage *usage);

uint32_t wl_usage_total(const wl_usage *usage, wl_count which);

/* The mean level of each period's quietest second, and the level of the loudest second of all. */
int32_t wl_usage_noise_dbfs(const wl_usage *usage);
int32_t wl_usage_loudest_dbfs(const wl_usage *usage);

#endif
