"""The changes that need the waveform, made once for each clip: rooms, and clipping."""

from collections.abc import Sequence

import numpy as np

from wakelamp import audio
from wakelamp.audio.endpoints import speech_frames
from wakelamp.engine import frontend
from wakelamp.engine.frontend import HOP, Power, Samples
from wakelamp_training.features import rooms
from wakelamp_training.features.rooms import Signal
from wakelamp_training.sampling import pick

LEAD_FRAMES, TAIL_FRAMES = 12, 28  # kept around the sound; the tail has room for an echo
_CLIPPED_SHARE, _CLIPPED_DB = 0.12, (6, 20)
_PEAK = 0.25


def _scaled(sound: Signal) -> Signal:
    return sound * np.float32(_PEAK / max(np.abs(sound).max(), 1e-6))


def _distorted(
    sound: Signal, version: int, measured: Sequence[Signal], rng: np.random.Generator
) -> Signal:
    """Every other version is in a measured room if there are any, or is too close and too loud."""
    if version % 2 and rng.random() < _CLIPPED_SHARE:
        return np.clip(sound * 10 ** (rng.uniform(*_CLIPPED_DB) / 20), -_PEAK, _PEAK)
    response = pick(measured, rng) if version % 2 and measured else rooms.simulated(rng)
    return _scaled(rooms.reverberate(sound, response))


def whole(
    samples: Samples, rng: np.random.Generator, count: int, measured: Sequence[Signal] = ()
) -> Power:
    """Return `[version, frame, band]`: the sound as recorded, then in `count` other ways."""
    sound = _scaled(samples.astype(np.float32))
    versions = [sound, *(_distorted(sound, version, measured, rng) for version in range(count))]
    return np.stack([frontend.mel_power(audio.to_samples(one)) for one in versions])


def trimmed(
    samples: Samples, rng: np.random.Generator, count: int, measured: Sequence[Signal] = ()
) -> Power:
    """The same, with `LEAD_FRAMES` before the speech and `TAIL_FRAMES` after it."""
    padded = np.pad(samples, (LEAD_FRAMES * HOP, TAIL_FRAMES * HOP))
    versions = whole(padded, rng, count, measured)
    start, end = speech_frames(versions[0])
    return versions[:, max(start - LEAD_FRAMES, 0) : end + TAIL_FRAMES]
