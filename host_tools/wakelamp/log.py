"""Reads the lamp's log: one JSON object a line, as docs/log.md describes."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wakelamp.errors import InputError
from wakelamp.frontend import Samples

FORMAT = 1
_COUNTER_RANGE = 1 << 32  # line numbers and sample counts wrap

Line = dict[str, Any]


def parse(text: bytes) -> Line | None:
    """Return None for what is no whole line of the log, as when a port is opened in mid-line."""
    try:
        line = json.loads(text.decode())
    except (ValueError, RecursionError):
        return None
    if not isinstance(line, dict) or not isinstance(line.get("v"), int):
        return None
    if line["v"] != FORMAT:
        raise InputError(
            f"The lamp's log has format {line['v']}, and this Wakelamp reads format {FORMAT}. "
            "Use the Wakelamp that built the firmware, or build and flash it again."
        )
    return line if isinstance(line.get("n"), int) and isinstance(line.get("event"), str) else None


def read(texts: Iterable[bytes]) -> Iterator[Line]:
    """Yield the lines, with `{"event": "gap", "lines": N}` wherever numbers are missing."""
    expected = None
    for line in filter(None, map(parse, texts)):
        missing = 0 if expected is None else (line["n"] - expected) % _COUNTER_RANGE
        # A number that has gone back means a reset, after which they count from 0.
        missing = missing if missing < _COUNTER_RANGE // 2 else line["n"]
        if missing:
            yield {"event": "gap", "lines": missing}
        expected = line["n"] + 1
        yield line


@dataclass(frozen=True)
class Recorded:
    """One hop from the recording image."""

    samples: Samples
    lost_before: int  # samples that the lamp or the link dropped or damaged


def _intact_audio(line: Line) -> Samples | None:
    try:
        pcm = base64.b64decode(line["pcm"], validate=True)
        intact = zlib.crc32(pcm) == line["crc"] and isinstance(line["sample"], int)
    except (KeyError, TypeError, ValueError):
        return None
    return np.frombuffer(pcm, "<i2") if intact else None


def recorded(lines: Iterable[Line]) -> Iterator[Recorded]:
    """Yield the audio in a recording image's log, from one reset to the next."""
    end = None
    for line in lines:
        if line["event"] == "boot" and end is not None:
            return
        if line["event"] == "audio" and (samples := _intact_audio(line)) is not None:
            start = line["sample"] - len(samples)
            yield Recorded(samples, 0 if end is None else (start - end) % _COUNTER_RANGE)
            end = line["sample"]
