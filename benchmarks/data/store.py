"""Keeps what is slow to compute, so that a new model costs only its network."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.data.streams import Spans, Stream
from wakelamp.commands import complain
from wakelamp.engine.frontend import SAMPLE_RATE, Power, mel_power
from wakelamp.support.cache import cache_folder

Arrays = dict[str, NDArray[Any]]


def stored(kind: str, version: bytes, stream: Stream, compute: Callable[[], Arrays]) -> Path:
    """Return the `.npz` file of a stream's result, computed if it is missing.

    `version` is all that the result depends on, apart from the stream.
    """
    digest = hashlib.sha256(version + stream.identity.encode()).hexdigest()
    path = cache_folder(f"benchmark/{kind}") / f"{digest}.npz"
    if not path.exists():
        complain(f"{kind}: {stream}")
        # A run that is killed, or another beside it, never leaves half a file under this name.
        partial = path.with_suffix(f".{os.getpid()}.npz")
        np.savez(partial, allow_pickle=False, **compute())
        partial.replace(path)
    return path


def load(path: Path, name: str) -> NDArray[Any]:
    with np.load(path) as arrays:
        array: NDArray[Any] = arrays[name]
    return array


@cache
def front_end_version() -> bytes:
    """Know the front end by what it does, so that other changes to the engine cost nothing."""
    probe = np.random.default_rng(0).integers(-8000, 12000, SAMPLE_RATE // 4, np.int16)
    return mel_power(np.pad(probe, SAMPLE_RATE // 4)).tobytes()


def features(stream: Stream) -> Path:
    def compute() -> Arrays:
        samples, clips = stream.mix()
        return {"power": mel_power(samples), "spans": clips}

    return stored("power", front_end_version(), stream, compute)


def power(stream: Stream) -> Power:
    return load(features(stream), "power")


def spans(stream: Stream) -> Spans:
    return load(features(stream), "spans")


def hours(stream: Stream) -> float:
    """Return the length of a stream's recordings. The padding between them proves nothing."""
    return float(spans(stream)["end"][-1] - 2 * stream.padding_s * len(stream.files)) / 3600
