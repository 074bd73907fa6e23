/* The lamp on a simulated board, as fast as the host can run it. benchmarks/chip drives it.
 * Standard input holds orders: a letter, a 32-bit number, and for some the bytes that follow.
 * Standard output gets the UART's log, and a line "board WHAT MS VALUE" for all else that shows. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "lamp.h"

enum {
    HOP_MS = 1000 * WL_HOP_SAMPLES / WL_SAMPLE_RATE_HZ,
    PAGE_WORDS = WL_PAGE_BYTES / 4,
    PAGES = WL_STORAGE_PAGES + WL_LEARNT_PAGES,
    MUTE_CONTACT = 1 << WL_MAX_POSITIONS,
};

static wl_lamp lamp;
static uint8_t *image, *memory;
static uint32_t storage[PAGES * PAGE_WORDS], erase_slices[PAGES];
static uint64_t elapsed_ms;
static uint32_t clock_at_start_ms, contacts, noise = 1;
static uint32_t operations, fatal_operation; /* on the flash: the count, and the one that is cut */
static bool has_power, button_pressed, microphone_runs, is_worn, is_slow;

static void show(const char *what, uint32_t value)
{
    printf("board %s %" PRIu64 " %" PRIu32 "\n", what, elapsed_ms, value);
}

uint32_t wl_board_now_ms(void)
{
    return clock_at_start_ms + (uint32_t)elapsed_ms;
}

wl_contacts wl_board_contacts(void)
{
    return (wl_contacts){contacts % MUTE_CONTACT, button_pressed, contacts >= MUTE_CONTACT};
}

void wl_board_fade(const uint16_t *duties, uint32_t count, uint32_t length_ms)
{
    for (uint32_t i = 0; i < count; i++) {
        printf("board duty %" PRIu64 " %d\n", elapsed_ms + i * length_ms / count, duties[i]);
    }
}

/* This board has no cycle counter, stack or checksum of its own, and never crashes. */
// clang-format off
uint32_t wl_board_cycles(void) { return 0; }
uint32_t wl_board_cycles_per_us(void) { return 1; }
uint64_t wl_board_stage_cycles(wl_stage stage) { (void)stage; return 0; }
uint32_t wl_board_stack_bytes(void) { return 0; }
uint32_t wl_board_flash_crc(void) { return 0; }
const char *wl_board_serial_number(void) { return "0000000000000000"; }
void wl_board_remember(uint16_t state) { (void)state; }
void wl_board_set_microphone_gain(int32_t gain_db) { (void)gain_db; }
void wl_board_set_relay(bool on) { show("relay", on); }
void wl_board_set_led(uint32_t colours) { show("led", colours); }
void wl_board_start_microphone(void) { show("microphone", microphone_runs = true); }
void wl_board_stop_microphone(void) { show("microphone", microphone_runs = false); }
const uint32_t *wl_flash_storage(void) { return storage; }
const uint32_t *wl_flash_learnt(void) { return storage + WL_STORAGE_PAGES * PAGE_WORDS; }
// clang-format on

static uint32_t random_word(void)
{
    noise = noise * 1664525U + 1013904223U;
    return noise ^ noise >> 15;
}

/* Returns whether there is still power at the end of one more operation on the flash. */
static bool survives(void)
{
    has_power = ++operations != fatal_operation;
    return has_power;
}

/* A write that is cut off clears only some of its bits. */
void wl_flash_write(const uint32_t *place, uint32_t word)
{
    if (has_power) {
        storage[place - storage] &= survives() && !is_worn ? word : word | random_word();
    }
}

/* Each slice sets a few bits, and only the last sets all. */
void wl_flash_erase_slice(const uint32_t *page)
{
    const size_t index = (size_t)(page - storage) / PAGE_WORDS;
    uint32_t *words = storage + index * PAGE_WORDS;
    if (!has_power) {
        return;
    }
    for (size_t i = 0; i < 16; i++) {
        words[random_word() % PAGE_WORDS] |= random_word();
    }
    if (survives() && ++erase_slices[index] == WL_ERASE_SLICES) {
        erase_slices[index] = 0;
        memset(words, UINT8_MAX, WL_PAGE_BYTES);
        show("erased", (uint32_t)index);
    }
}

static void poll_lamp(void)
{
    const wl_ring *typed = &lamp.consoles[WL_PORT_UART].ring;
    for (bool again = true; again && has_power;) {
        wl_lamp_poll(&lamp);
        uint8_t bytes[WL_PORT_BYTES];
        const size_t count = wl_ring_read(&lamp.log.ports[WL_PORT_UART].ring, bytes, sizeof bytes);
        fwrite(bytes, 1, has_power ? count : 0, stdout);
        again = (wl_lamp_is_busy(&lamp) && !is_slow) || wl_ring_count(typed) > 0;
    }
}

static void take_input(void *bytes, size_t count)
{
    if (fread(bytes, 1, count, stdin) != count) {
        abort();
    }
}

/* Both blocks have exactly their size, so that a sanitizer sees any access past them. */
static void flash(uint32_t bytes)
{
    free(image);
    free(memory);
    image = malloc(bytes);
    if (!image) {
        abort();
    }
    take_input(image, bytes);
    memory = malloc(((const wl_config *)(image + WL_CONFIG_OFFSET))->engine_bytes);
    has_power = false;
}

static void power_up(uint32_t clock_ms)
{
    clock_at_start_ms = clock_ms;
    memset(erase_slices, 0, sizeof erase_slices);
    has_power = true;
    microphone_runs = false;
    const wl_config *config = (const wl_config *)(image + WL_CONFIG_OFFSET);
    wl_lamp_init(&lamp, config, memory, (wl_reset){.cause = "power_on"});
    poll_lamp();
}

static void play(uint32_t hops, bool polling)
{
    for (uint32_t i = 0; i < hops; i++) {
        int16_t hop[WL_HOP_SAMPLES];
        take_input(hop, sizeof hop);
        elapsed_ms += HOP_MS;
        if (microphone_runs) {
            wl_audio_queue_push(&lamp.audio, hop, wl_board_now_ms() * 1000);
        }
        if (polling) {
            poll_lamp();
        }
    }
}

/* Each step is its logits, heads, evidence and level, as the host's engine gives them. */
static void decode(uint32_t steps)
{
    wl_engine *engine = &lamp.listener.engine;
    for (uint32_t i = 0; i < steps; i++) {
        if (!lamp.listener.is_listening) {
            abort();
        }
        const wl_model *model = engine->model;
        int8_t *arena = engine->network.arena;
        take_input(arena + model->logits, model->label_count);
        take_input(arena + model->heads, model->head_count);
        take_input(arena + model->evidence, model->evidence_count);
        take_input(arena + WL_LEVEL_INPUT, 1);
        elapsed_ms += WL_STEP_FRAMES * HOP_MS;
        wl_lamp_end_step(&lamp, wl_engine_decode(engine));
        lamp.microphone.audio_due = (wl_timer){lamp.now_ms, WL_STALL_MS};
        poll_lamp();
    }
}

static void wait(uint32_t length_ms)
{
    for (uint32_t passed_ms = 0; passed_ms < length_ms; passed_ms += HOP_MS) {
        elapsed_ms += HOP_MS;
        poll_lamp();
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

static uint32_t written_words(uint32_t bytes)
{
    uint32_t count = 0;
    for (size_t i = 0; i < bytes / 4 && i < sizeof storage / 4; i++) {
        count += storage[i] != UINT32_MAX;
    }
    return count;
}

static void obey(int order, uint32_t number)
{
    static uint32_t kept[PAGES * PAGE_WORDS];
    switch (order) {
    case 'F': /* a firmware file's bytes */
        flash(number);
        break;
    case 'P': /* power up, with the clock at this many milliseconds */
        power_up(number);
        break;
    case 'S': /* set the sample counter */
        lamp.microphone.sample = number;
        break;
    case 'A': /* hops of audio */
    case 'H': /* the same, while the main loop is held up */
        play(number, order == 'A');
        break;
    case 'O': /* steps of the network's outputs, in place of audio */
        decode(number);
        break;
    case 'W': /* milliseconds with no audio */
        wait(number);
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
    case 'N': /* the name switch's contacts, and above them the mute switch's */
        contacts = number;
        break;
    case 'U': /* a host opens the USB port, and never reads */
        lamp.log.ports[WL_PORT_USB].open = true;
        break;
    case 'C': /* shows the operations on the flash so far, and cuts the power at this later one */
        show("operations", operations);
        operations = 0;
        fatal_operation = number;
        break;
    case 'K': /* keep a copy of the storage, or with 1 put it back */
        memcpy(number ? storage : kept, number ? kept : storage, sizeof storage);
        break;
    case 'R': /* bytes for the start of the storage */
        take_input(storage, number <= sizeof storage ? number : 0);
        break;
    case 'D': /* shows how many words of the storage's first bytes are not erased */
        show("written", written_words(number));
        break;
    case 'L': /* with 1, the flash gets one slice a step, so audio and orders overtake its work */
        is_slow = number != 0;
        break;
    case 'X': /* the flash wears out */
        is_worn = true;
        break;
    default:
        abort();
    }
}

int main(void)
{
    memset(storage, UINT8_MAX, sizeof storage);
    for (int order = getchar(); order != EOF; order = getchar()) {
        uint32_t number;
        take_input(&number, sizeof number);
        obey(order, number);
    }
    return 0;
}
