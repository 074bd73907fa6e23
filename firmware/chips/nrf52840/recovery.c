/* Hangs, crashes, and what is kept through the restart that follows them.
 *
 * The output's pin floats from a reset until the program runs, and a bootloader waits half a second
 * in between unless it is told not to. The watchdog's reset loses that message. So a timer of the
 * highest priority catches a hang first, and the watchdog is for one with interrupts masked. */
#include "drivers.h"

/* Marks that RAM will not hold by chance. Each fact is one word, so no write is ever half done. */
enum { MARK = 0x4C570000, MARK_BITS = 16 };
enum { FAULTED = 1, HUNG = 2, RESTARTED_IN_PLACE = 4, LEFT_FOR_BOOTLOADER = 8 };

enum {
    HANG_US = 2000000,
    WATCHDOG_TICKS = 4 * 32768, /* 4 s */
    FEED_MS = 100,
    LASTING_CRASHES = 3, /* each within RECOVERED_MS of the start before it */
    RECOVERED_MS = 60000,
    ADAFRUIT_SHOW_DRIVE = 0x57, /* its bootloader looks for these two in GPREGRET */
    ADAFRUIT_SKIP_WAIT = 0x6D,
    ARDUINO_DOUBLE_TAP = 0x07738135, /* and Arduino's for this, at the next address */
    ARDUINO_DOUBLE_TAP_ADDRESS = 0x20007FFC,
    FRAME_WORDS = 8, /* what an exception pushes, */
    FRAME_PC = 6,    /* and where its return address is */
    FRAME_XPSR = 7,
    XPSR_THUMB = 1 << 24,
    FROM_MAIN_LOOP = 1 << 3, /* in the value that returns from an exception */
    HANG_EXCEPTION = 16 + TIMER2_IRQ,
    WATCHDOG_EXCEPTION = 16 + WDT_IRQ,
};

__attribute__((section(".retained"))) static volatile struct {
    uint32_t duty, state, crash, crashes, address;
} retained;

static bool is_marked(uint32_t word)
{
    return word >> MARK_BITS == MARK >> MARK_BITS;
}

static uint16_t unmarked(uint32_t word)
{
    return is_marked(word) ? (uint16_t)word : 0;
}

/* Returns NULL if the start follows no crash. After a reset by the pin, the other bits may be set
 * for no reason (erratum 136). RAM outlives a short power cut, so it is never enough by itself: a
 * restart in place shows in the watchdog, which no such cut leaves running. */
static const char *crash_cause(uint32_t reasons)
{
    const uint32_t crash = unmarked(retained.crash);
    if ((reasons & POWER_RESETREAS_RESETPIN) || crash == LEFT_FOR_BOOTLOADER) {
        return NULL;
    }
    if (reasons & POWER_RESETREAS_DOG) {
        return "watchdog";
    }
    if (reasons & POWER_RESETREAS_LOCKUP) {
        return "lockup";
    }
    if (crash == 0 ||
        !(crash & RESTARTED_IN_PLACE ? WDT_RUNSTATUS : reasons & POWER_RESETREAS_SREQ)) {
        return NULL;
    }
    return crash & HUNG ? "watchdog" : "hard_fault";
}

static const char *ordinary_cause(uint32_t reasons)
{
    if (reasons & POWER_RESETREAS_RESETPIN) {
        return "pin";
    }
    return reasons & (POWER_RESETREAS_SREQ | POWER_RESETREAS_DOG) ? "software" : "power_on";
}

wl_reset wl_recovery_start(void)
{
    const uint32_t reasons = POWER_RESETREAS;
    const char *crash = crash_cause(reasons);
    const bool restored = crash && is_marked(retained.duty) && is_marked(retained.state);
    if (restored) {
        wl_output_resume(unmarked(retained.duty));
    }
    POWER_RESETREAS = reasons; /* they add up until they are written back */
    const uint32_t crashes = crash ? unmarked(retained.crashes) + 1U : 0;
    const wl_reset reset = {
        .cause = crash ? crash : ordinary_cause(reasons),
        .address = crash && unmarked(retained.crash) ? retained.address : 0,
        .is_crash = crash != NULL,
        .is_lasting = crashes >= LASTING_CRASHES,
        .has_state = restored,
        .state = unmarked(retained.state),
    };
    retained.crash = 0;
    retained.crashes = MARK | (reset.is_lasting ? LASTING_CRASHES : crashes);
    return reset;
}

void wl_recovery_remember_duty(uint16_t duty)
{
    retained.duty = MARK | (uint32_t)duty;
}

void wl_board_remember(uint16_t state)
{
    retained.state = MARK | (uint32_t)state;
}

static void feed(void)
{
    WDT_RR(0) = WDT_RR_RR_Reload;
    TIMER2_TASKS_CLEAR = 1;
}

/* A software reset leaves the watchdog running, and its settings locked. */
void wl_recovery_watch(void)
{
    if (WDT_RUNSTATUS == 0) {
        WDT_CONFIG = WDT_CONFIG_SLEEP_Run;
        WDT_CRV = WATCHDOG_TICKS - 1;
        WDT_RREN = WDT_RREN_RR0;
        WDT_INTENSET = WDT_INTENSET_TIMEOUT;
        WDT_TASKS_START = 1;
    }
    irq_enable(WDT_IRQ, PRIORITY_WATCHDOG);

    TIMER2_TASKS_STOP = 1;
    TIMER2_BITMODE = TIMER1_BITMODE_BITMODE_32Bit;
    TIMER2_PRESCALER = PRESCALER_1_MHZ;
    TIMER2_CC(0) = HANG_US;
    feed();
    take_event(&TIMER2_EVENTS_COMPARE(0));
    TIMER2_INTENSET = TIMER1_INTENSET_COMPARE0;
    TIMER2_TASKS_START = 1;
    irq_enable(TIMER2_IRQ, PRIORITY_WATCHDOG);
}

void wl_recovery_poll(uint32_t now_ms)
{
    static uint32_t fed_ms;
    if (now_ms - fed_ms >= FEED_MS) {
        fed_ms = now_ms;
        feed();
        if (now_ms >= RECOVERED_MS) {
            retained.crashes = 0;
        }
    }
}

/* Arduino's bootloader feeds no watchdog, and only the watchdog's own reset stops it. */
void wl_enter_bootloader(void)
{
    if (WIRING.bootloader == WL_BOOTLOADER_ARDUINO) {
        __asm__ volatile("cpsid i" ::: "memory");
        retained.crash = MARK | LEFT_FOR_BOOTLOADER;
        REG(ARDUINO_DOUBLE_TAP_ADDRESS) = ARDUINO_DOUBLE_TAP;
        for (;;) {
        }
    }
    feed();
    POWER_GPREGRET = ADAFRUIT_SHOW_DRIVE;
    system_reset();
}

/* Leaves the exception for the start of the program, with no reset, so that no pin changes. */
static _Noreturn void restart_in_place(void)
{
    static uint32_t frame[FRAME_WORDS] __attribute__((aligned(8)));
    frame[FRAME_PC] = (uint32_t)wl_restart_handler & ~1U;
    frame[FRAME_XPSR] = XPSR_THUMB;
    retained.crash |= RESTARTED_IN_PLACE;
    irq_disable_all();
    FPU_FPCCR &= ~FPU_FPCCR_LSPACT;
    /* ~6 returns to the main loop's mode, from a frame with no floating-point registers. */
    __asm__ volatile("mov sp, %0\nbx %1" : : "r"(frame), "r"(~6U) : "memory");
    __builtin_unreachable();
}

__attribute__((used)) static void record_crash(uintptr_t frame, uint32_t exception, uint32_t origin)
{
    const bool readable = frame >= (uintptr_t)wl_stack_start &&
                          frame <= (uintptr_t)wl_stack_end - FRAME_WORDS * sizeof(uint32_t);
    retained.address = readable ? ((const uint32_t *)frame)[FRAME_PC] : 0;
    retained.crash = MARK | (exception == HANG_EXCEPTION ? HUNG : FAULTED);
    if (exception == WATCHDOG_EXCEPTION) {
        for (;;) { /* its own reset is 61 microseconds away */
        }
    }
    feed();
    if (WIRING.bootloader == WL_BOOTLOADER_ADAFRUIT) {
        POWER_GPREGRET = ADAFRUIT_SKIP_WAIT;
    } else if (WIRING.bootloader == WL_BOOTLOADER_ARDUINO && (origin & FROM_MAIN_LOOP)) {
        restart_in_place(); /* nothing makes that bootloader skip its wait */
    }
    system_reset();
}

/* The stack may be what broke, so this starts a fresh one. */
__attribute__((naked)) void wl_crash_handler(void)
{
    __asm__("mov r0, sp\n"
            "mrs r1, ipsr\n"
            "mov r2, lr\n"
            "ldr r3, =wl_stack_end\n"
            "mov sp, r3\n"
            "b record_crash\n"
            ".ltorg");
}

__attribute__((naked)) void wl_restart_handler(void)
{
    __asm__("ldr r0, =wl_stack_end\n"
            "mov sp, r0\n"
            "b wl_reset_handler\n"
            ".ltorg");
}
