#include "settings.h"

#include <string.h>

const wl_settings wl_fallback_settings = {
    .name_count = 1,
    .has_status_led = true,
    .min_switch_ms = 500,
    .lowest_duty = 655,
};

static bool is_in_range(const wl_settings *settings)
{
    bool valid = settings->name_count >= 1 && settings->name_count <= WL_MAX_POSITIONS &&
                 settings->power_on <= WL_POWER_ON_LAST && settings->min_switch_ms >= 100 &&
                 settings->night_percent >= 1 && settings->night_percent <= 100 &&
                 settings->microphone_gain_db >= -20 && settings->microphone_gain_db <= 20;
    for (size_t i = 0; i < WL_MAX_POSITIONS; i++) {
        valid = valid && settings->names[i][WL_TEXT_BYTES - 1] == '\0';
    }
    return valid;
}

const char *wl_settings_fault(const void *bytes, size_t size_bytes, const char *model_hash)
{
    const wl_settings *settings = bytes;
    const size_t skipped = offsetof(wl_settings, model_hash);
    if (size_bytes < skipped || settings->magic != WL_SETTINGS_MAGIC || settings->format < 1 ||
        settings->format > WL_SETTINGS_FORMAT) {
        return "foreign";
    }
    if (size_bytes < sizeof *settings || settings->size_bytes != size_bytes ||
        settings->checksum != wl_crc32((const uint8_t *)bytes + skipped, size_bytes - skipped)) {
        return "damaged";
    }
    if (memcmp(settings->model_hash, model_hash, WL_HASH_DIGITS) != 0) {
        return "other_model";
    }
    return is_in_range(settings) ? NULL : "invalid";
}
