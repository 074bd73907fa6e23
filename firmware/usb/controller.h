/* What the USB device needs from a full-speed controller. A board defines these functions.
 * None of them waits for the host, and none calls back into usb.h. */
#ifndef WL_CONTROLLER_H
#define WL_CONTROLLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WL_USB_PACKET_BYTES = 64 };

/* Endpoint addresses: the high bit means towards the host. */
enum {
    WL_EP_CONTROL_IN = 0x80,
    WL_EP_NOTIFY = 0x81, /* the class asks for it; nothing is ever sent */
    WL_EP_DATA_IN = 0x82,
    WL_EP_DATA_OUT = 0x02,
};

/* Copies one packet, which may be empty, for the host to fetch. `bytes` may lie in flash. */
void wl_controller_send(uint8_t endpoint, const uint8_t *bytes, size_t count);

/* Lets the host send one packet of a control request's data. */
void wl_controller_receive_control(void);

/* Ends a control request: with its status stage, or with a stall. */
void wl_controller_finish_control(bool accepted);

/* Ends a SET_ADDRESS request, and answers to the address from then on. */
void wl_controller_set_address(uint8_t address);

/* Turns the three endpoints of the serial port on or off. */
void wl_controller_configure(bool on);

/* Stalls one of them, or clears its stall and its data toggle. */
void wl_controller_halt(uint8_t endpoint, bool halted);

#endif
