"""Made-up rooms: the direct sound, a few reflections, and a tail whose highs die first."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, signal

from wakelamp.engine.frontend import SAMPLE_RATE

Signal = NDArray[np.float32]
_LENGTH = SAMPLE_RATE // 2


def response(rng: np.random.Generator) -> Signal:
    """From a metre away in a bedroom to the far side of a bare hall."""
    times = np.arange(_LENGTH) / SAMPLE_RATE
    decay_s = np.exp(rng.uniform(np.log(0.2), np.log(0.9)))
    noise = rng.standard_normal(_LENGTH)
    reflections = rng.integers(30, 600, 10)
    noise[reflections] += rng.normal(0, 6, len(reflections))
    noise[: rng.integers(16, 80)] = 0
    low = signal.sosfilt(
        signal.butter(1, rng.uniform(1500, 4000), fs=SAMPLE_RATE, output="sos"), noise
    )
    tail = low * 1e-3 ** (times / decay_s)
    tail += (noise - low) * 1e-3 ** (times / (decay_s * rng.uniform(0.5, 1)))
    direct_db = rng.uniform(-9, 6)
    tail *= 10 ** (-direct_db / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return (tail / np.linalg.norm(tail)).astype(np.float32)


def in_a_room(sound: Signal, rng: np.random.Generator) -> Signal:
    """Return as many samples as were given, starting at the same instant."""
    size = fft.next_fast_len(len(sound) + _LENGTH, real=True)
    heard: Signal = fft.irfft(fft.rfft(sound, size) * fft.rfft(response(rng), size), size)
    return heard[: len(sound)]
