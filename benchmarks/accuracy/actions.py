"""Judges a lamp by the actions that come out of each clip."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Self

import numpy as np

from benchmarks.accuracy.scoring import Delay, percent
from benchmarks.data.conditions import Condition
from benchmarks.data.utterances import PADDING_S, Clip, Utterances
from benchmarks.engines.detectors import Wakelamp, decoder, steps_of
from wakelamp.engine.binding import Detection
from wakelamp.engine.frontend import STEP_S
from wakelamp.evaluation.events import standing
from wakelamp.lamp.definition import Lamp

RETRY_S = 2  # from the end of a missed command to a second try


@dataclass(frozen=True)
class Play:
    clip: Clip
    condition: Condition
    heard: tuple[str, ...]  # actions, or the texts of free phrases
    delay_s: float  # from the end of the clip's speech to its last event; NaN with none
    heard_again: tuple[str, ...] = ()  # where a command gave nothing: with a second take after it

    @property
    def is_right(self) -> bool:
        return self.heard == self.clip.wanted

    @property
    def is_right_within_two(self) -> bool:
        return (self.heard or self.heard_again) == self.clip.wanted


def _second_take(clips: Sequence[Clip], at: int) -> int | None:
    """Return the next clip in which the same speaker gives the same command afresh."""
    first = clips[at]
    later = ((at + step) % len(clips) for step in range(1, len(clips) if first.speaker else 0))
    return next(
        (
            other
            for other in later
            if (clips[other].speaker, clips[other].wanted) == (first.speaker, first.wanted)
            and clips[other].takes[-1] != first.takes[-1]
        ),
        None,
    )


def play(lamp: Lamp, streams: Sequence[Utterances]) -> Iterator[Play]:
    """Yield what the lamp did at each clip, with its name switch at the first position.

    The search and the decision start afresh for each, so that no clip is a second try. A
    correction takes the place of the event before it, as it does in `wakelamp evaluate`.
    """
    network, engine = Wakelamp(lamp.model), decoder(lamp.model, lamp.phrases)
    labels = [phrase.action or phrase.text for phrase in lamp.phrases]

    def labelled(events: Sequence[Detection]) -> tuple[str, ...]:
        return tuple(labels[event.phrase] for event in events)

    for stream in streams:
        outputs = network.outputs(stream)
        steps = steps_of(stream)
        for at, (clip, (start, speech_end, end)) in enumerate(
            zip(stream.clips, steps, strict=True)
        ):
            events, again = standing(engine.decode(outputs[start:end]).detections), []
            if not events and (other := _second_take(stream.clips, at)) is not None:
                first = outputs[start : speech_end + round((RETRY_S - PADDING_S[0]) / STEP_S)]
                second = outputs[steps[other, 0] : steps[other, -1]]
                again = standing(engine.decode(np.concatenate([first, second])).detections)
            end_s = stream.spans["speech_end"][at] - start * STEP_S
            delay_s = events[-1].time_s - end_s if events else np.nan
            yield Play(clip, stream.condition, labelled(events), delay_s, labelled(again))


def _by_speaker(plays: Sequence[Play], holds: Callable[[Play], bool]) -> float:
    """Return a percentage in which each speaker has the same weight."""
    speakers = {one.clip.speaker for one in plays}
    return mean(
        percent([holds(one) for one in plays if one.clip.speaker == who]) for who in speakers
    )


@dataclass(frozen=True)
class Tally:
    plays: int
    right_percent: float  # exactly the events that were asked for
    two_tries_percent: float  # the same, with a second take after a command that gave nothing
    wrong_percent: float  # any other action: where nothing was asked for, any at all
    repeated_percent: float  # more than one event, and more than were asked for
    delay: Delay | None  # of those that were right

    @classmethod
    def of(cls, plays: Sequence[Play]) -> Self:
        return cls(
            len(plays),
            _by_speaker(plays, lambda one: one.is_right),
            _by_speaker(plays, lambda one: one.is_right_within_two),
            _by_speaker(plays, lambda one: not set(one.heard) <= set(one.clip.wanted)),
            percent([len(one.heard) > max(1, len(one.clip.wanted)) for one in plays]),
            Delay.of(np.array([one.delay_s for one in plays if one.is_right])),
        )
