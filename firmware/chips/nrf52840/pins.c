/* The relay, the contacts and the LED. */
#include "drivers.h"

static void set_level(uint32_t pin, bool high)
{
    volatile uint32_t *set = pin < 32 ? &P0_OUTSET : &P1_OUTSET;
    volatile uint32_t *clear = pin < 32 ? &P0_OUTCLR : &P1_OUTCLR;
    *(high ? set : clear) = 1U << pin % 32;
}

static void configure(uint32_t pin, uint32_t settings)
{
    *(pin < 32 ? &P0_PIN_CNF(pin) : &P1_PIN_CNF(pin - 32)) = settings;
}

void wl_pin_output(uint32_t pin, bool high, uint32_t drive)
{
    set_level(pin, high);
    configure(pin, P0_PIN_CNF_DIR_Output | P0_PIN_CNF_INPUT_Disconnect | drive);
}

void wl_pin_input(uint32_t pin, uint32_t pull)
{
    configure(pin, P0_PIN_CNF_DIR_Input | pull);
}

void wl_pins_start(bool relay_on)
{
    const wl_config *config = &wl_built_config;
    /* High drive, because a relay module's input may be the LED of an optocoupler. */
    wl_pin_output(config->relay_pin, relay_on == config->relay_active_high, P0_PIN_CNF_DRIVE_H0H1);
    wl_pin_input(config->button_pin, P0_PIN_CNF_PULL_Pullup);
    for (uint32_t i = 0; i < config->switch_pin_count; i++) {
        wl_pin_input(config->switch_pins[i], P0_PIN_CNF_PULL_Pullup);
    }
    wl_pin_output(PIN_LED_RED, true, 0);
    wl_pin_output(PIN_LED_GREEN, true, 0);
    wl_pin_output(PIN_LED_BLUE, true, 0);
}

wl_contacts wl_board_contacts(void)
{
    const wl_config *config = &wl_built_config;
    const uint32_t port_0 = P0_IN, port_1 = P1_IN;
    const uint64_t grounded = ~((uint64_t)port_1 << 32 | port_0);
    wl_contacts contacts = {.button_pressed = grounded >> config->button_pin & 1U};
    for (uint32_t i = 0; i < config->switch_pin_count; i++) {
        contacts.switch_contacts |= (uint32_t)(grounded >> config->switch_pins[i] & 1U) << i;
    }
    return contacts;
}

void wl_board_set_relay(bool on)
{
    wl_recovery_remember(on);
    set_level(wl_built_config.relay_pin, on == wl_built_config.relay_active_high);
}

/* The LED's anode is common, so a low pin lights its colour. */
void wl_board_set_led(uint32_t colours)
{
    set_level(PIN_LED_RED, !(colours & WL_LED_RED));
    set_level(PIN_LED_GREEN, !(colours & WL_LED_GREEN));
    set_level(PIN_LED_BLUE, !(colours & WL_LED_BLUE));
}
