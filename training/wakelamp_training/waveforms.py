"""Levels and mixing of waveforms, for training and the benchmarks. Full scale is 1."""

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float32]

PEAK = 0.25  # of a clip, which leaves room for noise on top
LEVEL_SAMPLES = 512  # a sound's level is that of its loudest 32 ms, so pauses do not lower it
MICROPHONE_NOISE_DBFS = -70


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def scaled(signal: Signal, peak: float = PEAK) -> Signal:
    """Scale a signal to this peak. Silence stays as it is."""
    return np.multiply(signal, peak / (np.abs(signal).max() or 1), dtype=np.float32)


def loudest_energy(signal: Signal, samples: int = LEVEL_SAMPLES) -> float:
    """Return the highest mean square of any `samples` in a row. The signal must be longer."""
    total = np.cumsum(np.square(signal), dtype=np.float64)
    return float((total[samples:] - total[:-samples]).max()) / samples


def with_noise(
    signal: Signal, noise: Signal, snr_db: float, samples: int = LEVEL_SAMPLES
) -> Signal:
    """Add noise of the same length. Each is measured over its loudest `samples`."""
    gain = np.sqrt(loudest_energy(signal, samples) / (loudest_energy(noise, samples) or 1))
    return (signal + float(gain * amplitude(-snr_db)) * noise).astype(np.float32)


def with_microphone_noise(signal: Signal, random: np.random.Generator) -> Signal:
    noise = random.standard_normal(len(signal), np.float32) * amplitude(MICROPHONE_NOISE_DBFS)
    return (signal + noise).astype(np.float32)
