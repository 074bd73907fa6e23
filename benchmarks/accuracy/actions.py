"""Judges a lamp by the actions that come out of each clip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmarks.accuracy.scoring import Delay, percent
from benchmarks.data.conditions import Condition
from benchmarks.data.utterances import Clip, Utterances
from benchmarks.engines.detectors import Wakelamp, decoder
from wakelamp.lamp.definition import Lamp
from wakelamp.support.spans import indices_within


@dataclass(frozen=True)
class Play:
    clip: Clip
    condition: Condition
    heard: tuple[str, ...]  # actions, or the texts of free phrases
    delay_s: float  # from the end of the clip's speech to its last event; NaN with none

    @property
    def is_right(self) -> bool:
        return self.heard == self.clip.wanted


def play(lamp: Lamp, streams: Sequence[Utterances]) -> Iterator[Play]:
    """Yield what the lamp did at each clip, with its name switch at the first position."""
    network, engine = Wakelamp(lamp.model), decoder(lamp.model, lamp.phrases)
    labels = [phrase.action or phrase.text for phrase in lamp.phrases]
    for stream in streams:
        events, spans = engine.decode(network.outputs(stream)).detections, stream.spans
        owned = indices_within(spans["start"], spans["end"], [event.time_s for event in events])
        for clip, end_s, own in zip(stream.clips, spans["speech_end"], owned, strict=True):
            heard = tuple(labels[events[at].phrase] for at in own)
            delay_s = events[own[-1]].time_s - end_s if own else np.nan
            yield Play(clip, stream.condition, heard, delay_s)


@dataclass(frozen=True)
class Tally:
    plays: int
    right_percent: float  # exactly the events that were asked for
    wrong_percent: float  # any other action: where nothing was asked for, any at all
    repeated_percent: float  # more than one event, and more than were asked for
    delay: Delay | None  # of those that were right

    @classmethod
    def of(cls, plays: Sequence[Play]) -> Self:
        return cls(
            len(plays),
            percent([one.is_right for one in plays]),
            percent([not set(one.heard) <= set(one.clip.wanted) for one in plays]),
            percent([len(one.heard) > max(1, len(one.clip.wanted)) for one in plays]),
            Delay.of(np.array([one.delay_s for one in plays if one.is_right])),
        )
