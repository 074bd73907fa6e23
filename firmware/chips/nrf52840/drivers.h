/* How the parts of this chip's port call each other. They also define lamp/board.h. */
#ifndef WL_DRIVERS_H
#define WL_DRIVERS_H

#include "board.h"
#include "lamp.h"
#include "nrf52840.h"
#include "wiring.h" /* the board's */

/* From the linker script. The stack grows down from its end. */
extern uint32_t wl_stack_start[], wl_stack_end[];

/* Sets the level before the direction, so that the pin never shows the other one. */
void wl_pin_output(uint32_t pin, bool high, uint32_t drive);
void wl_pin_input(uint32_t pin, uint32_t pull);
void wl_pins_start(bool relay_on);

/* Finds out why the chip was reset, and what the light should be. Call it once, first of all. */
wl_reset wl_recovery_start(void);
void wl_recovery_remember(bool relay_on);
_Noreturn void wl_enter_bootloader(void);

void wl_clock_start(void);
bool wl_clock_has_crystal(void);
/* Microseconds, which wrap. Each context has a register of its own to read them through. */
uint32_t wl_clock_us(void);
uint32_t wl_clock_us_in_interrupt(void);
/* Makes sure of an interrupt within 20 ms of the last wl_board_now_ms. */
void wl_clock_set_alarm(void);

void wl_microphone_start(wl_audio_queue *queue);

void wl_uart_start(wl_ring *output, wl_ring *input);
void wl_uart_poll(void);

void wl_usbd_poll(wl_port *port, wl_ring *input);
bool wl_usbd_has_work(void);

_Noreturn void wl_run(void);
_Noreturn void wl_reset_handler(void);
void wl_crash_handler(void);
void wl_clock_handler(void);
void wl_microphone_handler(void);
void wl_uart_handler(void);
void wl_usbd_handler(void);

#endif
