/* The lamp on a simulated board, as fast as the host can run it. benchmarks/chip drives it.
 * Standard input holds orders: a letter, a 32-bit number, and for some the bytes that follow.
 * Standard output gets the UART's log, and a line "pin MS LEVEL" whenever the relay is driven. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "board.h"
#include "lamp.h"

enum { HOP_MS = 1000 * WL_HOP_SAMPLES / WL_SAMPLE_RATE_HZ };

static wl_lamp lamp;
static uint64_t elapsed_ms;
static uint32_t clock_at_start_ms;
static bool button_pressed;

uint32_t wl_board_now_ms(void)
{
    return clock_at_start_ms + (uint32_t)elapsed_ms;
}

wl_contacts wl_board_contacts(void)
{
    return (wl_contacts){.button_pressed = button_pressed};
}

void wl_board_set_relay(bool on)
{
    printf("pin %" PRIu64 " %d\n", elapsed_ms, on);
}

/* This board has no cycle counter, stack or flash of its own, LED, microphone or watchdog. */
// clang-format off
uint32_t wl_board_cycles(void) { return 0; }
uint32_t wl_board_cycles_per_us(void) { return 1; }
uint64_t wl_board_stage_cycles(wl_stage stage) { (void)stage; return 0; }
uint32_t wl_board_stack_bytes(void) { return 0; }
uint32_t wl_board_flash_crc(void) { return 0; }
void wl_board_set_led(uint32_t colours) { (void)colours; }
void wl_board_restart_microphone(void) {}
void wl_board_feed_watchdog(void) {}
// clang-format on

static void poll_lamp(void)
{
    do {
        wl_lamp_poll(&lamp);
        uint8_t bytes[WL_PORT_BYTES];
        const size_t count = wl_ring_read(&lamp.log.ports[WL_PORT_UART].ring, bytes, sizeof bytes);
        fwrite(bytes, 1, count, stdout);
    } while (wl_audio_queue_peek(&lamp.audio) ||
             wl_ring_count(&lamp.consoles[WL_PORT_UART].ring) > 0);
}

static void take_input(void *bytes, size_t count)
{
    if (fread(bytes, 1, count, stdin) != count) {
        abort();
    }
}

static void play(uint32_t hops, bool polling)
{
    for (uint32_t i = 0; i < hops; i++) {
        int16_t hop[WL_HOP_SAMPLES];
        take_input(hop, sizeof hop);
        elapsed_ms += HOP_MS;
        wl_audio_queue_push(&lamp.audio, hop, wl_board_now_ms() * 1000);
        if (polling) {
            poll_lamp();
        }
    }
}

static void type(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint8_t byte;
        take_input(&byte, 1);
        wl_ring_write(&lamp.consoles[WL_PORT_UART].ring, &byte, 1);
        poll_lamp();
    }
}

static void obey(int order, uint32_t number)
{
    switch (order) {
    case 'P': /* power up, with the clock at this many milliseconds */
        clock_at_start_ms = number;
        wl_lamp_init(&lamp, &wl_built_config, (wl_reset){.cause = "power_on"});
        break;
    case 'S': /* set the sample counter */
        lamp.sample = number;
        break;
    case 'A': /* hops of audio */
    case 'H': /* the same, while the main loop is held up */
        play(number, order == 'A');
        break;
    case 'J': /* the clock jumps by this many milliseconds */
        elapsed_ms += number;
        break;
    case 'T':
        type(number);
        break;
    case 'B':
        button_pressed = number != 0;
        break;
    case 'U': /* a host opens the USB port, and never reads */
        lamp.log.ports[WL_PORT_USB].open = true;
        break;
    default:
        abort();
    }
}

int main(void)
{
    for (int order = getchar(); order != EOF; order = getchar()) {
        uint32_t number;
        take_input(&number, sizeof number);
        obey(order, number);
    }
    return 0;
}
