"""The acoustic conditions, and how clips are rendered in each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.data import mixing
from wakelamp import audio
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp_training import waveforms
from wakelamp_training.waveforms import Signal

# One row for each clip, in seconds from the stream's start.
SPAN = np.dtype([("start", float), ("speech_end", float), ("end", float)])
Spans = NDArray[np.void]


class Condition(StrEnum):
    BACKGROUND = "background"  # scaled and joined, with no padding
    CLEAN = "clean"
    NOISE = "noise"
    FAR = "far"
    TALKER = "talker"
    AFTER_SPEECH = "after speech"
    LOUD = "-6 dBFS"
    QUIET = "-36 dBFS"
    HUM = "hum"
    ALARM = "alarm"
    CLIPPED = "clipped"
    HALF_SPEED = "half speed"
    FAST = "1.4 times the speed"
    TELEPHONE = "telephone"
    PROCESSED = "far and processed"
    LOUD_TALKER = "talker, 10 dB"
    OFFSET = "DC offset"
    DIGITAL_SILENCE = "digital silence"
    KITCHEN_12 = "kitchen, 12 dB"
    KITCHEN_6 = "kitchen, 6 dB"
    THEN_ON = "on"
    THEN_OFF = "off"

    @property
    def padding_s(self) -> int:
        """On each side of each clip."""
        return 0 if self is Condition.BACKGROUND else 1


# As the publisher of the coffee orders mixes them.
ORDERS_SNR_DB, _ORDERS_ENERGY_SAMPLES = {Condition.KITCHEN_12: 12, Condition.KITCHEN_6: 6}, 2048
_PEAK_DBFS = {Condition.LOUD: -6, Condition.QUIET: -36, Condition.CLIPPED: 12}
_INTERFERENCE = {Condition.HUM: mixing.hum, Condition.ALARM: mixing.alarm}
_SPEECH_BEFORE_S = 2
_TALKER_SNR_DB = {Condition.TALKER: 15, Condition.LOUD_TALKER: 10}
_IN_A_ROOM = Condition.FAR, Condition.PROCESSED
_SPEEDS = {Condition.HALF_SPEED: 0.5, Condition.FAST: 1.4}
_DC_OFFSET = 0.1


@dataclass(frozen=True)
class Renderer:
    condition: Condition
    random: np.random.Generator
    additions: tuple[Path, ...]  # the kitchen and then any rooms, or else speech to pick from

    @cached_property
    def _kitchen(self) -> Signal:
        return mixing.read(self.additions[0])

    @cached_property
    def _rooms(self) -> list[Signal]:
        return [mixing.read_room(path) for path in self.additions[1:]]

    def _other_speech(self) -> Signal:
        return mixing.read(self.additions[self.random.integers(len(self.additions))])

    def _utterance(self, clip: Signal) -> tuple[Signal, int]:
        """Return what is said, and how many of its samples follow the end of the speech."""
        last = clip
        match self.condition:
            case Condition.AFTER_SPEECH:
                length = _SPEECH_BEFORE_S * SAMPLE_RATE
                before = mixing.random_piece(self._other_speech(), length, self.random)
                clip = np.concatenate([waveforms.scaled(before), mixing.from_onset(clip)])
            case Condition.THEN_ON | Condition.THEN_OFF:
                last = self._other_speech()
                clip = mixing.spliced(clip, last)
            case Condition.HALF_SPEED | Condition.FAST:
                last = clip = mixing.at_speed(clip, _SPEEDS[self.condition])
            case Condition.TELEPHONE:
                last = clip = mixing.by_telephone(clip)
        return clip, len(last) - mixing.speech_span(last)[1]

    def _at_microphone(self, signal: Signal) -> Samples:
        condition, random = self.condition, self.random
        if condition in _IN_A_ROOM:
            signal = mixing.in_room(signal, self._rooms[random.integers(len(self._rooms))])
        if condition in (Condition.NOISE, *_IN_A_ROOM):
            signal = mixing.in_kitchen(signal, self._kitchen, random)
        if condition is Condition.PROCESSED:
            signal = mixing.processed(signal)
        if condition in ORDERS_SNR_DB:
            kitchen = mixing.random_piece(self._kitchen, len(signal), random)
            snr_db = ORDERS_SNR_DB[condition]
            signal = waveforms.with_noise(signal, kitchen, snr_db, _ORDERS_ENERGY_SAMPLES)
        if condition in _TALKER_SNR_DB:
            talker = mixing.random_piece(self._other_speech(), len(signal), random)
            signal = waveforms.with_noise(signal, talker, _TALKER_SNR_DB[condition])
        if condition in _INTERFERENCE:
            signal = waveforms.with_noise(signal, _INTERFERENCE[condition](len(signal), random), 0)
        if condition in _PEAK_DBFS:
            signal = waveforms.scaled(signal, waveforms.amplitude(_PEAK_DBFS[condition]))
        if condition is Condition.OFFSET:
            signal = np.add(signal, _DC_OFFSET, dtype=np.float32)
        if condition is not Condition.DIGITAL_SILENCE:
            signal = waveforms.with_microphone_noise(signal, random)
        return audio.to_samples(signal)

    def render(self, files: Sequence[Path]) -> tuple[Samples, Spans]:
        said = (self._utterance(mixing.read(path)) for path in files)
        return self.lay_out(said, self.condition.padding_s, self.condition.padding_s)

    def lay_out(
        self, utterances: Iterable[tuple[Signal, int]], before_s: int, after_s: int
    ) -> tuple[Samples, Spans]:
        """Pad and join signals. Each comes with the number of its samples after the speech."""
        padding = before_s * SAMPLE_RATE, after_s * SAMPLE_RATE
        pieces, tails = [], []
        for signal, tail in utterances:
            pieces.append(self._at_microphone(np.pad(signal, padding)))
            tails.append(tail + padding[1])
        ends = np.cumsum([len(piece) for piece in pieces])
        spans = np.zeros(len(pieces), SPAN)
        spans["end"], spans["speech_end"] = ends / SAMPLE_RATE, (ends - tails) / SAMPLE_RATE
        spans["start"][1:] = spans["end"][:-1]
        return np.concatenate(pieces), spans
