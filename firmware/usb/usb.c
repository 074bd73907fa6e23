#include "usb.h"

#include <string.h>

/* Each is bmRequestType, then bRequest. */
enum {
    GET_DEVICE_STATUS = 0x8000,
    GET_INTERFACE_STATUS = 0x8100,
    GET_ENDPOINT_STATUS = 0x8200,
    CLEAR_ENDPOINT_FEATURE = 0x0201,
    SET_ENDPOINT_FEATURE = 0x0203,
    SET_ADDRESS = 0x0005,
    GET_DESCRIPTOR = 0x8006,
    GET_CONFIGURATION = 0x8008,
    SET_CONFIGURATION = 0x0009,
    GET_INTERFACE = 0x810A,
    SET_INTERFACE = 0x010B,
    SET_LINE_CODING = 0x2120,
    GET_LINE_CODING = 0xA121,
    SET_CONTROL_LINE_STATE = 0x2122,
};

enum { TO_HOST = 0x8000, ENDPOINT_HALT = 0, MAX_ADDRESS = 127, DTR = 1 };

static const uint8_t ENDPOINTS[] = {WL_EP_NOTIFY, WL_EP_DATA_IN, WL_EP_DATA_OUT};
static const uint8_t TOUCH_BAUD[] = {1200 % 256, 1200 / 256, 0, 0};

typedef struct {
    uint16_t kind, value, index, length;
} request;

void wl_usb_reset(wl_usb *usb, const wl_usb_identity *identity)
{
    /* 115200 baud, one stop bit, no parity, eight bits. */
    *usb = (wl_usb){.identity = identity, .line_coding = {0x00, 0xC2, 0x01, 0, 0, 0, 8}};
}

void wl_usb_suspend(wl_usb *usb, bool suspended)
{
    usb->suspended = suspended;
}

/* Returns 0 for an endpoint that does not exist now, or that cannot be halted. */
static uint8_t halt_bit(const wl_usb *usb, uint16_t endpoint)
{
    for (size_t i = 0; usb->configured && i < sizeof ENDPOINTS; i++) {
        if (ENDPOINTS[i] == endpoint) {
            return (uint8_t)(1U << i);
        }
    }
    return 0;
}

static bool halt(wl_usb *usb, uint16_t endpoint, bool halted)
{
    const uint8_t bit = halt_bit(usb, endpoint);
    if (bit != 0) {
        usb->halted = (uint8_t)(halted ? usb->halted | bit : usb->halted & ~bit);
        wl_controller_halt((uint8_t)endpoint, halted);
    }
    return bit != 0;
}

static bool has_interface(const wl_usb *usb, uint16_t interface)
{
    return usb->configured && interface < WL_INTERFACES;
}

static bool is_for_the_port(const wl_usb *usb, request asked)
{
    return usb->configured && asked.index == WL_CONTROL_INTERFACE;
}

static void clear_halts(wl_usb *usb, uint16_t interface)
{
    for (size_t i = 0; i < sizeof ENDPOINTS; i++) {
        if ((ENDPOINTS[i] == WL_EP_NOTIFY) == (interface == WL_CONTROL_INTERFACE)) {
            halt(usb, ENDPOINTS[i], false);
        }
    }
}

static void configure(wl_usb *usb, bool on)
{
    usb->configured = on;
    usb->terminal_ready = usb->sending = usb->last_was_full = false;
    wl_controller_configure(on);
    clear_halts(usb, WL_CONTROL_INTERFACE);
    clear_halts(usb, WL_DATA_INTERFACE);
}

/* Only a fall of DTR counts: a driver that sets a remembered 1200 baud has opened nothing. */
static void set_terminal_ready(wl_usb *usb, bool ready)
{
    if (usb->terminal_ready && !ready &&
        memcmp(usb->line_coding, TOUCH_BAUD, sizeof TOUCH_BAUD) == 0) {
        usb->wants_bootloader = true;
    }
    usb->terminal_ready = ready;
}

/* Fills usb->reply, and returns its length, or 0 to refuse. */
static size_t answer(wl_usb *usb, request asked)
{
    usb->reply[0] = usb->reply[1] = 0;
    switch (asked.kind) {
    case GET_DESCRIPTOR:
        return wl_usb_describe(usb->identity, (uint8_t)(asked.value >> 8), (uint8_t)asked.value,
                               usb->reply);
    case GET_DEVICE_STATUS:
        return 2;
    case GET_INTERFACE_STATUS:
        return has_interface(usb, asked.index) ? 2 : 0;
    case GET_ENDPOINT_STATUS:
        usb->reply[0] = (usb->halted & halt_bit(usb, asked.index)) != 0;
        return halt_bit(usb, asked.index) != 0 || (asked.index & ~WL_EP_CONTROL_IN) == 0 ? 2 : 0;
    case GET_CONFIGURATION:
        usb->reply[0] = usb->configured ? WL_USB_CONFIGURATION : 0;
        return 1;
    case GET_INTERFACE:
        return has_interface(usb, asked.index) ? 1 : 0;
    case GET_LINE_CODING:
        memcpy(usb->reply, usb->line_coding, sizeof usb->line_coding);
        return is_for_the_port(usb, asked) ? sizeof usb->line_coding : 0;
    default:
        return 0;
    }
}

/* Carries out a request that has no data. Returns false to refuse it. */
static bool handle_request(wl_usb *usb, request asked)
{
    if (asked.kind == SET_CONFIGURATION && asked.value <= WL_USB_CONFIGURATION) {
        configure(usb, asked.value == WL_USB_CONFIGURATION);
    } else if (asked.kind == SET_INTERFACE && asked.value == 0 && has_interface(usb, asked.index)) {
        clear_halts(usb, asked.index);
    } else if (asked.kind == SET_CONTROL_LINE_STATE && is_for_the_port(usb, asked)) {
        set_terminal_ready(usb, (asked.value & DTR) != 0);
    } else {
        return (asked.kind == CLEAR_ENDPOINT_FEATURE || asked.kind == SET_ENDPOINT_FEATURE) &&
               asked.value == ENDPOINT_HALT &&
               halt(usb, asked.index, asked.kind == SET_ENDPOINT_FEATURE);
    }
    return true;
}

/* A reply ends with a short packet, empty if need be, unless it is as long as the host asked. */
static void continue_reply(wl_usb *usb)
{
    const size_t left = usb->reply_bytes - usb->replied_bytes;
    const size_t count = left < WL_USB_PACKET_BYTES ? left : WL_USB_PACKET_BYTES;
    wl_controller_send(WL_EP_CONTROL_IN, usb->reply + usb->replied_bytes, count);
    usb->replied_bytes += count;
    usb->reply_ended = count < WL_USB_PACKET_BYTES || usb->replied_bytes == usb->asked_bytes;
}

static void begin_reply(wl_usb *usb, request asked)
{
    const size_t count = answer(usb, asked);
    if (count == 0 || asked.length == 0) {
        wl_controller_finish_control(count > 0);
        return;
    }
    usb->stage = WL_USB_REPLYING;
    usb->asked_bytes = asked.length;
    usb->reply_bytes = count < asked.length ? count : asked.length;
    usb->replied_bytes = 0;
    continue_reply(usb);
}

static uint16_t word(uint8_t low, uint8_t high)
{
    return (uint16_t)(low | high << 8);
}

void wl_usb_setup(wl_usb *usb, const uint8_t *packet)
{
    const request asked = {word(packet[1], packet[0]), word(packet[2], packet[3]),
                           word(packet[4], packet[5]), word(packet[6], packet[7])};
    usb->stage = WL_USB_IDLE;
    usb->suspended = false;
    if (asked.kind & TO_HOST) {
        begin_reply(usb, asked);
    } else if (asked.kind == SET_ADDRESS && asked.value <= MAX_ADDRESS && asked.length == 0) {
        wl_controller_set_address((uint8_t)asked.value);
    } else if (asked.kind == SET_LINE_CODING && is_for_the_port(usb, asked) &&
               asked.length == sizeof usb->line_coding) {
        usb->stage = WL_USB_AWAITING_CODING;
        wl_controller_receive_control();
    } else {
        wl_controller_finish_control(asked.length == 0 && handle_request(usb, asked));
    }
}

void wl_usb_control_received(wl_usb *usb, const uint8_t *bytes, size_t count)
{
    if (usb->stage != WL_USB_AWAITING_CODING) {
        return;
    }
    usb->stage = WL_USB_IDLE;
    if (count == sizeof usb->line_coding) {
        memcpy(usb->line_coding, bytes, count);
    }
    wl_controller_finish_control(count == sizeof usb->line_coding);
}

void wl_usb_sent(wl_usb *usb, uint8_t endpoint)
{
    if (endpoint == WL_EP_DATA_IN) {
        usb->sending = false;
    } else if (usb->stage == WL_USB_REPLYING && usb->reply_ended) {
        usb->stage = WL_USB_IDLE;
        wl_controller_finish_control(true);
    } else if (usb->stage == WL_USB_REPLYING) {
        continue_reply(usb);
    }
}

bool wl_usb_is_open(const wl_usb *usb)
{
    return usb->terminal_ready;
}

bool wl_usb_can_send(const wl_usb *usb)
{
    return wl_usb_is_open(usb) && !usb->suspended && !usb->sending &&
           (usb->halted & halt_bit(usb, WL_EP_DATA_IN)) == 0;
}

void wl_usb_send(wl_usb *usb, const uint8_t *bytes, size_t count)
{
    if (count > 0 || usb->last_was_full) {
        usb->sending = true;
        usb->last_was_full = count == WL_USB_PACKET_BYTES;
        wl_controller_send(WL_EP_DATA_IN, bytes, count);
    }
}
