/* The build defines wl_flash_start, which is where the board's bootloader jumps to. */
MEMORY
{
    /* Adafruit's bootloader drops any block above 0xEA000, and then never finishes the copy. It
     * leaves the next ten pages to the program, and every board keeps its records there. The
     * six pages below them hold the learnt templates. */
    FLASH (rx) : ORIGIN = wl_flash_start, LENGTH = 0xE4000 - wl_flash_start
    /* Nothing lies below the stack, so an overflow is a hard fault and not a quiet corruption. */
    STACK (rw) : ORIGIN = 0x20000000, LENGTH = 4K
    /* Above what the SoftDevice uses at start-up, and below the bootloaders' marks of a double tap. */
    RETAINED (rw) : ORIGIN = 0x20007000, LENGTH = 256
    RAM (rw) : ORIGIN = 0x20008000, LENGTH = 0x20040000 - 0x20008000
}

ENTRY(wl_reset_handler)

SECTIONS
{
    .vectors : { KEEP(*(.vectors)) } > FLASH
    .header : { KEEP(*(.header)) } > FLASH

    .text : {
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(4);
    } > FLASH

    .data : {
        wl_data_start = .;
        *(.ram_code .data .data.*)
        . = ALIGN(4);
        wl_data_end = .;
    } > RAM AT > FLASH
    wl_data_source = LOADADDR(.data);

    /* The model and the settings take the place of this word. */
    .blocks : ALIGN(4) { LONG(0) } > FLASH
    wl_program_bytes = ABSOLUTE(ADDR(.blocks)) - ORIGIN(FLASH);
    wl_learnt_start = ORIGIN(FLASH) + LENGTH(FLASH);
    wl_storage_start = 0xEA000;

    .bss (NOLOAD) : {
        wl_bss_start = .;
        *(.bss .bss.* COMMON)
        wl_bss_end = .;
    } > RAM AT > RAM

    .retained (NOLOAD) : { *(.retained .uninitialised) } > RETAINED

    .stack (NOLOAD) : {
        wl_stack_start = .;
        . += LENGTH(STACK);
        wl_stack_end = .;
    } > STACK

    wl_ram_bytes = SIZEOF(.data) + SIZEOF(.bss) + SIZEOF(.retained) + SIZEOF(.stack);

    /DISCARD/ : { *(.ARM.exidx*) }
}
