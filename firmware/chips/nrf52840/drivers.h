/* How the parts of this chip's port call each other. They also define lamp/board.h. */
#ifndef WL_DRIVERS_H
#define WL_DRIVERS_H

#include "board.h"
#include "lamp.h"
#include "nrf52840.h"

/* As engine_ram_bytes in wakelamp/support/chip.py. */
enum { WL_ENGINE_BYTES = 161 * 1024 };

enum { PRESCALER_1_MHZ = 4 }; /* of a timer: 16 MHz / 2^4 */

extern const wl_config wl_built_config;

/* A pin is 32 times its port, plus its place there. So is the value of a PSEL register. */
#define WIRING (wl_built_config.wiring)

/* From the linker script. The stack grows down from its end. */
extern uint32_t wl_stack_start[], wl_stack_end[];

/* Sets the level before the direction, so that the pin never shows the other one. These two
 * do nothing for WL_NO_PIN. */
void wl_pin_output(uint32_t pin, bool high, uint32_t drive);
void wl_pin_input(uint32_t pin, uint32_t pull);
void wl_pins_start(void);

void wl_output_resume(uint16_t duty);
void wl_output_release(void); /* frees the PWM unit's pins */

void wl_debug_port_start(void);

/* Finds out why the program started, and after a crash drives the output as it was. Call it once,
 * first of all: it uses none of the program's variables. */
wl_reset wl_recovery_start(void);
void wl_recovery_remember_duty(uint16_t duty);
/* From this call on, the program restarts unless the next is called every two seconds. */
void wl_recovery_watch(void);
void wl_recovery_poll(uint32_t now_ms);
_Noreturn void wl_enter_bootloader(void);

void wl_clock_start(void);
bool wl_clock_has_crystal(void);
/* Microseconds, which wrap. Each context has a register of its own to read them through. */
uint32_t wl_clock_us(void);
uint32_t wl_clock_us_in_interrupt(void);
/* Makes sure of an interrupt within 20 ms of the last wl_board_now_ms. */
void wl_clock_set_alarm(void);

void wl_microphone_init(wl_audio_queue *queue);

void wl_uart_start(wl_ring *output, wl_ring *input);
void wl_uart_poll(void);
void wl_uart_deliver(const uint8_t *bytes, size_t count); /* with interrupts masked */

extern uint8_t wl_uart_byte; /* that DMA receives into */

/* It is part of its caller, which may run from RAM. */
__attribute__((always_inline)) static inline bool wl_uart_take_byte(uint8_t *byte)
{
    if (!take_event(&UARTE0_EVENTS_ENDRX)) {
        return false;
    }
    *byte = wl_uart_byte;
    UARTE0_TASKS_STARTRX = 1;
    return true;
}

void wl_usbd_poll(wl_port *port, wl_ring *input);
bool wl_usbd_has_work(void);

_Noreturn void wl_run(wl_reset reset);
_Noreturn void wl_reset_handler(void);
void wl_restart_handler(void);
void wl_crash_handler(void);
void wl_clock_handler(void);
void wl_microphone_handler(void);
void wl_uart_handler(void);
void wl_usbd_handler(void);

#endif
