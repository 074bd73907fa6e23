"""From detections to figures. The same rules judge every engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from benchmarks.data.streams import Spans

PROMPT_S = 0.35

Times = NDArray[np.float64]

# An engine's local maxima on one stream, in order, at most one in any second.
PEAK = np.dtype([("time_s", float), ("score", float)])
Peaks = NDArray[np.void]


def bar_for(false_alarms: int, negatives: Sequence[Peaks]) -> float:
    """Return the lowest score that at most `false_alarms` of the peaks exceed."""
    scores = np.sort(np.concatenate([peaks["score"] for peaks in negatives]))[::-1]
    return float(scores[false_alarms]) if false_alarms < len(scores) else -np.inf


def above(bar: float, peaks: Peaks) -> Times:
    times: Times = peaks["time_s"][peaks["score"] > bar]
    return times


def first_in_each(spans: Spans, times: Times) -> Times:
    """Return the time of each clip's first detection, or NaN where it has none."""
    following = np.append(times, np.inf)[np.searchsorted(times, spans["start"])]
    return np.where(following < spans["end"], following, np.nan)


def detected(spans: Spans, times: Times) -> NDArray[np.bool_]:
    return np.isfinite(first_in_each(spans, times))


def percent(which: NDArray[np.bool_]) -> float:
    return 100 * float(which.mean())


def delays_s(spans: Spans, times: Times) -> Times:
    """Return how long after the end of its speech each clip was detected, or NaN."""
    delays: Times = first_in_each(spans, times) - spans["said"]
    return delays


@dataclass(frozen=True)
class Delay:
    p95_s: float
    prompt_percent: float  # of detections, those within PROMPT_S

    @classmethod
    def of(cls, delays: Times) -> Self | None:
        """Sum up the delays of the clips that were detected, if any was."""
        known = delays[np.isfinite(delays)]
        return (
            cls(float(np.percentile(known, 95)), percent(known <= PROMPT_S)) if len(known) else None
        )
