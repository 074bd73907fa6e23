"""The chip's record, against the files that cannot import it and against pyOCD's own."""

import re
from pathlib import Path

import pytest
from pyocd.target.builtin import BUILTIN_TARGETS

from wakelamp.support.chip import CHIP

ROOT = Path(__file__).parents[3]
DRIVERS, RENODE = "firmware/chips/nrf52840", "host_tools/wakelamp/renode"
PAGES = CHIP.learnt_pages + CHIP.storage_pages
STORAGE_BYTES = PAGES * CHIP.page_bytes


@pytest.mark.parametrize(
    ("file", "pattern", "numbers"),
    [
        (f"{DRIVERS}/memory.ld", r"LENGTH = (\w+) - wl_flash_start", [CHIP.firmware_end]),
        (f"{DRIVERS}/memory.ld", r"STACK \(rw\) : ORIGIN = (\w+)", [CHIP.ram_start]),
        (f"{DRIVERS}/memory.ld", r"RAM \(rw\).* = (\w+) -", [CHIP.ram_start + CHIP.ram_bytes]),
        (f"{DRIVERS}/clock.c", r"CPU_MHZ = (\d+)", [CHIP.cpu_hz / 1e6]),
        ("firmware/storage/flash.h", r"WL_STORAGE_PAGES = (\d+)", [CHIP.storage_pages]),
        ("firmware/storage/flash.h", r"WL_LEARNT_PAGES = (\d+)", [CHIP.learnt_pages]),
        (
            f"{DRIVERS}/memory.ld",
            r"wl_storage_start = (\w+)",
            [CHIP.firmware_end + CHIP.learnt_pages * CHIP.page_bytes],
        ),
        (f"{RENODE}/nrf52840.repl", r"dwt:.*\s+frequency: (\d+)", [CHIP.cpu_hz]),
        (f"{RENODE}/nrf52840.repl", r"flash:.*\s+size: (\w+)", [CHIP.firmware_end]),
        (
            f"{RENODE}/nrf52840.repl",
            r"storage:.* (\w+)\s+size: (\w+)",
            [CHIP.firmware_end, STORAGE_BYTES],
        ),
        (
            f"{RENODE}/nrf52840.repl",
            r"ram:.* (\w+)\s+size: (\w+)",
            [CHIP.ram_start, CHIP.ram_bytes],
        ),
        (
            f"{RENODE}/peripherals.ipy",
            r"START, PAGE_BYTES, PAGES = (\w+), (\w+), (\w+)",
            [CHIP.firmware_end, CHIP.page_bytes, PAGES],
        ),
    ],
)
def test_the_firmware_and_the_emulator_have_the_records_numbers(file, pattern, numbers):
    found = re.search(pattern, (ROOT / file).read_text(encoding="utf-8"))
    assert [int(number, 0) for number in found.groups()] == numbers


@pytest.mark.parametrize("file", ["firmware/platform/builder/main.py", "firmware/lint.mk"])
def test_the_firmware_is_built_and_linted_for_the_records_processor(file):
    flags = re.findall(r'[ "](-m[\w=-]+)', (ROOT / file).read_text(encoding="utf-8"))
    assert tuple(flags) == CHIP.compiler_flags


def test_pyocd_knows_the_chip_by_that_name_and_with_that_memory():
    memory = BUILTIN_TARGETS[CHIP.pyocd_target].MEMORY_MAP
    flash, ram = map(memory.get_region_for_address, [0, CHIP.ram_start])
    assert (flash.length, flash.blocksize) == (CHIP.flash_bytes, CHIP.page_bytes)
    assert (ram.start, ram.length) == (CHIP.ram_start, CHIP.ram_bytes)
