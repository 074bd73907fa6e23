/* The UART: 8 bits, no parity, no flow control. Only its interrupt, or code that masks that,
 * touches the two rings. */
#include "drivers.h"

static wl_ring *to_send, *received;
static uint8_t sent_bytes[64]; /* DMA reaches RAM only */
uint8_t wl_uart_byte;
static volatile bool sending;

static uint32_t selection(uint32_t pin)
{
    return pin == WL_NO_PIN ? UINT32_MAX : pin;
}

void wl_uart_start(wl_ring *output, wl_ring *input)
{
    to_send = output;
    received = input;
    wl_pin_output(WIRING.uart_tx_pin, true, 0);
    wl_pin_input(WIRING.uart_rx_pin, P0_PIN_CNF_PULL_Pullup); /* or an open pin would type noise */
    UARTE0_PSEL_TXD = selection(WIRING.uart_tx_pin);
    UARTE0_PSEL_RXD = selection(WIRING.uart_rx_pin);
    UARTE0_BAUDRATE =
        WL_RECORDING ? UARTE0_BAUDRATE_BAUDRATE_Baud1M : UARTE0_BAUDRATE_BAUDRATE_Baud115200;
    UARTE0_TXD_PTR = (uint32_t)sent_bytes;
    UARTE0_RXD_PTR = (uint32_t)&wl_uart_byte;
    UARTE0_RXD_MAXCNT = 1;
    take_event(&UARTE0_EVENTS_ENDRX);
    UARTE0_INTEN = UARTE0_INTEN_ENDRX | UARTE0_INTEN_ENDTX;
    UARTE0_ENABLE = UARTE0_ENABLE_ENABLE_Enabled;
    barrier();
    irq_enable(UARTE0_IRQ, PRIORITY_DRIVER);
    UARTE0_TASKS_STARTRX = 1;
}

void wl_uart_poll(void)
{
    if (!sending && wl_ring_count(to_send) > 0) {
        irq_raise(UARTE0_IRQ);
    }
}

void wl_uart_deliver(const uint8_t *bytes, size_t count)
{
    wl_ring_write(received, bytes, count);
}

void wl_uart_handler(void)
{
    uint8_t byte;
    if (wl_uart_take_byte(&byte)) {
        wl_uart_deliver(&byte, 1);
    }
    if (take_event(&UARTE0_EVENTS_ENDTX) || !sending) {
        const size_t count = wl_ring_read(to_send, sent_bytes, sizeof sent_bytes);
        sending = count > 0;
        if (sending) {
            UARTE0_TXD_MAXCNT = count;
            barrier();
            UARTE0_TASKS_STARTTX = 1;
        }
    }
}
