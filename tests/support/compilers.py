"""Compilers for other processors."""

from wakelamp.support.chip import CHIP

WARNINGS = ["-Wall", "-Wextra", "-Werror"]

_CORTEX_M33 = ["-mcpu=cortex-m33", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv5-sp-d16"]
_NEWLIB = ["-isystem", "/usr/include/newlib"]  # these compilers come with no C library
MICROCONTROLLERS = {
    "cortex-m4": ["arm-none-eabi-gcc", *CHIP.compiler_flags],
    "cortex-m4-clang": ["clang", "--target=arm-none-eabi", *CHIP.compiler_flags, *_NEWLIB],
    "cortex-m33": ["arm-none-eabi-gcc", *_CORTEX_M33],
    "risc-v": ["riscv64-unknown-elf-gcc", "-march=rv32imafc", "-mabi=ilp32f", *_NEWLIB],
    "xtensa": ["xtensa-lx106-elf-gcc", *_NEWLIB],
}
