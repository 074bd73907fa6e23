#include "descriptors.h"

#include <string.h>

#include "controller.h"

enum { DEVICE = 1, CONFIGURATION, STRING, INTERFACE, ENDPOINT, CLASS_INTERFACE = 0x24 };
enum { LANGUAGES, MANUFACTURER, PRODUCT, SERIAL_NUMBER };
enum { COMMUNICATIONS = 2, ABSTRACT_CONTROL = 2, DATA = 10, BULK = 2, INTERRUPT = 3 };
enum { CONFIGURATION_BYTES = 67, US_ENGLISH = 0x0409 };

#define WORD(value) (uint8_t)((value) % 256), (uint8_t)((value) / 256)

/* The protocol is 0, not "AT commands", so that modem managers leave the port alone. */
// clang-format off
static const uint8_t SERIAL_PORT[] = {
    9, CONFIGURATION, WORD(CONFIGURATION_BYTES), WL_INTERFACES, WL_USB_CONFIGURATION, 0,
        0x80, 125, /* powered by the bus: 250 mA, with the relay's coil */
    9, INTERFACE, WL_CONTROL_INTERFACE, 0, 1, COMMUNICATIONS, ABSTRACT_CONTROL, 0, 0,
    5, CLASS_INTERFACE, 0, WORD(0x0120),                            /* CDC 1.2 */
    5, CLASS_INTERFACE, 1, 0, WL_DATA_INTERFACE,                    /* no call management */
    4, CLASS_INTERFACE, 2, 2,                                       /* line coding and state */
    5, CLASS_INTERFACE, 6, WL_CONTROL_INTERFACE, WL_DATA_INTERFACE, /* their union */
    7, ENDPOINT, WL_EP_NOTIFY, INTERRUPT, WORD(16), 64,
    9, INTERFACE, WL_DATA_INTERFACE, 0, 2, DATA, 0, 0, 0,
    7, ENDPOINT, WL_EP_DATA_OUT, BULK, WORD(WL_USB_PACKET_BYTES), 0,
    7, ENDPOINT, WL_EP_DATA_IN, BULK, WORD(WL_USB_PACKET_BYTES), 0,
};
// clang-format on
_Static_assert(sizeof SERIAL_PORT == CONFIGURATION_BYTES, "the descriptor states its own length");

/* Windows loads its own serial driver for a device of this class and subclass. */
static size_t describe_device(const wl_usb_identity *identity, uint8_t *bytes)
{
    // clang-format off
    const uint8_t device[] = {
        18, DEVICE, WORD(0x0200), COMMUNICATIONS, ABSTRACT_CONTROL, 0, WL_USB_PACKET_BYTES,
        WORD(identity->vendor_id), WORD(identity->product_id), WORD(0x0100),
        MANUFACTURER, PRODUCT, SERIAL_NUMBER, 1,
    };
    // clang-format on
    memcpy(bytes, device, sizeof device);
    return sizeof device;
}

static size_t describe_text(const uint16_t *text, uint8_t *bytes)
{
    size_t count = 2;
    for (; *text != 0 && count < WL_DESCRIPTOR_BYTES; text++) {
        bytes[count++] = (uint8_t)*text;
        bytes[count++] = (uint8_t)(*text >> 8);
    }
    bytes[0] = (uint8_t)count;
    bytes[1] = STRING;
    return count;
}

size_t wl_usb_describe(const wl_usb_identity *identity, uint8_t type, uint8_t index, uint8_t *bytes)
{
    const uint16_t *const texts[] = {
        [LANGUAGES] = (const uint16_t[]){US_ENGLISH, 0},
        [MANUFACTURER] = identity->manufacturer,
        [PRODUCT] = identity->product,
        [SERIAL_NUMBER] = identity->serial_number,
    };
    if (type == DEVICE && index == 0) {
        return describe_device(identity, bytes);
    }
    if (type == CONFIGURATION && index == 0) {
        memcpy(bytes, SERIAL_PORT, sizeof SERIAL_PORT);
        return sizeof SERIAL_PORT;
    }
    if (type == STRING && index <= SERIAL_NUMBER) {
        return describe_text(texts[index], bytes);
    }
    return 0;
}
