/* From the bootloader's jump to a running C program. */
#include <string.h>

#include "drivers.h"

enum { EXCEPTIONS = 16, IRQS = 48, UF2_BLOCK_BYTES = 256 };
enum { STOP_TRIES = 10000 }; /* about a millisecond */

static const uint32_t UNUSED_STACK = 0x57AC57AC;

extern uint8_t wl_data_source[], wl_data_start[], wl_data_end[], wl_bss_start[], wl_bss_end[];

typedef union {
    void (*handler)(void);
    const void *stack;
} vector;

/* An empty vector ends in the hard fault's handler too: its address lacks the Thumb bit. */
__attribute__((used, section(".vectors"))) static const vector VECTORS[EXCEPTIONS + IRQS] = {
    {.stack = wl_stack_end},
    {wl_reset_handler},
    {wl_crash_handler}, /* the non-maskable interrupt */
    {wl_crash_handler}, /* the hard fault, */
    {wl_crash_handler}, /* and the memory, bus and usage faults, which it normally stands for */
    {wl_crash_handler},
    {wl_crash_handler},
    [EXCEPTIONS + UARTE0_IRQ] = {wl_uart_handler},
    [EXCEPTIONS + TIMER1_IRQ] = {wl_clock_handler},
    [EXCEPTIONS + TIMER2_IRQ] = {wl_crash_handler},
    [EXCEPTIONS + WDT_IRQ] = {wl_crash_handler},
    [EXCEPTIONS + PDM_IRQ] = {wl_microphone_handler},
    [EXCEPTIONS + USBD_IRQ] = {wl_usbd_handler},
};

_Static_assert(sizeof VECTORS == WL_CONFIG_OFFSET, "the header follows the vectors");

/* A bootloader jumps here with no reset, as a restart in place does. So nothing that either may
 * have used is taken on trust. */
static void take_over(void)
{
    irq_disable_all();
    SCB_VTOR = (uint32_t)VECTORS;
    /* Arduino's bootloader forbids code in RAM, from which the flash is erased. */
    MPU_CTRL = 0;
    SCB_CCR &= ~SCB_CCR_TRAPS;
    SCB_CPACR |= SCB_CPACR_FPU;
    NVMC_ICACHECNF = NVMC_ICACHECNF_CACHEEN_Enabled;
    barrier();
    /* Round to nearest and keep subnormal numbers, as the host does. */
    __asm__ volatile("vmsr fpscr, %0\nmsr basepri, %0\ncpsie i" : : "r"(0) : "memory");
}

/* Ends any DMA that is still running, before the variables are set up. */
static void stop_peripherals(void)
{
    if (!WIRING.pwm_hz) {
        wl_output_release();
    }
    if (PDM_ENABLE) {
        PDM_TASKS_STOP = 1;
        PDM_ENABLE = 0;
    }
    if (UARTE0_ENABLE) {
        UARTE0_SHORTS = 0;
        take_event(&UARTE0_EVENTS_RXTO);
        UARTE0_TASKS_STOPTX = 1;
        UARTE0_TASKS_STOPRX = 1;
        for (uint32_t tries = 0; tries < STOP_TRIES && !take_event(&UARTE0_EVENTS_RXTO); tries++) {
        }
        UARTE0_ENABLE = 0;
    }
    if (USBD_ENABLE) {
        USBD_USBPULLUP = 0;
        USBD_ENABLE = 0;
    }
}

static void mark_unused_stack(void)
{
    const uint32_t *in_use;
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
    for (volatile uint32_t *word = wl_stack_start; word < in_use; word++) {
        *word = UNUSED_STACK;
    }
}

void wl_reset_handler(void)
{
    take_over();
    const wl_reset reset = wl_recovery_start();
    stop_peripherals();
    memcpy(wl_data_start, wl_data_source, (uintptr_t)wl_data_end - (uintptr_t)wl_data_start);
    memset(wl_bss_start, 0, (uintptr_t)wl_bss_end - (uintptr_t)wl_bss_start);
    mark_unused_stack();
    wl_run(reset);
}

/* The file pads the last block. */
uint32_t wl_board_flash_crc(void)
{
    const wl_config *config = &wl_built_config;
    const uint32_t bytes = config->program_bytes + config->model_bytes + config->settings_bytes;
    return wl_crc32(VECTORS, (bytes + UF2_BLOCK_BYTES - 1) / UF2_BLOCK_BYTES * UF2_BLOCK_BYTES);
}

uint32_t wl_board_stack_bytes(void)
{
    const uint32_t *word = wl_stack_start;
    while (*word == UNUSED_STACK) {
        word++;
    }
    return (uintptr_t)wl_stack_end - (uintptr_t)word;
}
