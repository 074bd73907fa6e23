"""All that the host tools know of the lamp's chip: its memory, its speed and how it is flashed.

The linker script, the C and the emulator's files cannot import this, so a test holds their numbers
to it. `lamp/boards.py` has what differs between boards, and `engine/cost.py` what each part of the
engine costs in cycles.
"""

from typing import NamedTuple


class Chip(NamedTuple):
    name: str
    core: str
    compiler_flags: tuple[str, ...]

    flash_bytes: int  # from address 0
    firmware_end: int  # the address at which a firmware file must end, and the learnt pages begin
    page_bytes: int
    learnt_pages: int  # for its learnt templates
    storage_pages: int  # after those, in which the lamp keeps its own records
    ram_start: int
    ram_bytes: int
    # What the engine does not need of its RAM holds a copy of the model's start, since flash is
    # slower. With the rest of the firmware, the RAM in use stays under 192 KB.
    engine_ram_bytes: int

    cpu_hz: int
    wait_states: int  # for a word of flash
    most_wait_states: int  # for the pessimistic estimate
    cache_bytes: int  # for code in flash

    uf2_family: int  # by which a bootloader knows a file for this chip
    pyocd_target: str
    config_address: int  # of the words that a programmer sets: the reset pin, the lock and so on


CHIP = Chip(
    name="nRF52840",
    core="Cortex-M4",
    compiler_flags=("-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    flash_bytes=0x100000,
    firmware_end=0xE4000,  # Adafruit's bootloader drops any block above the learnt pages
    page_bytes=0x1000,
    learnt_pages=6,
    storage_pages=10,
    ram_start=0x20000000,
    ram_bytes=0x40000,
    engine_ram_bytes=161 * 1024,
    cpu_hz=64_000_000,
    wait_states=2,
    most_wait_states=3,  # the most that Nordic gives for the sibling nRF52832
    cache_bytes=2048,
    uf2_family=0xADA52840,
    pyocd_target="nrf52840",
    config_address=0x10001200,  # in the UICR
)
