#include "sensitivity.h"

/* Between the thresholds at 0 and at 1, as SENSITIVITY_SPAN in wakelamp/lamp/definition.py. */
enum { SPAN = 8 * WL_SCORE_ONE };

static int32_t rounded(int32_t numerator, int32_t denominator)
{
    return (numerator + (numerator < 0 ? -denominator : denominator) / 2) / denominator;
}

static void set_thresholds(wl_model *tables, int32_t hundredths)
{
    wl_phrase *phrases = (wl_phrase *)((uint8_t *)tables + tables->phrases_at);
    for (size_t i = 0; i < tables->phrase_count; i++) {
        phrases[i].threshold = rounded(SPAN * (50 - hundredths), 100);
    }
}

bool wl_sensitivity_apply(wl_sensitivity *sensitivity, wl_model *tables,
                          const wl_settings *settings)
{
    const int32_t threshold = tables->phrase_count > 0 ? wl_model_phrases(tables)->threshold : 0;
    const uint32_t basis = wl_crc32(settings->names, sizeof settings->names) ^ (uint32_t)threshold;
    const bool was_set = sensitivity->is_set;
    if (was_set && basis == sensitivity->basis_crc && sensitivity->hundredths <= 100) {
        set_thresholds(tables, sensitivity->hundredths);
        return false;
    }
    const int32_t own = 50 - rounded(100 * wl_clamped(threshold, -SPAN / 2, SPAN / 2), SPAN);
    *sensitivity = (wl_sensitivity){basis, false, (uint16_t)own};
    return was_set;
}

bool wl_sensitivity_set(wl_sensitivity *sensitivity, wl_model *tables, uint32_t hundredths)
{
    if (hundredths == sensitivity->hundredths) {
        return false;
    }
    sensitivity->is_set = true;
    sensitivity->hundredths = (uint16_t)hundredths;
    set_thresholds(tables, sensitivity->hundredths);
    return true;
}
