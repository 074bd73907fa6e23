"""Whole commands: takes that are cut and joined, with room after them for a second event."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from benchmarks.data import mixing
from benchmarks.data.conditions import Condition, Renderer, Spans
from benchmarks.data.streams import Data, Stream
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp_training.waveforms import Signal

LEAD_S, TAIL_S = 0.1, 0.16  # of a take, kept around its speech
PADDING_S = 1, 3  # before each clip, and after it


@dataclass(frozen=True)
class Clip:
    kind: str  # its row in the results
    takes: tuple[Path, ...]
    wanted: tuple[str, ...] = ()  # the actions that it asks for, in order
    silence_s: tuple[float, float] = (0, 0.25)  # between takes: the least and the most
    speaker: str = ""  # of its command, where the set has few


@lru_cache(maxsize=2048)  # each condition joins the same takes
def _cut(path: Path) -> tuple[Signal, int]:
    """Return a take, and how many of its samples follow the end of the speech."""
    signal = mixing.read(path)
    start, end = mixing.speech_span(signal)
    first = max(0, start - round(LEAD_S * SAMPLE_RATE))
    cut = signal[first : end + round(TAIL_S * SAMPLE_RATE)].copy()
    return cut, first + len(cut) - end


@dataclass(frozen=True)
class Utterances(Stream):
    """The silences are the same in every condition, so results can be compared clip by clip."""

    clips: tuple[Clip, ...]

    @classmethod
    def of(cls, data: Data, condition: Condition, clips: Sequence[Clip]) -> Self:
        return cls(data, condition, tuple(take for one in clips for take in one.takes), (*clips,))

    def _recipe(self) -> object:
        joins = [(len(clip.takes), clip.silence_s) for clip in self.clips]
        return super()._recipe(), sys.modules[__name__], joins

    def _joined(self) -> Iterator[tuple[Signal, int]]:
        random = np.random.default_rng(0)
        for clip in self.clips:
            *earlier, (last, tail) = map(_cut, clip.takes)
            silence = round(random.uniform(*clip.silence_s) * SAMPLE_RATE)
            yield np.concatenate([*(np.pad(cut, (0, silence)) for cut, _ in earlier), last]), tail

    def _rendered_by(self, renderer: Renderer) -> tuple[Samples, Spans]:
        return renderer.lay_out(self._joined(), *PADDING_S)
