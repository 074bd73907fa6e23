/* The XIAO nRF52840 behind its stock UF2 bootloader. */
MEMORY
{
    /* The bootloader drops any block above 0xEA000, and then never finishes the copy. */
    FLASH (rx) : ORIGIN = 0x27000, LENGTH = 0xEA000 - 0x27000
    /* Nothing lies below the stack, so an overflow is a hard fault and not a quiet corruption. */
    STACK (rw) : ORIGIN = 0x20000000, LENGTH = 4K
    /* Above what the SoftDevice uses at start-up, and below the bootloader's own 0x20007F7C. */
    RETAINED (rw) : ORIGIN = 0x20007000, LENGTH = 16
    RAM (rw) : ORIGIN = 0x20008000, LENGTH = 0x20040000 - 0x20008000
}

ENTRY(wl_reset_handler)

SECTIONS
{
    .text : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
    } > FLASH

    .data : {
        wl_data_start = .;
        *(.data .data.*)
        . = ALIGN(4);
        wl_data_end = .;
    } > RAM AT > FLASH
    wl_data_source = LOADADDR(.data);

    .bss (NOLOAD) : {
        wl_bss_start = .;
        *(.bss .bss.* COMMON)
        wl_bss_end = .;
    } > RAM AT > RAM

    .retained (NOLOAD) : { *(.retained) } > RETAINED

    .stack (NOLOAD) : {
        wl_stack_start = .;
        . += LENGTH(STACK);
        wl_stack_end = .;
    } > STACK

    /DISCARD/ : { *(.ARM.exidx*) }
}
