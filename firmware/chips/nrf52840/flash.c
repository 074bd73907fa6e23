/* The flash controller, and the two things that are kept in the chip's own records. */
#include "drivers.h"

/* These are in no SVD file from before the chip's third revision. Nordic's start-up code has them.
 */
#define CHIP_REVISION REG(0x10000134)
#define APPROTECT_FORCEPROTECT REG(0x40000550)
#define APPROTECT_DISABLE REG(0x40000558)

enum { THIRD_REVISION = 5, PORT_OPEN = 0x5A };
enum { SLICE_BYTES = 16 * WL_ERASE_SLICE_MS }; /* 115200 baud brings 12 in a millisecond */

extern const uint32_t wl_storage_start[], wl_learnt_start[];

const uint32_t *wl_flash_storage(void)
{
    return wl_storage_start;
}

const uint32_t *wl_flash_learnt(void)
{
    return wl_learnt_start;
}

static void write_word(volatile uint32_t *place, uint32_t word)
{
    NVMC_CONFIG = NVMC_CONFIG_WEN_Wen;
    barrier();
    *place = word;
    barrier();
    while (!NVMC_READY) {
    }
    NVMC_CONFIG = NVMC_CONFIG_WEN_Ren;
}

void wl_flash_write(const uint32_t *place, uint32_t word)
{
    write_word(&REG((uintptr_t)place), word);
}

/* Code in flash stands still for the whole slice, in which the UART could overflow. So this runs
 * from RAM, and collects what comes. */
__attribute__((section(".ram_code"), noinline)) static size_t erase_and_receive(uintptr_t page,
                                                                                uint8_t *bytes)
{
    size_t count = 0;
    NVMC_ERASEPAGEPARTIAL = page;
    do {
        count += count < SLICE_BYTES && wl_uart_take_byte(&bytes[count]);
    } while (!NVMC_READY);
    return count;
}

void wl_flash_erase_slice(const uint32_t *page)
{
    uint8_t bytes[SLICE_BYTES];
    NVMC_ERASEPAGEPARTIALCFG = WL_ERASE_SLICE_MS;
    NVMC_CONFIG = NVMC_CONFIG_WEN_Een;
    __asm__ volatile("cpsid i\ndsb\nisb" ::: "memory");
    wl_uart_deliver(bytes, erase_and_receive((uintptr_t)page, bytes));
    __asm__ volatile("cpsie i" ::: "memory");
    NVMC_CONFIG = NVMC_CONFIG_WEN_Ren;
}

/* From its third revision, the chip locks its debug port unless its records and its program both
 * open it. Earlier ones would take PORT_OPEN for a lock. A HEX file brings the lock for all. */
void wl_debug_port_start(void)
{
    if (CHIP_REVISION < THIRD_REVISION) {
        return;
    }
    if (WIRING.is_debug_port_locked) {
        APPROTECT_FORCEPROTECT = 0;
        return;
    }
    if (WIRING.bootloader == WL_BOOTLOADER_NONE && UICR_APPROTECT == UINT32_MAX) {
        write_word(&UICR_APPROTECT, PORT_OPEN);
    }
    APPROTECT_DISABLE = UICR_APPROTECT;
}

const char *wl_board_serial_number(void)
{
    static char digits[16 + 1];
    for (uint32_t i = 0; i < 16; i++) {
        digits[i] = "0123456789ABCDEF"[FICR_DEVICEID(1 - i / 8) >> (28 - 4 * (i % 8)) & 15];
    }
    return digits;
}
