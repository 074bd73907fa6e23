/* The light: a relay's pin, or the PWM unit, which plays a fade by itself. Nothing here needs the
 * program's variables to be set up, so that it can run first of all after a crash. */
#include "drivers.h"

enum {
    PWM_CLOCK_HZ = 16000000,
    HIGH_FIRST = 0x8000, /* in a sequence's value: each period starts high */
};

/* High drive, because the input of a relay module or a driver may be an optocoupler's LED. */
static void drive(bool on)
{
    wl_pin_output(WIRING.output_pin, on == WIRING.is_output_active_high, P0_PIN_CNF_DRIVE_H0H1);
}

void wl_board_set_relay(bool on)
{
    wl_recovery_remember_duty(on ? UINT16_MAX : 0);
    drive(on);
}

/* The unit stays at a sequence's last value. It takes the pin over once it is enabled. */
void wl_board_fade(const uint16_t *duties, uint32_t count, uint32_t length_ms)
{
    __attribute__((section(".uninitialised"))) static uint16_t values[WL_FADE_STEPS];
    const uint32_t top = PWM_CLOCK_HZ / WIRING.pwm_hz;
    const uint32_t periods = length_ms * WIRING.pwm_hz / (1000 * count);
    wl_recovery_remember_duty(duties[count - 1]);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t nearest = (duties[i] * top + UINT16_MAX / 2) / UINT16_MAX;
        const uint32_t ticks = nearest == 0 && duties[i] > 0 ? 1 : nearest;
        values[i] = (uint16_t)(ticks | (WIRING.is_output_active_high ? HIGH_FIRST : 0U));
    }
    if (!PWM0_ENABLE || PWM0_PSEL_OUT(0) != WIRING.output_pin) {
        wl_output_release();
        drive(false);
        PWM0_PSEL_OUT(0) = WIRING.output_pin;
        PWM0_MODE = PWM0_MODE_UPDOWN_Up;
        PWM0_PRESCALER = PWM0_PRESCALER_PRESCALER_DIV_1;
        PWM0_COUNTERTOP = top;
        PWM0_DECODER = PWM0_DECODER_LOAD_Common | PWM0_DECODER_MODE_RefreshCount;
        PWM0_LOOP = 0;
        PWM0_SEQ_ENDDELAY(0) = 0;
        PWM0_ENABLE = 1;
    }
    PWM0_SEQ_PTR(0) = (uint32_t)values;
    PWM0_SEQ_CNT(0) = count;
    PWM0_SEQ_REFRESH(0) = periods > 0 ? periods - 1 : 0;
    barrier();
    PWM0_TASKS_SEQSTART(0) = 1;
}

void wl_output_release(void)
{
    PWM0_ENABLE = 0;
    for (uint32_t channel = 0; channel < 4; channel++) {
        PWM0_PSEL_OUT(channel) = UINT32_MAX;
    }
}

void wl_output_resume(uint16_t duty)
{
    if (WIRING.pwm_hz) {
        wl_board_fade(&duty, 1, 0);
    } else {
        wl_board_set_relay(duty > 0);
    }
}
