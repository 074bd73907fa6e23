/* Time. SysTick stops while this chip sleeps, so a timer counts microseconds instead. */
#include "drivers.h"

enum { CC_ALARM, CC_MAIN, CC_INTERRUPT };

enum {
    CPU_MHZ = 64,
    ALARM_US = 20000,
};

/* now_ms was last advanced for the moment counted_us. */
static uint32_t now_ms, counted_us;

void wl_clock_start(void)
{
    /* The chip changes over by itself, within a millisecond. Without the crystal, USB cannot
     * work, and the sample rate may be a few percent out. */
    if (WIRING.has_crystal) {
        CLOCK_TASKS_HFCLKSTART = 1;
    }

    TIMER1_TASKS_STOP = 1;
    TIMER1_MODE = TIMER1_MODE_MODE_Timer;
    TIMER1_BITMODE = TIMER1_BITMODE_BITMODE_32Bit;
    TIMER1_PRESCALER = PRESCALER_1_MHZ;
    TIMER1_INTENSET = TIMER1_INTENSET_COMPARE0;
    TIMER1_TASKS_CLEAR = 1;
    TIMER1_TASKS_START = 1;
    irq_enable(TIMER1_IRQ, PRIORITY_DRIVER);

    DEMCR |= DEMCR_TRCENA;
    DWT_CTRL |= DWT_CTRL_CYCCNTENA;
}

bool wl_clock_has_crystal(void)
{
    const uint32_t running = CLOCK_HFCLKSTAT_SRC_Xtal | CLOCK_HFCLKSTAT_STATE_Running;
    return WIRING.has_crystal && (CLOCK_HFCLKSTAT & running) == running;
}

static uint32_t capture(uint32_t channel)
{
    TIMER1_TASKS_CAPTURE(channel) = 1;
    return TIMER1_CC(channel);
}

uint32_t wl_clock_us(void)
{
    return capture(CC_MAIN);
}

uint32_t wl_clock_us_in_interrupt(void)
{
    return capture(CC_INTERRUPT);
}

uint32_t wl_board_now_ms(void)
{
    const uint32_t passed_ms = (wl_clock_us() - counted_us) / 1000;
    counted_us += passed_ms * 1000;
    now_ms += passed_ms;
    return now_ms;
}

/* It counts from now: an alarm that a long turn of the main loop had passed would never come. */
void wl_clock_set_alarm(void)
{
    TIMER1_CC(CC_ALARM) = wl_clock_us() + ALARM_US;
}

/* Waking the processor is all that it is for. */
void wl_clock_handler(void)
{
    take_event(&TIMER1_EVENTS_COMPARE(CC_ALARM));
}

uint32_t wl_board_cycles(void)
{
    return DWT_CYCCNT;
}

uint32_t wl_board_cycles_per_us(void)
{
    return CPU_MHZ;
}
