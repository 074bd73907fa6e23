"""The UF2 file that the board's bootloader takes: flash in blocks that each name their address."""

import struct
from collections.abc import Iterator
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.lamp.boards import BOARDS, XIAO
from wakelamp.support.chip import CHIP

FLASH_START = BOARDS[XIAO].flash_start

_BLOCK = struct.Struct("<8I476sI")
_FIRST_MAGIC, _SECOND_MAGIC, _LAST_MAGIC = 0x0A324655, 0x9E5D5157, 0x0AB16F30
_HAS_FAMILY = 0x2000
PAYLOAD_BYTES = 256
_MAX_FILE_BYTES = CHIP.firmware_end // PAYLOAD_BYTES * _BLOCK.size


def blocks(flash: bytes, start: int) -> Iterator[bytes]:
    offsets = range(0, len(flash), PAYLOAD_BYTES)
    return (
        _BLOCK.pack(
            _FIRST_MAGIC,
            _SECOND_MAGIC,
            _HAS_FAMILY,
            start + offset,
            PAYLOAD_BYTES,
            number,
            len(offsets),
            CHIP.uf2_family,
            flash[offset : offset + PAYLOAD_BYTES].ljust(PAYLOAD_BYTES, b"\xff"),
            _LAST_MAGIC,
        )
        for number, offset in enumerate(offsets)
    )


def pack(flash: bytes, start: int = FLASH_START) -> bytes:
    return b"".join(blocks(flash, start))


def unpack(file: bytes) -> bytes:
    """Return the flash that a file from `pack` holds, with the last block's padding."""
    return b"".join(block[8][:PAYLOAD_BYTES] for block in _BLOCK.iter_unpack(file))


def start_of(file: bytes) -> int:
    return int(_BLOCK.unpack_from(file)[3])


def _fault(file: bytes) -> str | None:
    if not file.startswith(struct.pack("<2I", _FIRST_MAGIC, _SECOND_MAGIC)):
        return "is not a UF2 file"
    _, _, _, address, _, _, _, family, *_ = _BLOCK.unpack_from(file.ljust(_BLOCK.size))
    starts = {board.flash_start for board in BOARDS.values()}
    if len(file) >= _BLOCK.size and (address not in starts or family != CHIP.uf2_family):
        return "is for another board"
    if len(file) % _BLOCK.size or pack(unpack(file), address) != file:
        return "is cut off or damaged"
    if address + len(unpack(file)) > CHIP.firmware_end:
        return "is too large for the board"
    if b"model_hash\0" not in unpack(file):  # a key of the log
        return "is not a lamp's firmware"
    return None


def read(path: Path) -> bytes:
    """Return a file that `wakelamp build` made, and refuse any other."""
    with path.open("rb") as opened:
        file = opened.read(_MAX_FILE_BYTES + 1)
    if fault := _fault(file):
        raise InputError(f"{path}: {fault}. Give a UF2 file from `wakelamp build` or a release.")
    return file
