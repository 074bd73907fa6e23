/* The watchdog, crashes, and what is kept through the reset that follows them. */
#include "drivers.h"

/* Words that RAM will not hold by chance. Each fact is one word, so no write is ever half done. */
enum { LIGHT_ON = 0x4C4F4E21, LIGHT_OFF = 0x4C4F4646, CRASHED = 0x43524153 };

enum {
    WATCHDOG_TICKS = 4 * 32768, /* 4 s: time for several restarts of the microphone */
    SHOW_UF2_DRIVE = 0x57,      /* the bootloader looks for this in GPREGRET */
    FRAME_WORDS = 8,            /* what an exception pushes, */
    FRAME_PC = 6,               /* and where its return address is */
    WATCHDOG_EXCEPTION = 16 + WDT_IRQ,
};

__attribute__((section(".retained"))) static volatile struct {
    uint32_t light, crashed, address;
} retained;

/* A software reset leaves the watchdog running, and its settings locked. */
static void start_watchdog(void)
{
    if (WDT_RUNSTATUS == 0) {
        WDT_CONFIG = WDT_CONFIG_SLEEP_Run;
        WDT_CRV = WATCHDOG_TICKS - 1;
        WDT_RREN = WDT_RREN_RR0;
        WDT_INTENSET = WDT_INTENSET_TIMEOUT;
        WDT_TASKS_START = 1;
    }
    wl_board_feed_watchdog();
    irq_enable(WDT_IRQ, PRIORITY_WATCHDOG);
}

/* Returns NULL if the reset was no crash. After a reset by the pin, the other bits may be set for
 * no reason (erratum 136). */
static const char *crash_cause(uint32_t reasons)
{
    if (reasons & POWER_RESETREAS_RESETPIN) {
        return NULL;
    }
    if (reasons & POWER_RESETREAS_DOG) {
        return "watchdog";
    }
    if (reasons & POWER_RESETREAS_LOCKUP) {
        return "lockup";
    }
    return (reasons & POWER_RESETREAS_SREQ) && retained.crashed == CRASHED ? "hard_fault" : NULL;
}

static const char *ordinary_cause(uint32_t reasons)
{
    if (reasons & POWER_RESETREAS_RESETPIN) {
        return "pin";
    }
    return reasons & POWER_RESETREAS_SREQ ? "software" : "power_on";
}

wl_reset wl_recovery_start(void)
{
    const uint32_t reasons = POWER_RESETREAS;
    POWER_RESETREAS = reasons; /* they add up until they are written back */

    /* RAM outlives a short power cut, so what it holds counts only after a crash. */
    const char *crash = crash_cause(reasons);
    const bool restored = crash && (retained.light == LIGHT_ON || retained.light == LIGHT_OFF);
    const wl_reset reset = {
        .cause = crash ? crash : ordinary_cause(reasons),
        .address = crash && retained.crashed == CRASHED ? retained.address : 0,
        .relay_on = restored ? retained.light == LIGHT_ON : wl_built_config.on_at_power_up,
        .restored = restored,
    };
    retained.crashed = 0;
    wl_recovery_remember(reset.relay_on);
    start_watchdog();
    return reset;
}

void wl_recovery_remember(bool relay_on)
{
    retained.light = relay_on ? LIGHT_ON : LIGHT_OFF;
}

void wl_board_feed_watchdog(void)
{
    WDT_RR(0) = WDT_RR_RR_Reload;
}

void wl_enter_bootloader(void)
{
    wl_board_feed_watchdog();
    POWER_GPREGRET = SHOW_UF2_DRIVE;
    system_reset();
}

__attribute__((used)) static void record_crash(uintptr_t frame, uint32_t exception)
{
    const bool readable = frame >= (uintptr_t)wl_stack_start &&
                          frame <= (uintptr_t)wl_stack_end - FRAME_WORDS * sizeof(uint32_t);
    retained.address = readable ? ((const uint32_t *)frame)[FRAME_PC] : 0;
    retained.crashed = CRASHED;
    if (exception != WATCHDOG_EXCEPTION) {
        system_reset();
    }
    for (;;) { /* the watchdog's own reset is 61 microseconds away */
    }
}

/* The stack may be what broke, so this starts a fresh one. */
__attribute__((naked)) void wl_crash_handler(void)
{
    __asm__("mov r0, sp\n"
            "mrs r1, ipsr\n"
            "ldr r2, =wl_stack_end\n"
            "mov sp, r2\n"
            "b record_crash\n"
            ".ltorg");
}
