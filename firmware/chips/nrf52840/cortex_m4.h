/* The processor's own registers and instructions, and helpers for any register. */
#ifndef WL_CORTEX_M4_H
#define WL_CORTEX_M4_H

#include <stdbool.h>
#include <stdint.h>

#define REG(address) (*(volatile uint32_t *)(address))

#define NVIC_ISER(n) REG(0xE000E100 + 0x4 * (n))
#define NVIC_ICER(n) REG(0xE000E180 + 0x4 * (n))
#define NVIC_ISPR(n) REG(0xE000E200 + 0x4 * (n))
#define NVIC_ICPR(n) REG(0xE000E280 + 0x4 * (n))
#define NVIC_PRIORITY(irq) (*(volatile uint8_t *)(0xE000E400 + (irq)))
#define SYST_CSR REG(0xE000E010)
#define SCB_VTOR REG(0xE000ED08)
#define SCB_AIRCR REG(0xE000ED0C)
#define SCB_AIRCR_RESET 0x05FA0004U /* the key, and SYSRESETREQ */
#define SCB_CCR REG(0xE000ED14)
#define SCB_CCR_TRAPS 0x18U /* on a division by zero, and on an unaligned access */
#define SCB_CPACR REG(0xE000ED88)
#define SCB_CPACR_FPU 0x00F00000U
#define MPU_CTRL REG(0xE000ED94)
#define FPU_FPCCR REG(0xE000EF34)
#define FPU_FPCCR_LSPACT 0x1U
#define DEMCR REG(0xE000EDFC)
#define DEMCR_TRCENA 0x01000000U
#define DWT_CTRL REG(0xE0001000)
#define DWT_CTRL_CYCCNTENA 0x1U
#define DWT_CYCCNT REG(0xE0001004)

/* The timers that watch for a hang can interrupt a driver, so that one there is caught too. */
enum { PRIORITY_WATCHDOG = 0x00, PRIORITY_DRIVER = 0x40 };

/* Completes every access so far. It also orders the compiler's accesses to DMA buffers. */
static inline void barrier(void)
{
    __asm__ volatile("dsb\nisb" ::: "memory");
}

static inline void irq_enable(uint32_t irq, uint8_t priority)
{
    NVIC_PRIORITY(irq) = priority;
    NVIC_ICPR(irq / 32) = 1U << irq % 32;
    NVIC_ISER(irq / 32) = 1U << irq % 32;
}

static inline void irq_disable(uint32_t irq)
{
    NVIC_ICER(irq / 32) = 1U << irq % 32;
    barrier();
}

static inline void irq_disable_all(void)
{
    SYST_CSR = 0;
    for (uint32_t word = 0; word < 2; word++) {
        NVIC_ICER(word) = UINT32_MAX;
        NVIC_ICPR(word) = UINT32_MAX;
    }
}

static inline void irq_raise(uint32_t irq)
{
    NVIC_ISPR(irq / 32) = 1U << irq % 32;
}

/* Clears an event if it is set. The read drains the write buffer, or the interrupt would repeat. */
__attribute__((always_inline)) static inline bool take_event(volatile uint32_t *event)
{
    if (*event == 0) {
        return false;
    }
    *event = 0;
    (void)*event;
    __asm__ volatile("" ::: "memory");
    return true;
}

static inline _Noreturn void system_reset(void)
{
    barrier();
    SCB_AIRCR = SCB_AIRCR_RESET;
    barrier();
    for (;;) {
    }
}

#endif
