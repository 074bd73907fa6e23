"""Lays words over a background, in a room, and says where they are."""

from collections.abc import Sequence

import numpy as np

from wakelamp import audio
from wakelamp.audio.endpoints import speech_frames
from wakelamp.engine import frontend
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, Samples
from wakelamp.recordings.labels import Label
from wakelamp_training.features import rooms
from wakelamp_training.features.rooms import Signal
from wakelamp_training.soundtracks.backgrounds import LENGTH
from wakelamp_training.waveforms import amplitude, loudest_energy, scaled, with_noise

# Closer than this, a name and a command that are no phrase apart would be one together.
_GAP = round(1.2 * SAMPLE_RATE)
_EDGE = round(0.6 * SAMPLE_RATE)  # so that the last label's run of ones fits
_MARGIN = 5 * HOP  # of the quiet around the words, which may hold a soft consonant


def lay_out(
    utterances: Sequence[tuple[str, Samples]], rng: np.random.Generator
) -> tuple[Signal, tuple[Label, ...]]:
    """Place as many as fit, the first ones first, in any order and at any time."""
    spare, fitting = LENGTH - 2 * _EDGE + _GAP, []
    for text, samples in utterances:
        start, end = (HOP * frame for frame in speech_frames(frontend.mel_power(samples)))
        if end - start + _GAP <= spare:
            spare -= end - start + _GAP
            fitting.append((text, np.pad(samples, _MARGIN)[start : end + 2 * _MARGIN]))
    speech, labels, at = np.zeros(LENGTH, np.float32), [], _EDGE
    waits = (rng.dirichlet(np.ones(len(fitting) + 1)) * spare).astype(int)
    for index, wait in zip(rng.permutation(len(fitting)), waits.tolist(), strict=False):
        text, words = fitting[index]
        start, end = at + wait, at + wait + len(words) - 2 * _MARGIN
        speech[start - _MARGIN : end + _MARGIN] = _levelled(words, rng.uniform(-6, 0))
        labels.append(Label(round(start / SAMPLE_RATE, 3), round(end / SAMPLE_RATE, 3), text))
        at = end + _GAP
    return speech, tuple(labels)


def _levelled(words: Samples, level_db: float) -> Signal:
    """Scale so that the loudest 10 ms have this level."""
    signal = words.astype(np.float32)
    return signal * np.float32(amplitude(level_db) / np.sqrt(loudest_energy(signal, HOP) or 1))


def mix(speech: Signal, noise: Signal, snr_db: float, rng: np.random.Generator) -> Samples:
    in_room, noise = rooms.reverberate(speech, rooms.simulated(rng)), np.resize(noise, LENGTH)
    heard = with_noise(in_room, noise, snr_db, HOP) if speech.any() else noise
    return audio.to_samples(scaled(heard, rng.uniform(0.1, 0.7)))
