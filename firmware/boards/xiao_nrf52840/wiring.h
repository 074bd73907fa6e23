/* What the Seeed XIAO nRF52840 Sense has on the pins of its chip. */
#ifndef WL_WIRING_H
#define WL_WIRING_H

/* A pin is 32 times its port, plus its place there. So is the value of a PSEL register. */
enum {
    PIN_LED_RED = 26,
    PIN_LED_GREEN = 30,
    PIN_LED_BLUE = 6,
    PIN_MICROPHONE_POWER = 32 + 10,
    PIN_MICROPHONE_CLOCK = 32 + 0,
    PIN_MICROPHONE_DATA = 16,
    PIN_UART_TX = 32 + 11,
    PIN_UART_RX = 32 + 12,
};

#endif
