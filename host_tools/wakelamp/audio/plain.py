"""Reads a WAV file that already holds the engine's samples.

FFmpeg would give the same, but opening a file with it costs a quarter of hearing a 3 s clip.
"""

import struct
from collections.abc import Iterator
from io import BufferedReader

import numpy as np

from wakelamp.engine.frontend import SAMPLE_RATE, Samples

# The format chunk for integers in one channel: its rate, and bytes a second, a frame and a sample.
_FORMAT = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, SAMPLE_RATE, 2 * SAMPLE_RATE, 2, 16)
_HEADER_BYTES = 256  # room for the tag that an encoder adds
_BLOCK_SAMPLES = 4 * SAMPLE_RATE


def seek_samples(file: BufferedReader, size: int) -> bool:
    """Go to the first sample, if the file is such a WAV file and its samples run to its end."""
    header, at = file.read(_HEADER_BYTES), 12 + len(_FORMAT)
    if header[:at] != b"RIFF" + ((size - 8) % 2**32).to_bytes(4, "little") + b"WAVE" + _FORMAT:
        return False
    if header[at : at + 4] == b"LIST":
        at += 8 + int.from_bytes(header[at + 4 : at + 8], "little")
    kind, length = header[at : at + 4], int.from_bytes(header[at + 4 : at + 8], "little")
    return kind == b"data" and length > 0 and length % 2 == 0 and file.seek(at + 8) + length == size


def blocks(file: BufferedReader) -> Iterator[Samples]:
    while count := file.readinto((block := np.empty(_BLOCK_SAMPLES, np.int16)).data):
        yield block[: count // 2]
