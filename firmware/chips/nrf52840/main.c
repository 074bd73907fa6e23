/* The main loop. */
#include "drivers.h"

static wl_lamp lamp;

/* A masked interrupt still ends WFI, so none can slip in between the test and the sleep. */
static void sleep_if_idle(void)
{
    __asm__ volatile("cpsid i" ::: "memory");
    if (!wl_audio_queue_peek(&lamp.audio) && !wl_usbd_has_work()) {
        wl_clock_set_alarm();
        __asm__ volatile("dsb\nwfi");
    }
    __asm__ volatile("cpsie i\nisb" ::: "memory");
}

void wl_run(void)
{
    /* The relay comes first: after a crash, the light is out until its pin is driven again. */
    const wl_reset reset = wl_recovery_start();
    wl_pins_start(reset.relay_on);
    wl_clock_start();
    wl_lamp_init(&lamp, &wl_built_config, reset);
    wl_uart_start(&lamp.log.ports[WL_PORT_UART].ring, &lamp.consoles[WL_PORT_UART].ring);
    wl_microphone_start(&lamp.audio);
    for (;;) {
        wl_lamp_poll(&lamp);
        wl_uart_poll();
        wl_usbd_poll(&lamp.log.ports[WL_PORT_USB], &lamp.consoles[WL_PORT_USB].ring);
        sleep_if_idle();
    }
}
