"""Runs a lamp's engine on a test set's clips, in bounded memory."""

from collections import defaultdict
from dataclasses import dataclass

from wakelamp import audio
from wakelamp.display.titles import title
from wakelamp.engine.binding import Engine
from wakelamp.evaluation.events import Event, Outcome, match
from wakelamp.evaluation.metrics import Metrics, measure
from wakelamp.evaluation.testset import TestSet
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.streaming import with_tail
from wakelamp.recordings.dataset import Clip

SHIFTS = range(-10, 11)  # added to every threshold, for the curves


@dataclass(frozen=True)
class Case(Outcome):
    clip: Clip
    position: int

    def record(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "clip": self.clip.id,
            "time_s": self.span_s[1],
            "said": self.said and self.said.phrase,
            "heard": self.heard and self.heard.phrase,
            "said_slots": self.said and self.said.slots,
            "heard_slots": self.heard and self.heard.slots,
        }


@dataclass(frozen=True)
class Run:
    name: str  # of the model
    lamp: Lamp
    cases: list[Case]
    curve: dict[int, Metrics]  # by shift

    @property
    def metrics(self) -> Metrics:
        return self.curve[0]


def _events(lamp: Lamp, clip: Clip, position: int) -> dict[int, list[Event]]:
    """Return the events at each shift. At 0, they are those of `wakelamp detect`."""
    engine, titles = Engine(lamp.image, position), [*map(title, lamp.phrases)]
    events: dict[int, list[Event]] = {shift: [] for shift in SHIFTS}
    for heard in map(engine.feed, with_tail(audio.blocks(clip.path), lamp.tail_s)):
        for shift in SHIFTS:
            events[shift] += [
                Event(
                    one.time_s,
                    titles[one.phrase],
                    one.score,
                    position,
                    one.text,
                    one.slots,
                    one.is_correction,
                )
                for one in engine.decide(heard.candidates, shift).detections
            ]
    return events


def decode(test_set: TestSet, lamp: Lamp, name: str = "") -> Run:
    cases: dict[int, list[Case]] = defaultdict(list)
    for clip in test_set.clips:
        for position in test_set.positions:
            commands = test_set.commands.get((clip.id, position), [])
            for shift, events in _events(lamp, clip, position).items():
                outcomes = match(commands, events)
                if position != test_set.positions[0]:  # so that a group's command counts once
                    outcomes = [one for one in outcomes if not (one.said and one.said.is_group)]
                cases[shift] += [Case(one.said, one.heard, clip, position) for one in outcomes]
    curve = {shift: measure(cases[shift], test_set.hours) for shift in SHIFTS}
    return Run(name, lamp, cases[0], curve)
