"""Reads the lamp's log: one JSON object a line, as docs/reference.md describes."""

import base64
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from wakelamp.engine.frontend import Samples
from wakelamp.errors import unknown_format

FORMAT = 1
_COUNTER_RANGE = 1 << 32  # line numbers and sample counts wrap
_LINE_START = b'{"v":'  # no text in a line can hold it, since quotes are escaped
_EVERY_LINE = {"n": int, "ms": int, "event": str}

Line = dict[str, Any]


def parse(text: bytes) -> Line | None:
    """Return None for what is no whole line of the log, as when a port is opened in mid-line."""
    try:
        # A reset or a closed port leaves half a line, and the next one follows it with no break.
        line = json.loads(text[max(text.rfind(_LINE_START), 0) :].decode())
    except (ValueError, RecursionError):
        return None
    if not isinstance(line, dict) or not isinstance(line.get("v"), int):
        return None
    if line["v"] != FORMAT:
        fix = "Use the Wakelamp that built the firmware, or build and flash it again."
        raise unknown_format("The lamp's log", line["v"], FORMAT, fix)
    return line if all(type(line.get(key)) is kind for key, kind in _EVERY_LINE.items()) else None


def _went_back(before: int, after: int) -> bool:
    return (after - before) % _COUNTER_RANGE >= _COUNTER_RANGE // 2


def was_reset(before: Line, after: Line) -> bool:
    """Say whether a reset lies between two lines: their numbers and times then start from 0."""
    return _went_back(before["n"] + 1, after["n"]) or _went_back(before["ms"], after["ms"])


def lost_between(before: Line, after: Line) -> int:
    """Count the lines that are known to be missing."""
    first = 0 if was_reset(before, after) else before["n"] + 1
    return int(after["n"] - first) % _COUNTER_RANGE


def read(texts: Iterable[bytes]) -> Iterator[Line]:
    """Yield the lines, with `{"event": "gap", "lines": N}` wherever numbers are missing."""
    before = None
    for line in filter(None, map(parse, texts)):
        if before and (missing := lost_between(before, line)):
            yield {"event": "gap", "lines": missing}
        before = line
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
