"""From scores and detections to figures. The same rules judge every engine."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from benchmarks.data.conditions import Condition, Spans
from benchmarks.data.streams import Stream, Times
from benchmarks.engines.detectors import Scores
from wakelamp.support.peaks import peak_steps
from wakelamp.support.spans import first_within

PROMPT_S = 0.5
PEAK_REACH_S = 1


@dataclass(frozen=True)
class Peaks:
    """The scores that are the highest for a second either side."""

    times_s: Times
    scores: Scores

    @classmethod
    def of(cls, scores: Scores, step_s: float) -> Self:
        steps = peak_steps(scores, round(PEAK_REACH_S / step_s))
        return cls(np.round((steps + 1) * step_s, 2), scores[steps])

    def above(self, threshold: float) -> Times:
        return self.times_s[self.scores > threshold]


def detected(spans: Spans, times: Times) -> NDArray[np.bool_]:
    return np.isfinite(first_within(spans["start"], spans["end"], times))


def delays_s(spans: Spans, times: Times) -> Times:
    """Return how long after the end of its speech each clip was first detected, or NaN."""
    delays: Times = first_within(spans["start"], spans["end"], times) - spans["speech_end"]
    return delays


def percent(which: ArrayLike) -> float:
    return 100 * float(np.asarray(which).mean())


@dataclass(frozen=True)
class OperatingPoint:
    false_alarms: int
    misses_percent: dict[Condition, float]

    @classmethod
    def of(cls, hits: Mapping[Stream, Times], false_alarms: Iterable[Times]) -> Self:
        misses = {one.condition: percent(~detected(one.spans, hits[one])) for one in hits}
        return cls(sum(map(len, false_alarms)), misses)


@dataclass(frozen=True)
class Tradeoff:
    """One engine's peaks for one phrase, from which misses follow at any number of false alarms."""

    positives: Mapping[Stream, Peaks]
    negatives: list[Peaks]

    def threshold(self, false_alarms: int) -> float:
        """Return the lowest score that at most so many of the negatives' peaks exceed."""
        scores = np.sort(np.concatenate([peaks.scores for peaks in self.negatives]))[::-1]
        return float(scores[false_alarms]) if false_alarms < len(scores) else -np.inf

    def at(self, false_alarms: int) -> OperatingPoint:
        threshold = self.threshold(false_alarms)
        hits = {stream: peaks.above(threshold) for stream, peaks in self.positives.items()}
        return OperatingPoint.of(hits, (peaks.above(threshold) for peaks in self.negatives))


@dataclass(frozen=True)
class Delay:
    median_s: float
    p95_s: float
    prompt_percent: float  # of detections, those within PROMPT_S

    @classmethod
    def of(cls, delays: Times) -> Self | None:
        """Sum up the delays of the clips that were detected, if any was."""
        known = delays[np.isfinite(delays)]
        if not len(known):
            return None
        median_s, p95_s = np.percentile(known, [50, 95]).tolist()
        return cls(median_s, p95_s, percent(known <= PROMPT_S))
