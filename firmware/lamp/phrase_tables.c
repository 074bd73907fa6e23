#include "phrase_tables.h"

#include <string.h>

/* How far taught_offset lies under a typed name's offset, as in firmware/settings_block.py. */
enum { TAUGHT_ALLOWANCE = 2 * WL_SCORE_ONE };

static wl_model *begin_tables(const wl_lamp *lamp, size_t offset)
{
    wl_model *tables =
        memcpy(lamp->memory + offset, wl_config_model(lamp->config), offsetof(wl_model, frontend));
    tables->size_bytes = offsetof(wl_model, frontend);
    return tables;
}

static int compile(wl_model *tables, size_t room, const wl_settings *settings,
                   wl_selection selection)
{
    return wl_phrases_compile(tables, room, settings + 1, settings->size_bytes - sizeof *settings,
                              &selection);
}

static uint32_t position_of(const wl_model *tables, const wl_wording *wording)
{
    return wl_model_phrases(tables)[wording->phrase].position;
}

/* Returns one of the maker's wordings that has a trigger head for this name, or NULL. */
static const wl_wording *tuned_for(const wl_lamp *lamp, const wl_model *makers, const char *name)
{
    for (size_t i = 0; i < makers->wording_count; i++) {
        const wl_wording *wording = &wl_model_wordings(makers)[i];
        if (wording->head != WL_NO_HEAD && wording->head_slot == WL_SLOT_NAME &&
            strcmp(lamp->calibration->names[position_of(makers, wording)], name) == 0) {
            return wording;
        }
    }
    return NULL;
}

/* A name that had no head gets none, since its owner may have given it other phonemes. */
static void recalibrate(const wl_lamp *lamp, wl_model *own, const wl_model *makers,
                        wl_selection selection)
{
    const bool heads_hold =
        memcmp(lamp->settings->model_hash, lamp->config->model_hash, WL_HASH_DIGITS) == 0;
    wl_wording *wordings = (wl_wording *)((uint8_t *)own + own->wordings_at);
    for (wl_wording *wording = wordings; wording < wordings + own->wording_count; wording++) {
        const uint32_t position = position_of(own, wording);
        const bool had_head = wording->head != WL_NO_HEAD;
        const wl_wording *tuned =
            had_head ? tuned_for(lamp, makers, lamp->settings->names[position]) : NULL;
        if (makers->wording_count > 0) {
            wording->command_offset = wl_model_wordings(makers)->command_offset;
        }
        if (tuned) {
            wording->name_offset = tuned->name_offset;
            wording->head = tuned->head;
            wording->head_slot = tuned->head_slot;
        } else if (!(had_head && heads_hold && wording->head < own->head_count) &&
                   !(selection.name && position == selection.position)) {
            wording->name_offset = lamp->calibration->taught_offset + TAUGHT_ALLOWANCE;
            wording->head = WL_NO_HEAD;
        }
    }
}

int wl_phrase_tables_compile(wl_lamp *lamp, const wl_settings *settings, wl_selection selection)
{
    const size_t room = lamp->config->engine_bytes;
    wl_model *own = begin_tables(lamp, 0);
    if (settings != lamp->settings || settings == lamp->calibration) {
        return compile(own, room, settings, selection);
    }
    const uint32_t head_count = own->head_count;
    own->head_count = WL_NO_HEAD; /* the other model may have had more */
    int status = compile(own, room - offsetof(wl_model, frontend), settings, selection);
    own->head_count = head_count;
    if (status != WL_PHRASES_OK) {
        return status;
    }
    wl_model *makers = begin_tables(lamp, own->size_bytes);
    status = compile(makers, room - own->size_bytes, lamp->calibration, (wl_selection){0});
    if (status == WL_PHRASES_OK) {
        recalibrate(lamp, own, makers, selection);
    }
    return status;
}
