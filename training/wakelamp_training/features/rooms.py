"""Impulse responses of rooms: simulated ones, and measured ones from a folder."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from wakelamp import audio
from wakelamp.engine.frontend import SAMPLE_RATE

Signal = NDArray[np.float32]
_LENGTH = SAMPLE_RATE // 2
_LEAD = 16  # samples kept before the direct sound


def simulated(rng: np.random.Generator) -> Signal:
    """The direct sound, a few reflections, and a tail whose highs die first.

    From a metre away in a bedroom to the far side of a bare hall.
    """
    times = np.arange(_LENGTH) / SAMPLE_RATE
    decay_s = np.exp(rng.uniform(np.log(0.2), np.log(0.9)))
    noise = rng.standard_normal(_LENGTH)
    reflections = rng.integers(30, 600, 10)
    noise[reflections] += rng.normal(0, 6, len(reflections))
    noise[: rng.integers(16, 80)] = 0
    low = signal.lfilter(*signal.butter(1, rng.uniform(1500, 4000), fs=SAMPLE_RATE), noise)
    tail = low * 1e-3 ** (times / decay_s)
    tail += (noise - low) * 1e-3 ** (times / (decay_s * rng.uniform(0.5, 1)))
    direct_db = rng.uniform(-9, 6)
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return (tail / np.linalg.norm(tail)).astype(np.float32)


def measured(paths: Sequence[Path]) -> list[Signal]:
    """Read responses, each from its direct sound on, so that it delays no label."""
    responses = []
    for path in paths:
        response = audio.read(path).astype(np.float32)
        onset = int(np.argmax(np.abs(response) >= np.abs(response).max() / 4))
        response = response[max(onset - _LEAD, 0) :][:_LENGTH]
        responses.append(response / max(float(np.linalg.norm(response)), 1))
    return responses


def reverberate(sound: Signal, response: Signal) -> Signal:
    """Return as many samples as were given, starting at the same instant."""
    heard: Signal = signal.fftconvolve(sound, response)[: len(sound)]
    return heard
