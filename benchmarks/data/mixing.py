"""Turns clips into what a microphone would hear. Signals are floats whose full scale is 1."""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import fftconvolve

from wakelamp.engine.frontend import HOP, SAMPLE_RATE

Signal = NDArray[np.float32]

PEAK = 0.25
PAD_S = 1
MICROPHONE_NOISE_DBFS = -70
NOISE_BELOW_DB = 10
ENERGY_SAMPLES = 512
SPEECH_RANGE_DB = 20
LEAD_IN = SAMPLE_RATE * 50 // 1000
SPLICE_GAP = SAMPLE_RATE * 100 // 1000


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def scaled(signal: Signal, peak: float = PEAK) -> Signal:
    return np.multiply(signal, peak / (np.abs(signal).max() or 1), dtype=np.float32)


def speech_span(signal: Signal) -> tuple[int, int]:
    """Return the samples from the first to the last 10 ms within 20 dB of the loudest."""
    levels = np.linalg.norm(signal[: len(signal) // HOP * HOP].reshape(-1, HOP), axis=1)
    loud = np.flatnonzero(levels >= levels.max() * amplitude(-SPEECH_RANGE_DB))
    return int(loud[0]) * HOP, int(loud[-1] + 1) * HOP


def from_onset(signal: Signal) -> Signal:
    return signal[max(0, speech_span(signal)[0] - LEAD_IN) :]


def spliced(first: Signal, second: Signal, pause_samples: int = 0) -> Signal:
    """Join two words, the first cut 100 ms after its end."""
    cut = first[: speech_span(first)[1] + SPLICE_GAP]
    return np.concatenate([np.pad(cut, (0, pause_samples)), from_onset(second)])


def random_piece(signal: Signal, length: int, random: np.random.Generator) -> Signal:
    """Return `length` samples from anywhere in a signal, which is repeated if it is too short."""
    start = random.integers(max(1, len(signal) - length))
    return np.resize(signal[start : start + length], length)


def _loudest_energy(signal: Signal) -> float:
    total = np.cumsum(np.square(signal), dtype=np.float64)
    return float((total[ENERGY_SAMPLES:] - total[:-ENERGY_SAMPLES]).max())


def with_noise(signal: Signal, noise: Signal) -> Signal:
    """Add noise of the same length, 10 dB down. Each is measured at its loudest 512 samples."""
    gain = np.sqrt(_loudest_energy(signal) / _loudest_energy(noise)) * amplitude(-NOISE_BELOW_DB)
    return (signal + float(gain) * noise).astype(np.float32)


def in_room(signal: Signal, response: Signal) -> Signal:
    return scaled(fftconvolve(signal, response)[: len(signal)])


def with_microphone_noise(signal: Signal, random: np.random.Generator) -> Signal:
    noise = random.standard_normal(len(signal), np.float32) * amplitude(MICROPHONE_NOISE_DBFS)
    return (signal + noise).astype(np.float32)
