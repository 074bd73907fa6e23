"""Reads and writes learnt templates, as `Detector.learned` and a lamp's flash hold them."""

import struct
import zlib
from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple

SLOTS, FRAMES, FRAME_BYTES = 24, 384, 20  # as in `engine/template_matcher.h`
LIST_OFFSET = 12  # in saved bytes
_HEADER = struct.Struct("<2I4B")


class Template(NamedTuple):
    key: int
    stamp: int
    slot: int
    part: int
    takes: int
    frames: bytes

    @property
    def length(self) -> int:
        return len(self.frames) // FRAME_BYTES


def read(saved: bytes) -> list[Template]:
    found, at = [], LIST_OFFSET + 4
    while at < len(saved):
        key, stamp, slot, part, takes, length = _HEADER.unpack_from(saved, at)
        first, at = at + _HEADER.size, at + _HEADER.size + length * FRAME_BYTES
        found.append(Template(key, stamp, slot, part, takes, saved[first:at]))
    return found


def listed(templates: Iterable[Template]) -> bytes:
    return bytes(4) + b"".join(
        _HEADER.pack(*one[:-1], one.length) + one.frames for one in templates
    )


def filled(templates: Iterable[Template]) -> list[Template]:
    """Repeat some templates, as proven ones, until there is no room for another."""
    full: list[Template] = []
    for slot, one in zip(range(SLOTS), cycle(templates)):
        if sum(other.length for other in [*full, one]) <= FRAMES:
            full.append(one._replace(slot=slot, takes=8))
    return full


def bank(*lists: bytes) -> bytes:
    """Return the start of a lamp's pages for templates, with one record for each list."""
    bodies = (struct.pack("<2I4s", at, len(one), b"WLL1") + one for at, one in enumerate(lists, 1))
    return b"".join(body + struct.pack("<I", zlib.crc32(body)) for body in bodies)
