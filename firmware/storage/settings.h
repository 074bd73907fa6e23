/* The settings block: all that may change without flashing. wakelamp/firmware/settings_block.py
 * writes it, and docs/reference.md describes it. It is little-endian. */
#ifndef WL_SETTINGS_H
#define WL_SETTINGS_H

#include "model.h"

enum {
    WL_SETTINGS_MAGIC = 0x54534C57, /* "WLST" */
    WL_SETTINGS_FORMAT = 3,         /* 1 and 2 differ in their list of phrases: see upgrade.h */
    WL_MAX_SETTINGS_BYTES = 12000,
    WL_HASH_DIGITS = 16,
};

typedef enum { WL_POWER_ON_OFF, WL_POWER_ON_ON, WL_POWER_ON_LAST } wl_power_on;

enum { WL_OPTION_LONG_PRESS = 1, WL_OPTION_NO_LEARNING = 2 };

/* A wl_phrase_list follows, to the block's end. */
typedef struct {
    uint32_t magic;
    uint16_t format, size_bytes;
    uint32_t checksum; /* CRC-32 of every byte after this field */
    char model_hash[WL_HASH_DIGITS];
    char names[WL_MAX_POSITIONS][WL_TEXT_BYTES]; /* UTF-8, each with a 0 after it */
    uint8_t name_count;
    uint8_t power_on; /* a wl_power_on */
    uint8_t has_status_led;
    uint8_t options; /* of WL_OPTION_ */
    uint16_t min_switch_ms, fade_ms, sleep_minutes;
    uint16_t lowest_duty; /* of 65535 */
    uint8_t night_percent;
    int8_t microphone_gain_db;
    int16_t taught_offset;             /* a taught name's name_offset, as in a wl_phrase */
    uint8_t vowels[WL_MAX_LABELS / 8]; /* a bit for each label */
} wl_settings;

/* What a lamp runs on if it has no block that it can use. It has no phrases. */
extern const wl_settings wl_fallback_settings;

/* Checks 4-byte aligned memory, but for the list of phrases, which checks as it compiles. Returns
 * NULL if it may be used as a wl_settings with this model, or else a word for the fault. */
const char *wl_settings_fault(const void *bytes, size_t size_bytes, const char *model_hash);

#endif
