/* The USB controller. It answers the host with NAK until it is served, so all the work is done in
 * the main loop, and the interrupt only wakes that. */
#include <string.h>

#include "drivers.h"
#include "usb.h"

/* These are in no SVD file. Nordic's own driver uses them for the errata named below. */
#define TRIM_LOCK REG(0x4006EC00)
#define TRIM_ERRATUM_171 REG(0x4006EC14)
#define TRIM_ERRATA_187_211 REG(0x4006ED14)
#define DMA_ERRATUM_199 REG(0x40027C1C)
#define INNER_ADDRESS REG(0x40027800)
#define INNER_DATA REG(0x40027804)

enum { CONTROL = 0, DATA = WL_EP_DATA_OUT, ENDPOINT_NUMBER = 0x0F };

enum {
    DMA_US = 1000,    /* a packet takes a few microseconds, unless the cable is pulled under it */
    FAREWELL_MS = 50, /* for the request that asked for the bootloader to be acknowledged */
};

static enum { OFF, ENABLING, POWERING, ATTACHED } state;
static volatile bool woken;
static bool moved_odd_bytes;
static wl_timer farewell;
static _Alignas(4) uint8_t packet[WL_USB_PACKET_BYTES]; /* DMA reaches RAM only */
static uint16_t serial_number[16 + 1];
static wl_usb_identity identity;
static wl_usb usb;

static void trim(volatile uint32_t *setting, uint32_t value)
{
    enum { KEY = 0x9375 };
    const bool locked = TRIM_LOCK == 0;
    if (locked) {
        TRIM_LOCK = KEY;
    }
    *setting = value;
    if (locked) {
        TRIM_LOCK = KEY;
    }
}

/* Only one transfer may run, and most registers are out of bounds while it does: so it waits. */
static void run_dma(volatile uint32_t *task, volatile uint32_t *ended, size_t count)
{
    take_event(ended);
    DMA_ERRATUM_199 = 0x82;
    barrier();
    *task = 1;
    const uint32_t before = wl_board_cycles();
    while (!take_event(ended) && wl_board_cycles() - before < DMA_US * wl_board_cycles_per_us()) {
    }
    DMA_ERRATUM_199 = 0;
    moved_odd_bytes ^= count % 2 == 1;
}

/* Takes back a packet that the host has not fetched. */
static void disarm(uint32_t number)
{
    INNER_ADDRESS = 0x7B4 + 2 * number;
    INNER_DATA |= number == CONTROL ? 4U : 2U;
    (void)INNER_DATA;
}

static size_t fetch(uint32_t number)
{
    const size_t size = USBD_SIZE_EPOUT(number);
    const size_t count = size < sizeof packet ? size : sizeof packet;
    USBD_EPOUT_PTR(number) = (uint32_t)packet;
    USBD_EPOUT_MAXCNT(number) = count;
    run_dma(&USBD_TASKS_STARTEPOUT(number), &USBD_EVENTS_ENDEPOUT(number), count);
    return count;
}

void wl_controller_send(uint8_t endpoint, const uint8_t *bytes, size_t count)
{
    const uint32_t number = endpoint & ENDPOINT_NUMBER;
    memcpy(packet, bytes, count);
    USBD_EPIN_PTR(number) = (uint32_t)packet;
    USBD_EPIN_MAXCNT(number) = count;
    run_dma(&USBD_TASKS_STARTEPIN(number), &USBD_EVENTS_ENDEPIN(number), count);
}

void wl_controller_receive_control(void)
{
    USBD_TASKS_EP0RCVOUT = 1;
}

void wl_controller_finish_control(bool accepted)
{
    *(accepted ? &USBD_TASKS_EP0STATUS : &USBD_TASKS_EP0STALL) = 1;
}

/* The controller carries out this request by itself, status stage and all. */
void wl_controller_set_address(uint8_t address)
{
    (void)address;
}

void wl_controller_configure(bool on)
{
    disarm(DATA);
    USBD_EPINEN = USBD_EPINEN_IN0 | (on ? USBD_EPINEN_IN1 | USBD_EPINEN_IN2 : 0);
    USBD_EPOUTEN = USBD_EPOUTEN_OUT0 | (on ? USBD_EPOUTEN_OUT2 : 0);
}

void wl_controller_halt(uint8_t endpoint, bool halted)
{
    USBD_EPSTALL = endpoint | (halted ? USBD_EPSTALL_STALL_Stall : 0);
    if (halted) {
        return;
    }
    USBD_DTOGGLE = endpoint; /* the first write only selects it */
    USBD_DTOGGLE = endpoint | USBD_DTOGGLE_VALUE_Data0;
    if (endpoint == WL_EP_DATA_OUT) {
        USBD_SIZE_EPOUT(DATA) = 0; /* any write lets the next packet in */
    }
}

static void read_identity(void)
{
    const char *digits = wl_board_serial_number();
    for (size_t i = 0; digits[i] != '\0'; i++) {
        serial_number[i] = (uint8_t)digits[i];
    }
    identity = (wl_usb_identity){WIRING.usb_vendor_id, WIRING.usb_product_id,
                                 WIRING.usb_manufacturer, WIRING.usb_product, serial_number};
}

/* Each step waits for the hardware, across calls, so the audio never does. */
static void attach(uint32_t supply)
{
    if (state == OFF && wl_clock_has_crystal()) {
        read_identity();
        wl_usb_reset(&usb, &identity);
        USBD_EVENTCAUSE = USBD_EVENTCAUSE_READY;
        trim(&TRIM_ERRATA_187_211, 3); /* for 211, it stays until the controller is disabled */
        trim(&TRIM_ERRATUM_171, 0xC0);
        USBD_ENABLE = 1;
        state = ENABLING;
    } else if (state == ENABLING && (USBD_EVENTCAUSE & USBD_EVENTCAUSE_READY)) {
        USBD_EVENTCAUSE = USBD_EVENTCAUSE_READY;
        trim(&TRIM_ERRATUM_171, 0);
        state = POWERING;
    } else if (state == POWERING && (supply & POWER_USBREGSTATUS_OUTPUTRDY)) {
        USBD_INTEN = USBD_INTEN_USBRESET | USBD_INTEN_USBEVENT | USBD_INTEN_EP0SETUP |
                     USBD_INTEN_EP0DATADONE | USBD_INTEN_EPDATA;
        irq_enable(USBD_IRQ, PRIORITY_DRIVER);
        USBD_USBPULLUP = 1;
        state = ATTACHED;
    }
}

static void detach(void)
{
    irq_disable(USBD_IRQ);
    woken = false;
    USBD_USBPULLUP = 0;
    USBD_INTEN = 0;
    /* After an odd number of bytes, the next enable would make a bad bus request. */
    if (moved_odd_bytes) {
        wl_controller_send(WL_EP_CONTROL_IN, (const uint8_t[]){0}, 1);
    }
    USBD_ENABLE = 0;
    trim(&TRIM_ERRATUM_171, 0);
    trim(&TRIM_ERRATA_187_211, 0);
    wl_usb_reset(&usb, &identity);
    state = OFF;
}

static void serve_bus(void)
{
    if (take_event(&USBD_EVENTS_USBEVENT)) {
        const uint32_t causes = USBD_EVENTCAUSE;
        USBD_EVENTCAUSE = causes;
        /* If both came, awake is the safe guess: a packet for a sleeping host only waits. */
        if (causes & (USBD_EVENTCAUSE_SUSPEND | USBD_EVENTCAUSE_RESUME)) {
            wl_usb_suspend(&usb, !(causes & USBD_EVENTCAUSE_RESUME));
        }
    }
    if (take_event(&USBD_EVENTS_USBRESET)) {
        disarm(CONTROL);
        wl_usb_reset(&usb, &identity);
    }
}

static void serve_data(wl_ring *input)
{
    if (!take_event(&USBD_EVENTS_EPDATA)) {
        return;
    }
    const uint32_t done = USBD_EPDATASTATUS;
    USBD_EPDATASTATUS = done;
    if (done & USBD_EPDATASTATUS_EPIN2) {
        wl_usb_sent(&usb, WL_EP_DATA_IN);
    }
    if (done & USBD_EPDATASTATUS_EPOUT2) {
        wl_ring_write(input, packet, fetch(DATA));
    }
}

/* A new request makes the end of an older one's packet stale. */
static void serve_control(void)
{
    const bool moved = take_event(&USBD_EVENTS_EP0DATADONE);
    if (take_event(&USBD_EVENTS_EP0SETUP)) {
        const uint8_t setup[] = {
            (uint8_t)USBD_BMREQUESTTYPE, (uint8_t)USBD_BREQUEST, (uint8_t)USBD_WVALUEL,
            (uint8_t)USBD_WVALUEH,       (uint8_t)USBD_WINDEXL,  (uint8_t)USBD_WINDEXH,
            (uint8_t)USBD_WLENGTHL,      (uint8_t)USBD_WLENGTHH,
        };
        if (usb.stage == WL_USB_REPLYING) {
            disarm(CONTROL);
        }
        wl_usb_setup(&usb, setup);
    } else if (moved && usb.stage == WL_USB_AWAITING_CODING) {
        wl_usb_control_received(&usb, packet, fetch(CONTROL));
    } else if (moved) {
        wl_usb_sent(&usb, WL_EP_CONTROL_IN);
    }
}

static void leave_for_bootloader(void)
{
    if (usb.wants_bootloader && WIRING.bootloader != WL_BOOTLOADER_NONE &&
        farewell.length_ms == 0) {
        farewell = (wl_timer){wl_board_now_ms(), FAREWELL_MS};
    }
    if (farewell.length_ms > 0 && !wl_timer_running(&farewell, wl_board_now_ms())) {
        detach();
        wl_enter_bootloader();
    }
}

void wl_usbd_poll(wl_port *port, wl_ring *input)
{
    const uint32_t supply = POWER_USBREGSTATUS;
    if (supply & POWER_USBREGSTATUS_VBUSDETECT) {
        attach(supply);
    } else if (state != OFF) {
        detach();
    }
    if (woken) {
        woken = false;
        serve_bus();
        serve_data(input);
        serve_control();
        irq_enable(USBD_IRQ, PRIORITY_DRIVER);
    }
    port->open = wl_usb_is_open(&usb);
    if (!port->open) {
        wl_log_discard(port);
    } else if (wl_usb_can_send(&usb)) {
        uint8_t bytes[WL_USB_PACKET_BYTES];
        wl_usb_send(&usb, bytes, wl_ring_read(&port->ring, bytes, sizeof bytes));
    }
    leave_for_bootloader();
}

bool wl_usbd_has_work(void)
{
    return woken;
}

void wl_usbd_handler(void)
{
    irq_disable(USBD_IRQ);
    woken = true;
}
