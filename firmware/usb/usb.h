/* A CDC-ACM serial port, above controller.h. Portable, with no heap and no waiting.
 * The board reports what its controller saw, and moves the data packets. Calls must not overlap. */
#ifndef WL_USB_H
#define WL_USB_H

#include "controller.h"
#include "descriptors.h"

typedef enum { WL_USB_IDLE, WL_USB_REPLYING, WL_USB_AWAITING_CODING } wl_usb_stage;

typedef struct {
    const wl_usb_identity *identity;
    bool configured, suspended;
    bool terminal_ready;    /* DTR: a program has the port open */
    bool wants_bootloader;  /* it closed the port at 1200 baud */
    uint8_t line_coding[7]; /* kept to be read back; the baud rate changes nothing else */
    uint8_t halted;         /* a bit for each endpoint of the port */
    bool sending;           /* a data packet waits for the host */
    bool last_was_full;     /* the host waits for a short packet to end the transfer */

    wl_usb_stage stage; /* of the control request in hand */
    uint8_t reply[WL_DESCRIPTOR_BYTES];
    size_t reply_bytes, replied_bytes, asked_bytes;
    bool reply_ended;
} wl_usb;

/* Call at the start, at a bus reset, and when the cable is pulled. `identity` outlives `usb`. */
void wl_usb_reset(wl_usb *usb, const wl_usb_identity *identity);

void wl_usb_suspend(wl_usb *usb, bool suspended);

/* A SETUP packet's 8 bytes came. It ends any request that was in hand. */
void wl_usb_setup(wl_usb *usb, const uint8_t *packet);

/* The packet that wl_controller_receive_control allowed has come. */
void wl_usb_control_received(wl_usb *usb, const uint8_t *bytes, size_t count);

/* The host has fetched the packet that was given to wl_controller_send. */
void wl_usb_sent(wl_usb *usb, uint8_t endpoint);

bool wl_usb_is_open(const wl_usb *usb);

bool wl_usb_can_send(const wl_usb *usb);

/* Call whenever wl_usb_can_send, with up to WL_USB_PACKET_BYTES bytes or with none. */
void wl_usb_send(wl_usb *usb, const uint8_t *bytes, size_t count);

#endif
