/* The USB core over a controller that only prints what it is asked. Each line of standard input is
 * an event and its bytes in hexadecimal; the answer ends with a line of the core's state. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "usb.h"

void wl_controller_send(uint8_t endpoint, const uint8_t *bytes, size_t count)
{
    printf("send %u", endpoint);
    for (size_t i = 0; i < count; i++) {
        printf(" %u", bytes[i]);
    }
    printf("\n");
}

void wl_controller_receive_control(void)
{
    printf("receive\n");
}

void wl_controller_finish_control(bool accepted)
{
    printf("finish %d\n", accepted);
}

void wl_controller_set_address(uint8_t address)
{
    printf("address %u\n", address);
}

void wl_controller_configure(bool on)
{
    printf("configure %d\n", on);
}

void wl_controller_halt(uint8_t endpoint, bool halted)
{
    printf("halt %u %d\n", endpoint, halted);
}

/* With its header, the product's name is exactly one packet, and the maker's is too long. */
static uint16_t maker[200];
static const wl_usb_identity IDENTITY = {0x1234, 0xABCD, maker, u"A lämp with thirty-one letters.",
                                         u"0123456789ABCDEF"};

static void tell(wl_usb *usb, const char *event, const uint8_t *bytes, size_t count)
{
    if (strcmp(event, "reset") == 0) {
        wl_usb_reset(usb, &IDENTITY);
    } else if (strcmp(event, "suspend") == 0) {
        wl_usb_suspend(usb, bytes[0] != 0);
    } else if (strcmp(event, "setup") == 0) {
        wl_usb_setup(usb, bytes);
    } else if (strcmp(event, "received") == 0) {
        wl_usb_control_received(usb, bytes, count);
    } else if (strcmp(event, "sent") == 0) {
        wl_usb_sent(usb, bytes[0]);
    } else if (strcmp(event, "offer") == 0 && wl_usb_can_send(usb)) {
        wl_usb_send(usb, bytes, count);
    }
}

int main(void)
{
    for (size_t i = 0; i + 1 < sizeof maker / sizeof *maker; i++) {
        maker[i] = 'm';
    }
    wl_usb usb;
    wl_usb_reset(&usb, &IDENTITY);
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        const char *event = strtok(line, " \n");
        uint8_t bytes[WL_USB_PACKET_BYTES] = {0};
        size_t count = 0;
        for (const char *word = strtok(NULL, " \n"); word; word = strtok(NULL, " \n")) {
            bytes[count++] = (uint8_t)strtoul(word, NULL, 16);
        }
        tell(&usb, event, bytes, count);
        printf("state %d %d %d\n", wl_usb_is_open(&usb), wl_usb_can_send(&usb),
               usb.wants_bootloader);
        fflush(stdout);
    }
    return 0;
}
