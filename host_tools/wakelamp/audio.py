"""Audio files in and out, as 16 kHz mono samples."""

import wave
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from wakelamp.errors import InputError
from wakelamp.frontend import SAMPLE_RATE, Samples


def to_samples(signal: NDArray[np.floating]) -> Samples:
    """Round a signal whose full scale is 1, clipping what lies beyond."""
    return np.clip(np.rint(signal * 32768), -32768, 32767).astype(np.int16)


def blocks(path: Path) -> Iterator[Samples]:
    """Decode a file piece by piece, in constant memory."""
    try:
        with av.open(str(path)) as container:
            stream = container.streams.audio[0]
            planar = av.AudioResampler("fltp", frame_size=1 << 15)
            resampler = soxr.ResampleStream(stream.rate, SAMPLE_RATE, 1)
            for frame in chain(container.decode(stream), [None]):
                for piece in planar.resample(frame):
                    yield to_samples(resampler.resample_chunk(piece.to_ndarray().mean(axis=0)))
            yield to_samples(resampler.resample_chunk(np.empty(0, np.float32), last=True))
    except av.FFmpegError as error:
        raise InputError(f"{path}: cannot be read as audio ({error.strerror}).") from error


def read(path: Path) -> Samples:
    return np.concatenate(list(blocks(path)))


def write(path: Path, samples: Samples) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, len(samples), "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
