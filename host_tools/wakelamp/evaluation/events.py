"""Pairs what was said with what was heard, on one stream. It knows no model and no file."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

LATEST_S = 1.0  # after a phrase's end, at which a detection still answers it
PHRASE_S = 1.5  # about the longest that a command takes to say


@dataclass(frozen=True)
class Command:
    """A phrase that was said, and that the lamp should act on."""

    start_s: float
    end_s: float
    phrase: str

    @property
    def window_s(self) -> tuple[float, float]:
        """When a detection answers it. A point may have been put anywhere in the phrase."""
        if self.start_s == self.end_s:
            return self.start_s - LATEST_S, self.end_s + PHRASE_S + LATEST_S
        return min(self.start_s, self.end_s - LATEST_S), self.end_s + LATEST_S


@dataclass(frozen=True)
class Event:
    """A detection, by any kind of model."""

    time_s: float
    phrase: str  # as for a `Command`, its first wording stands for all
    score: float = 0.0
    position: int = 0  # of the name switch
    text: str = ""  # the name and the wording that was heard


class Kind(StrEnum):
    HIT = "hit"
    MISS = "miss"
    CONFUSION = "confusion"
    FALSE_SWITCH = "false switch"


@dataclass(frozen=True)
class Outcome:
    """A command, an event, or the two that belong together."""

    said: Command | None
    heard: Event | None

    @property
    def kind(self) -> Kind:
        if self.said and self.heard:
            return Kind.HIT if self.said.phrase == self.heard.phrase else Kind.CONFUSION
        return Kind.MISS if self.said else Kind.FALSE_SWITCH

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


def match(commands: Sequence[Command], events: Iterable[Event]) -> list[Outcome]:
    """Give each command at most one event. Returns the commands' outcomes, then the events left.

    Right phrases are paired first, and the nearest in time among them. A second event for one
    command is a false switch.
    """
    heard = sorted(events, key=lambda event: event.time_s)
    times = [event.time_s for event in heard]
    candidates = sorted(
        (heard[event].phrase != said.phrase, abs(times[event] - said.end_s), command, event)
        for command, said in enumerate(commands)
        for event in range(
            bisect_left(times, said.window_s[0]), bisect_right(times, said.window_s[1])
        )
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
