"""Writes a lamp's settings as the block that it keeps in flash: see `storage/settings.h`.

It is plain Python with no I/O, and needs neither the engine nor the network's weights.
"""

import struct
import zlib
from collections.abc import Sequence

from wakelamp.engine.decoding import Decoding
from wakelamp.errors import InputError
from wakelamp.grammar import phrase_list, score
from wakelamp.lamp.hardware import Hardware
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import VOWELS

FORMAT = 3
MAX_BYTES = 12_000

_PREFIX = struct.Struct("<4s2HI")
_FIELDS = struct.Struct("<16s192s4B4HBbh8s")
LIST_OFFSET = _PREFIX.size + _FIELDS.size
_NAME_BYTES = 64
_LONG_PRESS, _NO_LEARNING = 1, 2  # the bits of its options
# How much less the verifier asks of a taught name than of a typed one, since its phonemes are only
# the encoder's guesses, and its template is checked too.
_TAUGHT_ALLOWANCE = 2.0


def pack(
    names: Sequence[str],
    phrases: Sequence[Phrase],
    hardware: Hardware,
    decoding: Decoding,
    model_hash: str,
    *,
    learns: bool = True,
) -> bytes:
    vowels = sum(1 << label for label, one in enumerate(decoding.phonemes, 1) if one in VOWELS)
    checked = _FIELDS.pack(
        model_hash.encode(),
        b"".join(name.encode()[: _NAME_BYTES - 1].ljust(_NAME_BYTES, b"\0") for name in names),
        len(names),
        ("off", "on", "last").index(hardware.power_on),
        hardware.status_led == "on",
        _LONG_PRESS * (hardware.long_press == "on") + _NO_LEARNING * (not learns),
        hardware.min_switch_ms,
        hardware.fade_ms,
        hardware.sleep_minutes,
        round(hardware.lowest_duty_percent / 100 * 0xFFFF),
        hardware.night_percent,
        hardware.microphone_gain_db,
        score(-_TAUGHT_ALLOWANCE),
        vowels.to_bytes(8, "little"),
    ) + phrase_list(phrases, decoding)
    if (size := _PREFIX.size + len(checked)) > MAX_BYTES:
        raise InputError(
            f"The settings do not fit: they take {size:,} bytes, and a lamp keeps {MAX_BYTES:,}. "
            "Give fewer wordings or pronunciations."
        )
    return _PREFIX.pack(b"WLST", FORMAT, size, zlib.crc32(checked)) + checked


def checksum(block: bytes) -> int:
    """Return what a lamp that runs on the block logs as `settings_crc`."""
    return int(_PREFIX.unpack_from(block)[-1])
