/* The descriptors of a CDC-ACM serial port: USB 2.0 chapter 9, and CDC PSTN 1.2. */
#ifndef WL_DESCRIPTORS_H
#define WL_DESCRIPTORS_H

#include <stddef.h>
#include <stdint.h>

enum { WL_CONTROL_INTERFACE, WL_DATA_INTERFACE, WL_INTERFACES };

enum { WL_USB_CONFIGURATION = 1, WL_DESCRIPTOR_BYTES = 254 };

/* Texts are UTF-16 with a 0 at the end. What a descriptor cannot hold is cut off. */
typedef struct {
    uint16_t vendor_id, product_id;
    const uint16_t *manufacturer, *product, *serial_number;
} wl_usb_identity;

/* Writes up to WL_DESCRIPTOR_BYTES, and returns how many: 0 if there is no such descriptor. */
size_t wl_usb_describe(const wl_usb_identity *identity, uint8_t type, uint8_t index,
                       uint8_t *bytes);

#endif
