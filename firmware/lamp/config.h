/* What lamp.toml decides. wakelamp.firmware.generate defines wl_built_config. */
#ifndef WL_CONFIG_H
#define WL_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* 1 builds the recording image, which streams the microphone in place of listening to it. */
#ifndef WL_RECORDING
#define WL_RECORDING 0
#endif

typedef struct {
    const char *version;      /* of the project */
    const void *model;        /* 4-byte aligned, and not yet checked */
    size_t model_bytes;       /* kept out of the model, which may be damaged */
    const char *model_hash;   /* the start of the network's SHA-256, in hexadecimal */
    void *memory;             /* for the engine, 4-byte aligned */
    size_t memory_bytes;      /* at least wl_engine_memory_bytes */
    const char *const *names; /* UTF-8, one for each position of the name switch */
    uint32_t name_count;      /* at least 1 */
    uint32_t min_switch_ms;
    bool on_at_power_up;

    /* The rest is for the board. Pins are in its own numbering. */
    uint8_t relay_pin, button_pin;
    bool relay_active_high;
    const uint8_t *switch_pins;
    uint32_t switch_pin_count;
    int32_t microphone_gain_db;
    uint16_t usb_vendor_id, usb_product_id;
    const uint16_t *usb_manufacturer, *usb_product; /* UTF-16, and a 0 at the end */
} wl_config;

extern const wl_config wl_built_config;

#endif
