/* What the lamp needs from a board. A port defines these functions; the lamp calls them from the
 * main loop alone, and none but wl_board_flash_crc takes more than a millisecond. It also needs
 * storage/flash.h. */
#ifndef WL_BOARD_H
#define WL_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* Colours may be combined, and 0 is dark. */
enum { WL_LED_RED = 1, WL_LED_GREEN = 2, WL_LED_BLUE = 4 };

enum { WL_FADE_STEPS = 64 };

/* The contacts as they are now, bounce and all. */
typedef struct {
    uint32_t switch_contacts; /* bit n: the name switch closes its nth contact */
    bool button_pressed, mute_closed;
} wl_contacts;

typedef enum { WL_STAGE_SPECTRUM, WL_STAGE_CEPSTRUM, WL_STAGE_NETWORK, WL_STAGES } wl_stage;

/* Milliseconds since the reset. It wraps after 49 days. */
uint32_t wl_board_now_ms(void);

/* The processor's cycles. It wraps, and need not count while the processor sleeps. */
uint32_t wl_board_cycles(void);
uint32_t wl_board_cycles_per_us(void);

/* The cycles that a stage of the engine has taken since the reset. */
uint64_t wl_board_stage_cycles(wl_stage stage);

/* The most stack that has been in use since the reset. */
uint32_t wl_board_stack_bytes(void);

/* The CRC-32 of all three blocks, as the flashed file holds them. Called once, before any audio. */
uint32_t wl_board_flash_crc(void);

wl_contacts wl_board_contacts(void);

/* 16 hexadecimal digits that no other chip has. */
const char *wl_board_serial_number(void);

/* The output floats until one of these is called, and is driven as it was at once after a crash. */
void wl_board_set_relay(bool on);

/* Goes through 1 to WL_FADE_STEPS duties, of 65535, in `length_ms`, and stays at the last. */
void wl_board_fade(const uint16_t *duties, uint32_t count, uint32_t length_ms);

/* Keeps a wl_state for after a crash. */
void wl_board_remember(uint16_t state);

void wl_board_set_led(uint32_t colours);

/* It may take up to WL_STALL_MS to give audio. */
void wl_board_start_microphone(void);

/* Stops its clock, and its power if the board can. No audio is queued after this. */
void wl_board_stop_microphone(void);

void wl_board_set_microphone_gain(int32_t gain_db);

#endif
