/* The main loop. */
#include "drivers.h"

static wl_lamp lamp;
static _Alignas(4) uint8_t memory[WL_ENGINE_BYTES];

/* A masked interrupt still ends WFI, so none can slip in between the test and the sleep. */
static void sleep_if_idle(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
    if (!wl_lamp_is_busy(&lamp) && !wl_usbd_has_work()) {
        wl_clock_set_alarm();
        __asm__ volatile("dsb\nwfi");
    }
    __asm__ volatile("cpsie i\nisb" ::: "memory");
}

void wl_run(wl_reset reset)
{
    wl_recovery_watch();
    wl_debug_port_start();
    wl_pins_start();
    wl_clock_start();
    wl_lamp_init(&lamp, &wl_built_config, memory, reset);
    wl_uart_start(&lamp.log.ports[WL_PORT_UART].ring, &lamp.consoles[WL_PORT_UART].ring);
    wl_microphone_init(&lamp.audio);
    for (;;) {
        wl_lamp_poll(&lamp);
        wl_recovery_poll(lamp.now_ms);
        wl_uart_poll();
        wl_usbd_poll(&lamp.log.ports[WL_PORT_USB], &lamp.consoles[WL_PORT_USB].ring);
        sleep_if_idle();
    }
}
