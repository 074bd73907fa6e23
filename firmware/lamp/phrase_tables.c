#include "phrase_tables.h"

#include <string.h>

#include "upgrade.h"

static wl_model *begin_tables(uint8_t *memory, const wl_config *config)
{
    wl_model *tables = memcpy(memory, wl_config_model(config), offsetof(wl_model, frontend));
    tables->size_bytes = offsetof(wl_model, frontend);
    return tables;
}

/* A list of an earlier format is upgraded at the far end of the room. */
static int compile(wl_model *tables, size_t room, const wl_settings *settings,
                   wl_selection selection)
{
    if (settings->format == WL_SETTINGS_FORMAT) {
        return wl_phrases_compile(tables, room, settings + 1,
                                  settings->size_bytes - sizeof *settings, &selection);
    }
    if (room < tables->size_bytes + WL_UPGRADED_BYTES) {
        return WL_PHRASES_TOO_LARGE;
    }
    room = (room - WL_UPGRADED_BYTES) / 4 * 4;
    uint8_t *list = (uint8_t *)tables + room;
    return wl_upgrade_phrases(settings, list)
               ? wl_phrases_compile(tables, room, list, WL_UPGRADED_BYTES, &selection)
               : WL_PHRASES_INVALID;
}

/* Returns one of the maker's phrases that has a trigger head for the same name and action. */
static const wl_phrase *tuned_like(const wl_model *makers, const wl_phrase *own)
{
    for (size_t i = 0; i < makers->phrase_count; i++) {
        const wl_phrase *one = &wl_model_phrases(makers)[i];
        if (one->head != WL_NO_HEAD && one->action == own->action &&
            one->name_bytes == own->name_bytes &&
            memcmp(one->text, own->text, own->name_bytes) == 0) {
            return one;
        }
    }
    return NULL;
}

/* A name that had no head gets none, since its owner may have given it other phonemes. */
static void recalibrate(const wl_owner_settings *owner, wl_model *own, const wl_model *makers)
{
    const bool heads_hold =
        memcmp(owner->in_force->model_hash, owner->config->model_hash, WL_HASH_DIGITS) == 0;
    wl_phrase *phrases = (wl_phrase *)((uint8_t *)own + own->phrases_at);
    for (wl_phrase *phrase = phrases; phrase < phrases + own->phrase_count; phrase++) {
        if (phrase->head == WL_NO_HEAD) {
            continue;
        }
        const wl_phrase *tuned = tuned_like(makers, phrase);
        if (tuned || !heads_hold || phrase->head >= own->head_count) {
            phrase->head = tuned ? tuned->head : WL_NO_HEAD;
            phrase->name_offset = tuned ? tuned->name_offset : 0;
            phrase->head_may_lower = tuned && tuned->head_may_lower;
        }
    }
}

int wl_phrase_tables_compile(uint8_t *memory, const wl_owner_settings *owner,
                             const wl_settings *settings, wl_selection selection)
{
    const size_t room = owner->config->engine_bytes;
    wl_model *own = begin_tables(memory, owner->config);
    if (settings != owner->in_force || settings == owner->calibration) {
        return compile(own, room, settings, selection);
    }
    const uint32_t head_count = own->head_count;
    own->head_count = WL_NO_HEAD; /* the other model may have had more */
    int status = compile(own, room - offsetof(wl_model, frontend), settings, selection);
    own->head_count = head_count;
    if (status != WL_PHRASES_OK) {
        return status;
    }
    wl_model *makers = begin_tables(memory + own->size_bytes, owner->config);
    status = compile(makers, room - own->size_bytes, owner->calibration, (wl_selection){0});
    if (status == WL_PHRASES_OK) {
        recalibrate(owner, own, makers);
    }
    return status;
}
