#include "usage.h"

enum {
    SECOND_HOPS = WL_SAMPLE_RATE_HZ / WL_HOP_SAMPLES,
    HOUR_PERIODS = 3600 / WL_PERIOD_S,
    DAY_PERIODS = 24 * HOUR_PERIODS,
    /* With no gain. A usual PDM microphone gives -26 dBFS at 94 dB SPL, so this is about 65 dB SPL,
     * which is louder than a voice across a room. */
    NOISY_DBFS = -55,
    MISS_WAIT_MS = 1500, /* for the next candidate of the same sentence */
    SAVINGS_BURST = 8,
    SAVINGS_INTERVAL_MS = 1800000,
};

static void count(wl_usage *usage, wl_count which)
{
    uint16_t *counter = &usage->counts.today.counts[which];
    *counter = (uint16_t)wl_smaller(*counter + 1, UINT16_MAX);
}

static void count_news(wl_usage *usage, wl_count which)
{
    count(usage, which);
    usage->has_news = true;
}

void wl_usage_count_start(wl_usage *usage, bool is_after_crash)
{
    count_news(usage, WL_COUNT_STARTS);
    if (is_after_crash) {
        count(usage, WL_COUNT_CRASHES);
    }
}

static int32_t level_dbfs(uint64_t second_energy)
{
    return wl_meter_level_dbfs(&(wl_meter){.energy = second_energy, .hops = SECOND_HOPS});
}

static void end_period(wl_usage *usage, int32_t microphone_gain_db)
{
    wl_day *today = &usage->counts.today;
    const int32_t noise_dbfs = level_dbfs(usage->least_energy);
    const int32_t loudest_db = level_dbfs(usage->most_energy) - WL_LEVEL_FLOOR_DBFS;
    today->noise_db_sum += (uint32_t)(noise_dbfs - WL_LEVEL_FLOOR_DBFS);
    today->loudest_db = (uint16_t)wl_larger(today->loudest_db, loudest_db);
    usage->is_noisy = noise_dbfs > NOISY_DBFS + microphone_gain_db;
    count(usage, WL_COUNT_PERIODS);
    if (usage->is_noisy) {
        count(usage, WL_COUNT_NOISY_PERIODS);
    }
    if (usage->is_clipped) {
        count(usage, WL_COUNT_CLIPPED_PERIODS);
    }
    usage->has_news = usage->has_news || today->counts[WL_COUNT_PERIODS] % HOUR_PERIODS == 0;
    if (today->counts[WL_COUNT_PERIODS] >= DAY_PERIODS) {
        usage->counts = (wl_counts){.yesterday = *today};
    }
    usage->hops = 0;
    usage->is_clipped = false;
}

void wl_usage_add_hop(wl_usage *usage, const wl_meter *measured, int32_t microphone_gain_db)
{
    usage->energy += measured->energy;
    usage->is_clipped = usage->is_clipped || measured->clipped_samples > 0;
    if (++usage->hops % SECOND_HOPS != 0) {
        return;
    }
    const bool is_first = usage->hops == SECOND_HOPS;
    if (is_first || usage->energy < usage->least_energy) {
        usage->least_energy = usage->energy;
    }
    if (is_first || usage->energy > usage->most_energy) {
        usage->most_energy = usage->energy;
    }
    usage->energy = 0;
    if (usage->hops == WL_PERIOD_S * SECOND_HOPS) {
        end_period(usage, microphone_gain_db);
    }
}

/* Loud noise raises every alternative, so the greatest then says little. */
static wl_count cause_of_miss(const wl_usage *usage, wl_alternative alternative)
{
    if (usage->is_noisy) {
        return WL_COUNT_MISSED_IN_NOISE;
    }
    if (alternative == WL_ALTERNATIVE_RIVAL) {
        return WL_COUNT_MISSED_RIVAL;
    }
    return alternative == WL_ALTERNATIVE_WORDS || alternative == WL_ALTERNATIVE_FILLER
               ? WL_COUNT_MISSED_WORDS
               : WL_COUNT_MISSED_NAME;
}

void wl_usage_add_event(wl_usage *usage, wl_event event, wl_alternative alternative,
                        uint32_t now_ms)
{
    if (usage->has_miss && !wl_timer_running(&usage->miss_wait, now_ms)) {
        usage->has_miss = false;
        count_news(usage, usage->miss);
    }
    if (event.kind == WL_EVENT_DETECTION) {
        usage->has_miss = false;
        if (!event.is_correction) {
            count_news(usage, WL_COUNT_COMMANDS);
        }
    } else if (event.kind == WL_EVENT_NOT_UNDERSTOOD) {
        count_news(usage, WL_COUNT_NOT_UNDERSTOOD);
    } else if (event.kind == WL_EVENT_NEAR_MISS) {
        usage->has_miss = true;
        usage->miss = cause_of_miss(usage, alternative);
        usage->miss_wait = (wl_timer){now_ms, MISS_WAIT_MS};
    }
}

bool wl_usage_takes_saving(wl_usage *usage, uint32_t now_ms)
{
    if (wl_ration_used(&usage->savings, SAVINGS_INTERVAL_MS, now_ms) >= SAVINGS_BURST ||
        !usage->has_news) {
        return false;
    }
    wl_ration_use(&usage->savings, SAVINGS_INTERVAL_MS, now_ms);
    usage->has_news = false;
    return true;
}

void wl_usage_clear(wl_usage *usage)
{
    *usage = (wl_usage){0};
}

uint32_t wl_usage_total(const wl_usage *usage, wl_count which)
{
    return (uint32_t)usage->counts.today.counts[which] + usage->counts.yesterday.counts[which];
}

int32_t wl_usage_noise_dbfs(const wl_usage *usage)
{
    const uint32_t periods = wl_usage_total(usage, WL_COUNT_PERIODS);
    const uint32_t sum = usage->counts.today.noise_db_sum + usage->counts.yesterday.noise_db_sum;
    return WL_LEVEL_FLOOR_DBFS + (periods > 0 ? (int32_t)((sum + periods / 2) / periods) : 0);
}

int32_t wl_usage_loudest_dbfs(const wl_usage *usage)
{
    return WL_LEVEL_FLOOR_DBFS +
           wl_larger(usage->counts.today.loudest_db, usage->counts.yesterday.loudest_db);
}
