#include "owner_settings.h"

#include <string.h>

wl_stamp wl_stamp_of(const wl_config *config)
{
    const wl_settings *makers = wl_config_settings(config);
    const uint8_t *code = (const uint8_t *)(config + 1), *model = wl_config_model(config);
    /* A model begins with its checksum, which stands for the rest of it. */
    const uint32_t model_crc = wl_crc32(model, offsetof(wl_model, layer_count));
    return (wl_stamp){
        .names_crc = wl_makers_fault(config) ? 0 : wl_crc32(makers->names, sizeof makers->names),
        .release_crc = wl_crc32(code, (size_t)(model - code)) ^ model_crc,
        .choices_crc = wl_crc32(makers, config->settings_bytes) ^
                       wl_crc32(&config->wiring, sizeof config->wiring),
        .model_crc = model_crc,
    };
}

const char *wl_makers_fault(const wl_config *config)
{
    return wl_settings_fault(wl_config_settings(config), config->settings_bytes,
                             config->model_hash);
}

/* Phonemes are stored as a model's labels, so any model with the same labels can use them. */
static bool has_makers_labels(const wl_config *config, const wl_settings *own)
{
    const wl_settings *makers = wl_config_settings(config);
    return wl_makers_fault(config) || memcmp(own->vowels, makers->vowels, sizeof own->vowels) == 0;
}

const char *wl_owner_fault(const wl_config *config, const void *block, size_t size_bytes)
{
    const char *fault = wl_settings_fault(block, size_bytes, config->model_hash);
    if (!fault && ((const wl_settings *)block)->format != WL_SETTINGS_FORMAT) {
        return "foreign";
    }
    return fault || has_makers_labels(config, block) ? fault : "other_model";
}

static bool has_stamp(const wl_record *record)
{
    return record && record->tag == WL_OWNER_FORMAT_2 && record->bytes >= sizeof(wl_stamp);
}

wl_stamp wl_owner_stamp(const wl_owner_settings *settings)
{
    const wl_record *record = settings->store.latest;
    return has_stamp(record) ? *(const wl_stamp *)wl_record_data(record) : (wl_stamp){0};
}

/* Format 1 does not say which file it was stored under, so any file is taken for an update. */
static bool is_replaced(const wl_owner_settings *settings)
{
    const wl_stamp then = wl_owner_stamp(settings), now = settings->file_stamp;
    return has_stamp(settings->store.latest) &&
           (then.names_crc != now.names_crc ||
            (then.release_crc == now.release_crc && then.choices_crc != now.choices_crc));
}

const wl_settings *wl_owner_block(const wl_owner_settings *settings)
{
    const wl_config *config = settings->config;
    const wl_record *record = settings->store.latest;
    const size_t skipped = has_stamp(record) ? sizeof(wl_stamp) : 0;
    if (!record || record->bytes - skipped < sizeof(wl_settings) ||
        record->bytes - skipped > WL_MAX_SETTINGS_BYTES) {
        return NULL;
    }
    const wl_settings *own = (const void *)((const uint8_t *)wl_record_data(record) + skipped);
    if (wl_makers_fault(config)) { /* a damaged file replaces nothing */
        return wl_settings_fault(own, record->bytes - skipped, config->model_hash) ? NULL : own;
    }
    const bool holds = !wl_settings_fault(own, record->bytes - skipped, own->model_hash) &&
                       has_makers_labels(config, own);
    return holds && !is_replaced(settings) ? own : NULL;
}

void wl_choose_settings(wl_owner_settings *settings)
{
    const wl_settings *own = wl_owner_block(settings),
                      *makers = wl_config_settings(settings->config);
    const char *fault = wl_makers_fault(settings->config);
    if (own) {
        const bool suits = wl_owner_stamp(settings).model_crc == settings->file_stamp.model_crc;
        settings->in_force = own;
        settings->calibration = suits || fault ? own : makers;
        settings->source = "owner";
    } else {
        settings->in_force = settings->calibration = fault ? &wl_fallback_settings : makers;
        settings->source = fault ? fault : "maker";
    }
    const uint8_t options = settings->in_force->options | (fault ? 0 : makers->options);
    settings->learns = !(options & WL_OPTION_NO_LEARNING);
}
