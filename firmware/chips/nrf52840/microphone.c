/* The PDM microphone. DMA fills two buffers in turn, and the interrupt queues each. */
#include "drivers.h"

enum { STOP_US = 1000 }; /* a stop takes effect after the sample in hand */

static _Alignas(4) int16_t buffers[2][WL_HOP_SAMPLES];
static uint32_t filling, offered; /* the buffer that ends next, and the one in SAMPLE.PTR */
static wl_audio_queue *destination;

static void begin(void)
{
    const uint32_t gain = /* in half decibels */
        (uint32_t)((int32_t)PDM_GAINL_GAINL_DefaultGain + 2 * wl_built_config.microphone_gain_db);
    PDM_PSEL_CLK = PIN_MICROPHONE_CLOCK;
    PDM_PSEL_DIN = PIN_MICROPHONE_DATA;
    /* 1.28 MHz / 80 is 16 kHz exactly. The reset values give 16.125 kHz. */
    PDM_PDMCLKCTRL = PDM_PDMCLKCTRL_FREQ_1280K;
    PDM_RATIO = PDM_RATIO_RATIO_Ratio80;
    PDM_MODE = PDM_MODE_OPERATION_Mono | PDM_MODE_EDGE_LeftFalling;
    PDM_GAINL = gain;
    PDM_GAINR = gain;

    filling = offered = 0;
    PDM_SAMPLE_PTR = (uint32_t)buffers[offered];
    PDM_SAMPLE_MAXCNT = WL_HOP_SAMPLES;
    take_event(&PDM_EVENTS_STARTED);
    take_event(&PDM_EVENTS_END);
    PDM_INTEN = PDM_INTEN_STARTED | PDM_INTEN_END;
    barrier();
    irq_enable(PDM_IRQ, PRIORITY_DRIVER);
    PDM_ENABLE = 1;
    PDM_TASKS_START = 1;
}

void wl_microphone_start(wl_audio_queue *queue)
{
    destination = queue;
    wl_pin_output(PIN_MICROPHONE_POWER, true, P0_PIN_CNF_DRIVE_H0H1);
    wl_pin_output(PIN_MICROPHONE_CLOCK, false, 0);
    wl_pin_input(PIN_MICROPHONE_DATA, 0);
    begin();
}

void wl_board_restart_microphone(void)
{
    irq_disable(PDM_IRQ);
    take_event(&PDM_EVENTS_STOPPED);
    PDM_TASKS_STOP = 1;
    const uint32_t stopped_us = wl_clock_us();
    while (!take_event(&PDM_EVENTS_STOPPED) && wl_clock_us() - stopped_us < STOP_US) {
    }
    PDM_ENABLE = 0;
    begin();
}

/* STARTED means that DMA has latched the pointer, which may then name the next buffer. */
void wl_microphone_handler(void)
{
    if (take_event(&PDM_EVENTS_END)) {
        wl_audio_queue_push(destination, buffers[filling], wl_clock_us_in_interrupt());
        filling ^= 1U;
    }
    if (take_event(&PDM_EVENTS_STARTED)) {
        offered ^= 1U;
        PDM_SAMPLE_PTR = (uint32_t)buffers[offered];
    }
}
