"""Unpacks the acted dialogue from ScummVM's data file of Flight of the Amazon Queen."""

import struct
from pathlib import Path

from wakelamp.errors import InputError

# "QTBL", the game's version, two flags, the kind of compression, and the number of entries.
_HEADER = struct.Struct(">4s6s2xBH")
_ENTRY = struct.Struct(">12sxII")  # name, offset, size
_MP3 = 1


def unpack(archive: Path, folder: Path) -> int:
    """Write each sound as an MP3 file, and return how many there are."""
    content = archive.read_bytes()
    magic, _, compression, count = _HEADER.unpack_from(content.ljust(_HEADER.size))
    if (magic, compression) != (b"QTBL", _MP3):
        raise InputError(f"{archive}: is not the queen.1c of Debian's flight-of-the-amazon-queen.")
    entries = _ENTRY.iter_unpack(content[_HEADER.size : _HEADER.size + count * _ENTRY.size])
    sounds = [(offset, size) for name, offset, size in entries if b".SB" in name]
    folder.mkdir(parents=True, exist_ok=True)
    for number, (offset, size) in enumerate(sounds):
        (folder / f"{number:04}.mp3").write_bytes(content[offset : offset + size])
    return len(sounds)
