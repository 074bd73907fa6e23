/* A firmware file is three blocks, end to end: the program, the model and the maker's settings.
 * This header lies WL_CONFIG_OFFSET bytes into the program. wakelamp/firmware/blocks.py fills in
 * what the compiler does not know, so one program serves every lamp. It is little-endian. */
#ifndef WL_CONFIG_H
#define WL_CONFIG_H

#include <stdbool.h>

#include "settings.h"

/* 1 builds the recording image, which streams the microphone in place of listening to it. */
#ifndef WL_RECORDING
#define WL_RECORDING 0
#endif

enum {
    WL_CONFIG_MAGIC = 0x47504C57, /* "WLPG" */
    WL_CONFIG_FORMAT = 1,
    WL_CONFIG_OFFSET = 256,
    WL_NO_PIN = 255,
    WL_USB_TEXT_UNITS = 128,
};

typedef enum { WL_BOOTLOADER_NONE, WL_BOOTLOADER_ADAFRUIT, WL_BOOTLOADER_ARDUINO } wl_bootloader;

/* What only flashing can change. Pins are in the chip's own numbering, or WL_NO_PIN. */
typedef struct {
    char board[24];
    uint16_t pwm_hz; /* or 0 for a relay */
    uint8_t output_pin, is_output_active_high;
    uint8_t button_pin, mute_pin, switch_pins[WL_MAX_POSITIONS];
    uint8_t led_pins[3], is_led_active_high; /* red, green and blue */
    uint8_t microphone_clock_pin, microphone_data_pin, microphone_power_pin, is_microphone_right;
    uint8_t uart_tx_pin, uart_rx_pin;
    uint8_t bootloader; /* a wl_bootloader */
    uint8_t has_crystal, is_debug_port_locked, unused[2];
    uint16_t usb_vendor_id, usb_product_id;
    uint16_t usb_manufacturer[WL_USB_TEXT_UNITS], usb_product[WL_USB_TEXT_UNITS]; /* UTF-16 */
} wl_wiring;

typedef struct {
    /* From the compiler. */
    uint32_t magic;
    uint8_t format, model_format, settings_format, is_recording;
    uint32_t address, program_bytes, ram_bytes, engine_bytes;

    uint32_t model_bytes, settings_bytes; /* kept out of the blocks, which may be damaged */
    char version[32];                     /* of the project that compiled it */
    char model_hash[WL_HASH_DIGITS + 4];  /* the start of the network's SHA-256, and a 0 */
    wl_wiring wiring;
} wl_config;

/* Neither is checked yet. */
static inline const void *wl_config_model(const wl_config *config)
{
    return (const uint8_t *)config + (config->program_bytes - WL_CONFIG_OFFSET);
}

static inline const void *wl_config_settings(const wl_config *config)
{
    return (const uint8_t *)wl_config_model(config) + config->model_bytes;
}

#endif
