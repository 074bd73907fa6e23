/* The PDM microphone. DMA fills two buffers in turn, and the interrupt queues each. */
#include "drivers.h"

enum { STOP_US = 1000 }; /* a stop takes effect after the sample in hand */

static _Alignas(4) int16_t buffers[2][WL_HOP_SAMPLES];
static uint32_t filling, offered; /* the buffer that ends next, and the one in SAMPLE.PTR */
static wl_audio_queue *destination;

static void power(bool on)
{
    wl_pin_output(WIRING.microphone_power_pin, on, P0_PIN_CNF_DRIVE_H0H1);
}

/* The pull makes a microphone that is dead or absent give one value, and not the room's hum. */
void wl_microphone_init(wl_audio_queue *queue)
{
    destination = queue;
    power(false);
    wl_pin_output(WIRING.microphone_clock_pin, false, 0);
    wl_pin_input(WIRING.microphone_data_pin, P0_PIN_CNF_PULL_Pulldown);
}

void wl_board_set_microphone_gain(int32_t gain_db)
{
    const uint32_t half_decibels = (uint32_t)((int32_t)PDM_GAINL_GAINL_DefaultGain + 2 * gain_db);
    PDM_GAINL = half_decibels;
    PDM_GAINR = half_decibels;
}

void wl_board_start_microphone(void)
{
    power(true);
    PDM_PSEL_CLK = WIRING.microphone_clock_pin;
    PDM_PSEL_DIN = WIRING.microphone_data_pin;
    /* 1.28 MHz / 80 is 16 kHz exactly. The reset values give 16.125 kHz. */
    PDM_PDMCLKCTRL = PDM_PDMCLKCTRL_FREQ_1280K;
    PDM_RATIO = PDM_RATIO_RATIO_Ratio80;
    PDM_MODE = PDM_MODE_OPERATION_Mono |
               (WIRING.is_microphone_right ? PDM_MODE_EDGE_LeftRising : PDM_MODE_EDGE_LeftFalling);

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

void wl_board_stop_microphone(void)
{
    irq_disable(PDM_IRQ);
    take_event(&PDM_EVENTS_STOPPED);
    PDM_TASKS_STOP = 1;
    const uint32_t stopped_us = wl_clock_us();
    while (!take_event(&PDM_EVENTS_STOPPED) && wl_clock_us() - stopped_us < STOP_US) {
    }
    PDM_ENABLE = 0;
    power(false);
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
