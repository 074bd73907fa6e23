/* The contacts and the LED. */
#include "drivers.h"

static void set_level(uint32_t pin, bool high)
{
    volatile uint32_t *set = pin < 32 ? &P0_OUTSET : &P1_OUTSET;
    volatile uint32_t *clear = pin < 32 ? &P0_OUTCLR : &P1_OUTCLR;
    if (pin != WL_NO_PIN) {
        *(high ? set : clear) = 1U << pin % 32;
    }
}

static void configure(uint32_t pin, uint32_t settings)
{
    if (pin != WL_NO_PIN) {
        *(pin < 32 ? &P0_PIN_CNF(pin) : &P1_PIN_CNF(pin - 32)) = settings;
    }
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

void wl_pins_start(void)
{
    wl_pin_input(WIRING.button_pin, P0_PIN_CNF_PULL_Pullup);
    wl_pin_input(WIRING.mute_pin, P0_PIN_CNF_PULL_Pullup);
    for (size_t i = 0; i < sizeof WIRING.switch_pins; i++) {
        wl_pin_input(WIRING.switch_pins[i], P0_PIN_CNF_PULL_Pullup);
    }
    for (size_t i = 0; i < sizeof WIRING.led_pins; i++) {
        wl_pin_output(WIRING.led_pins[i], !WIRING.is_led_active_high, 0);
    }
}

static bool is_grounded(const uint32_t *ports, uint32_t pin)
{
    return pin != WL_NO_PIN && !(ports[pin / 32] >> pin % 32 & 1U);
}

wl_contacts wl_board_contacts(void)
{
    const uint32_t ports[] = {P0_IN, P1_IN};
    wl_contacts contacts = {
        .button_pressed = is_grounded(ports, WIRING.button_pin),
        .mute_closed = is_grounded(ports, WIRING.mute_pin),
    };
    for (size_t i = 0; i < sizeof WIRING.switch_pins; i++) {
        contacts.switch_contacts |= (uint32_t)is_grounded(ports, WIRING.switch_pins[i]) << i;
    }
    return contacts;
}

void wl_board_set_led(uint32_t colours)
{
    for (size_t i = 0; i < sizeof WIRING.led_pins; i++) {
        set_level(WIRING.led_pins[i], (colours >> i & 1U) == WIRING.is_led_active_high);
    }
}
