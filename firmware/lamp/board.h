/* What the lamp needs from a board. A port defines these functions; the lamp calls them from the
 * main loop alone, and none but wl_board_flash_crc takes more than a millisecond. */
#ifndef WL_BOARD_H
#define WL_BOARD_H

#include <stdbool.h>
#include <stdint.h>

/* Colours may be combined, and 0 is dark. */
enum { WL_LED_RED = 1, WL_LED_GREEN = 2, WL_LED_BLUE = 4 };

/* The contacts as they are now, bounce and all. */
typedef struct {
    uint32_t switch_contacts; /* bit n: the name switch closes its nth contact */
    bool button_pressed;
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

/* The CRC-32 of the program, as the flashed file holds it. Called once, before any audio. */
uint32_t wl_board_flash_crc(void);

wl_contacts wl_board_contacts(void);

/* Drives the relay, and remembers its state for after a crash. */
void wl_board_set_relay(bool on);

void wl_board_set_led(uint32_t colours);

/* Sets the microphone up afresh. It may take up to WL_STALL_MS to give audio again. */
void wl_board_restart_microphone(void);

void wl_board_feed_watchdog(void);

#endif
