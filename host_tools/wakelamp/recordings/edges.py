"""Finds where a phrase's sound starts and stops, given roughly where its phonemes were heard.

The encoder gives a phoneme some time after it is said, and how long varies by 0.1 s and more. So
its times say where to look, the loudness there says how likely each frame is to be the edge, and
the answer is the frame with the most likelihood near it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wakelamp.audio.endpoints import HUM_BANDS
from wakelamp.engine.frontend import Power

# Lengths are in frames of 10 ms. The values were chosen on training speech and training noise.
_AROUND = 150  # on each side of the phrase, for the noise's spectrum
_NOISE_MARGIN = 4  # times a band's usual power, which noise seldom passes
_FAINT_DB, _LOUD_DB, _RAMP_DB = -36, -16, 10  # a phrase lasts while within about 30 dB of its peak
# How long after each edge the encoder gives the phoneme there. After a change to the encoder's
# shape or loss, check them with `python -m benchmarks phrase-ends`.
_START_LEAD, _END_LEAD = 24, 7
_REACH, _SPREAD, _TOLERANCE = 50, 10, 10
# What each cue adds to a frame's log-likelihood, fitted by logistic regression.
_SOUND_THEN_SILENCE, _STILL_LOUD, _SOUND_EARLIER, _FAR_FROM_EXPECTED = 3.3, -2.6, 2.0, -1.6


@dataclass(frozen=True)
class Edge:
    frame: int
    confidence: float  # the chance that the true edge is within 0.1 s of it


def _levels_db(power: Power, start: int, end: int) -> NDArray[np.floating]:
    """Return each frame's power above the steady noise, in dB under the phrase's loudest."""
    bands = power[:, HUM_BANDS:]
    noise = np.percentile(sliding_window_view(bands, 5, axis=0).mean(axis=2), 20, axis=0)
    excess = np.maximum(bands - _NOISE_MARGIN * noise, 0).sum(axis=1)
    levels: NDArray[np.floating] = 10 * np.log10(excess / (excess[start:end].max() + 1e-20) + 1e-9)
    return levels


def _fall(levels_db: NDArray[np.floating], expected: int, earliest: int) -> Edge:
    """Return the frame after the last of the sound that stops near `expected`."""
    frames = np.arange(max(expected - _REACH, earliest), min(expected + _REACH, len(levels_db)) + 1)

    def share_over(level_db: float, first: int, last: int) -> NDArray[np.floating]:
        """How much of the stretch from `first` to `last`, counted from each frame, is so loud."""
        over = np.clip((levels_db - level_db) / _RAMP_DB, 0, 1)
        total = np.cumsum(np.pad(over, (_REACH + 1, _REACH)))
        return (total[frames + _REACH + last] - total[frames + _REACH + first]) / (last - first)

    # A closed mouth before a last consonant is silent too, but for less than 15 frames.
    stops = share_over(_FAINT_DB, -6, 0) * (1 - share_over(_FAINT_DB, 0, 15)) ** 2
    likelihoods = np.exp(
        _SOUND_THEN_SILENCE * stops
        + _STILL_LOUD * share_over(_LOUD_DB, -6, 0)
        + _SOUND_EARLIER * share_over(_FAINT_DB, -20, -6)
        + _FAR_FROM_EXPECTED * np.log1p(((frames - expected) / _SPREAD) ** 2)
    )
    distances = np.abs(frames[:, None] - frames)
    best = np.argmax(np.maximum(1.5 * _TOLERANCE - distances, 0) @ likelihoods)
    near = likelihoods[distances[best] <= _TOLERANCE]
    return Edge(int(frames[best]), float(near.sum() / likelihoods.sum()))


def find_edges(power: Power, first: int, last: int) -> tuple[Edge, Edge]:
    """Return the start and the end, from the frames that gave the first and last phonemes."""
    end = int(np.clip(last - _END_LEAD, 2, len(power)))
    start = int(np.clip(first - _START_LEAD, 0, end - 2))
    offset, middle = max(start - _AROUND, 0), (start + end) // 2
    levels_db = _levels_db(power[offset : end + _AROUND], start - offset, end - offset)
    limit = offset + len(levels_db)
    rise = _fall(levels_db[::-1], limit - start, limit - middle + 1)
    fall = _fall(levels_db, end - offset, middle - offset + 1)
    return Edge(limit - rise.frame, rise.confidence), Edge(offset + fall.frame, fall.confidence)
