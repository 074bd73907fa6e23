/* Starts a program on QEMU's mps2-an505 board, a Cortex-M33. Newlib then reaches the host's
 * arguments and standard streams by semihosting. */
#include <stdint.h>

void start_newlib(void) __asm__("_start");

static void reset(void)
{
    *(volatile uint32_t *)0xE000ED88 |= 0xFU << 20; /* CPACR: allow the FPU */
    start_newlib();
}

static uint64_t first_stack[32]; /* newlib moves to a larger one */

__attribute__((section(".vectors"), used)) static const struct {
    uint64_t *stack_top;
    void (*reset)(void);
} VECTORS = {first_stack + 32, reset};
