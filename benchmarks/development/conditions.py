"""Short utterances of held-out speakers, mixed as waveforms in the conditions of a home."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from benchmarks.data import mixing
from wakelamp import audio
from wakelamp.audio.endpoints import speech_samples
from wakelamp.engine import frontend
from wakelamp.engine.frontend import SAMPLE_RATE
from wakelamp_training.augment.streams import Stream
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.rooms import Signal, reverberate
from wakelamp_training.sampling import pick
from wakelamp_training.waveforms import MICROPHONE_NOISE_DBFS, amplitude, scaled, with_noise

CONDITIONS = "clean", "noise", "far", "talker", "quiet"
HARD_CONDITIONS = "fast", "telephone", "far and processed", "loud talker"
_LONGEST_FRAMES, _MOST_PER_CORPUS = 500, 250
_PAD = SAMPLE_RATE // 2
_QUIET_PEAK, _HISS = amplitude(-36), amplitude(MICROPHONE_NOISE_DBFS)
_NOISE_DB, _TALKER_DB, _LOUD_TALKER_DB = 10, 15, 10  # under the speech
_SPEED = 1.4


@dataclass(frozen=True)
class DevelopmentSet:
    utterances: list[Spoken]
    streams: dict[str, Stream]  # for each condition, the utterances in turn


def _chosen(held_out: Sequence[Spoken]) -> list[tuple[Spoken, Signal]]:
    """An even sample of each corpus's short utterances, but for those that a model transcribed."""
    short = [
        (one, one.source)
        for one in held_out
        if one.labels and one.source and not one.source.model_labelled
        if len(one.clip) < _LONGEST_FRAMES
    ]
    chosen = []
    for _, group in groupby(short, lambda pair: pair[1].credit):
        own = list(group)
        for spoken, source in own[:: len(own) // _MOST_PER_CORPUS + 1]:
            sound = audio.read(source.path).astype(np.float32)
            start, end = speech_samples(sound, 40)
            chosen.append((spoken, np.pad(sound[start:end], _PAD)))
    return chosen


def _mixed(speech: Signal, other: Signal, snr_db: float, rng: np.random.Generator) -> Signal:
    piece = other.take(rng.integers(len(other)) + np.arange(len(speech)), mode="wrap")
    return with_noise(speech, piece, snr_db)


def render(
    held_out: Sequence[Spoken], noises: Sequence[Signal], rooms: Sequence[Signal]
) -> DevelopmentSet:
    """Training must have heard none of these speakers, noises and rooms."""
    rng, hard_rng = np.random.default_rng(0), np.random.default_rng(1)
    chosen = _chosen(held_out)
    streams = {condition: Stream() for condition in CONDITIONS + HARD_CONDITIONS}
    talkers = np.concatenate([scaled(sound[_PAD:-_PAD]) for _, sound in chosen])
    for spoken, sound in chosen:
        clean, far = scaled(sound), scaled(reverberate(sound, pick(rooms, rng)))
        mixes = (
            clean,
            _mixed(clean, pick(noises, rng), _NOISE_DB, rng),
            far := _mixed(far, pick(noises, rng), _NOISE_DB, rng),
            _mixed(clean, talkers, _TALKER_DB, rng),
            scaled(sound, _QUIET_PEAK),
            np.pad(mixing.at_speed(clean, _SPEED), (0, len(sound)))[: len(sound)],
            mixing.by_telephone(clean),
            mixing.processed(far),
            _mixed(clean, talkers, _LOUD_TALKER_DB, hard_rng),
        )
        hiss = rng.normal(0, _HISS, len(sound))
        for stream, mix in zip(streams.values(), mixes, strict=True):
            stream.add(frontend.mel_power(audio.to_samples(mix + hiss)), spoken.labels)
    return DevelopmentSet([spoken for spoken, _ in chosen], streams)
