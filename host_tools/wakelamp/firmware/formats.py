"""A lamp's flash as the files that each board's tools take."""

import io
import struct
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from wakelamp.firmware import blocks, uf2
from wakelamp.lamp import boards
from wakelamp.support.chip import CHIP

_ERASED = 0xFFFFFFFF
_RESET_PIN, _ANTENNA_PINS = (
    boards.number(boards.RESET_PIN),
    {boards.number("P0.09"), boards.number("P0.10")},
)


def intel_hex(flash: bytes, header: blocks.Header) -> bytes:
    """It also frees the antenna's pins, and gives the reset pin its job unless that has another.

    All four words are always given, so that a programmer erases what an earlier file set there.
    """
    from intelhex import IntelHex

    made = IntelHex()
    made.puts(header.address, flash)
    reset_pin = _ERASED if _RESET_PIN in header.pins else _RESET_PIN
    lock = 0xFFFFFF00 if header.is_locked else _ERASED
    antenna = 0xFFFFFFFE if _ANTENNA_PINS.intersection(header.pins) else _ERASED
    made.puts(CHIP.config_address, struct.pack("<4I", reset_pin, reset_pin, lock, antenna))
    made.write_hex_file(text := io.StringIO())
    return text.getvalue().encode()


def for_tools(flash: bytes) -> dict[str, bytes]:
    """Return the UF2 file and any other that its board needs, by suffix."""
    header = blocks.linked_header(flash)
    files = {".uf2": uf2.pack(flash, header.address)}
    padded = uf2.unpack(files[".uf2"])  # the lamp's `flash_crc` covers the padding too
    match header.bootloader:
        case "arduino":
            files[".bin"] = padded
        case "none":
            files[".hex"] = intel_hex(padded, header)
    return files


def whole_elf(program: bytes, flash: bytes) -> bytes:
    """Return a program's ELF file with the header, the model and the settings of `flash`."""
    header = blocks.linked_header(flash)
    parts = {".header": header.pack(), ".blocks": flash[header.program_bytes :], "elf": program}
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        for name, contents in parts.items():
            Path(scratch, name).write_bytes(contents)
        updates = [f"--update-section={name}={name}" for name in (".header", ".blocks")]
        subprocess.run(["arm-none-eabi-objcopy", *updates, "elf"], cwd=scratch, check=True)
        return Path(scratch, "elf").read_bytes()
