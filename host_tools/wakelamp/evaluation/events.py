"""Pairs what was said with what was heard, on one stream. It knows no model and no file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, TypeVar

from wakelamp.engine.binding import Detection
from wakelamp.language.word_graph import Value
from wakelamp.support.spans import indices_within

LATEST_S = 1.0  # after a phrase's end, at which a detection still answers it
PHRASE_S = 1.5  # about the longest that a usual command takes to say
_WORD_S = 0.4  # the same, for each word of a longer one


@dataclass(frozen=True)
class Command:
    """A phrase that was said, and that the lamp should act on."""

    start_s: float
    end_s: float
    phrase: str
    slots: Mapping[str, Value] = field(default_factory=dict, hash=False)
    text: str = ""  # the words of its label
    wait_s: float = 0  # for which the engine may wait for more words, beyond the usual pause
    is_group: bool = False  # it has the group's name, which every switch position answers

    @property
    def window_s(self) -> tuple[float, float]:
        """When a detection answers it. A point may have been put anywhere in the phrase."""
        closes_s = self.end_s + LATEST_S + self.wait_s
        if self.start_s == self.end_s:
            closes_s += max(PHRASE_S, _WORD_S * len(self.text.split()))
        return min(self.start_s, self.end_s - LATEST_S), closes_s


@dataclass(frozen=True)
class Event:
    """A detection, by any kind of model."""

    time_s: float
    phrase: str  # its title, as for a `Command`
    score: float = 0.0
    position: int = 0  # of the name switch
    text: str = ""  # the name and the wording that was heard
    slots: Mapping[str, Value] = field(default_factory=dict, hash=False)
    is_correction: bool = False  # the event before it was only the start of this sentence


class Kind(StrEnum):
    HIT = "hit"
    MISS = "miss"
    CONFUSION = "confusion"
    WRONG_SLOT = "wrong slot"
    FALSE_SWITCH = "false switch"


class SlotError(NamedTuple):
    """A value is None where the slot was not filled."""

    slot: str
    said: Value | None
    heard: Value | None

    def __str__(self) -> str:
        said, heard = ("(none)" if one is None else one for one in (self.said, self.heard))
        return f"{self.slot} {said} as {heard}"


@dataclass(frozen=True)
class Outcome:
    """A command, an event, or the two that belong together."""

    said: Command | None
    heard: Event | None

    @property
    def kind(self) -> Kind:
        if not (self.said and self.heard):
            return Kind.MISS if self.said else Kind.FALSE_SWITCH
        if self.said.phrase != self.heard.phrase:
            return Kind.CONFUSION
        return Kind.HIT if self.said.slots == self.heard.slots else Kind.WRONG_SLOT

    @property
    def slot_errors(self) -> list[SlotError]:
        """Each slot that differs, if the right phrase was heard."""
        if not (self.said and self.heard and self.kind is Kind.WRONG_SLOT):
            return []
        said, heard = self.said.slots, self.heard.slots
        pairs = (SlotError(name, said.get(name), heard.get(name)) for name in {**said, **heard})
        return [one for one in pairs if one.said != one.heard]

    @property
    def phrase(self) -> str:
        """What was said, or else what was heard."""
        return next(part.phrase for part in (self.said, self.heard) if part)

    @property
    def span_s(self) -> tuple[float, float]:
        """The command's start and end, or else the moment of the event twice."""
        if self.said:
            return self.said.start_s, self.said.end_s
        time_s = self.heard.time_s if self.heard else 0.0
        return time_s, time_s


Heard = TypeVar("Heard", Event, Detection)


def standing(events: Iterable[Heard]) -> list[Heard]:
    """Return the events in order of time, without any that a correction replaced."""
    kept: list[Heard] = []
    for event in sorted(events, key=lambda event: event.time_s):
        if event.is_correction and kept:
            kept.pop()
        kept.append(event)
    return kept


def match(commands: Sequence[Command], events: Iterable[Event]) -> list[Outcome]:
    """Give each command at most one event. Returns the commands' outcomes, then the events left.

    Hits are paired first, then wrong slots, then confusions, and the nearest in time among each.
    A second event for one command is a false switch, unless it corrects the first.
    """
    heard = standing(events)
    ranks = {Kind.HIT: 0, Kind.WRONG_SLOT: 1, Kind.CONFUSION: 2}
    times = [event.time_s for event in heard]
    windows = [said.window_s for said in commands]
    within = indices_within([start for start, _ in windows], [end for _, end in windows], times)
    candidates = sorted(
        (ranks[Outcome(said, heard[event]).kind], abs(times[event] - said.end_s), command, event)
        for command, said in enumerate(commands)
        for event in within[command]
    )
    unused = dict(enumerate(heard))
    answers: dict[int, Event] = {}
    for _, _, command, event in candidates:
        if command not in answers and event in unused:
            answers[command] = unused.pop(event)
    return [
        *(Outcome(said, answers.get(command)) for command, said in enumerate(commands)),
        *(Outcome(None, event) for event in unused.values()),
    ]
