"""From outcomes to figures, and whether two models' figures differ by more than chance."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from wakelamp.evaluation.events import Kind, Outcome, SlotError
from wakelamp.evaluation.statistics import ALPHA, FalseSwitchRate, Proportion, sign_test


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True)
class Metrics:
    """A figure is None where there is nothing to count."""

    commands: int
    hits: int
    events: int
    confusions: Counter[tuple[str, str]]  # by what was said and what was heard
    wrong_slots: int  # commands that got the right phrase, but not every slot right
    slot_errors: Counter[SlotError]  # of those commands, each of which may have several
    false_switches: FalseSwitchRate  # at the worst position: a lamp is at one at a time
    delays_s: Sequence[float]  # of the hits, from the end of the label

    @property
    def recall(self) -> float | None:
        return ratio(self.hits, self.commands)

    @property
    def recall_interval(self) -> tuple[float, float] | None:
        return Proportion(self.hits, self.commands).interval if self.commands else None

    @property
    def precision(self) -> float | None:
        return ratio(self.hits, self.events)

    @property
    def f1(self) -> float | None:
        return ratio(2 * self.hits, self.commands + self.events)

    def delay_s(self, percentile: float) -> float | None:
        return round(float(np.percentile(self.delays_s, percentile)), 3) if self.delays_s else None

    def record(self) -> dict[str, object]:
        """Return the figures as JSON holds them."""
        return {
            "recall": self.recall,
            "recall_interval": self.recall_interval,
            "precision": self.precision,
            "f1": self.f1,
            "commands": self.commands,
            "hits": self.hits,
            "confusions": [
                {"said": said, "heard": heard, "count": count}
                for (said, heard), count in self.confusions.most_common()
            ],
            "wrong_slots": self.wrong_slots,
            "slot_errors": [
                {**error._asdict(), "count": count}
                for error, count in self.slot_errors.most_common()
            ],
            "hours": self.false_switches.hours,
            "false_switches": self.false_switches.count,
            "false_switches_per_day": self.false_switches.per_day,
            "false_switches_per_day_upper_bound": self.false_switches.upper_bound_per_day,
            "delay_median_s": self.delay_s(50),
            "delay_p95_s": self.delay_s(95),
        }


def measure(outcomes: Iterable[Outcome], hours: float) -> Metrics:
    """Sum up the outcomes of any number of streams, which last `hours` together."""
    every = [*outcomes]
    answered = [(one.said, one.heard, one.kind) for one in every if one.said and one.heard]
    delays_s = [heard.time_s - said.end_s for said, heard, kind in answered if kind is Kind.HIT]
    false_switches = Counter(one.heard.position for one in every if one.heard and not one.said)
    return Metrics(
        commands=len(every) - false_switches.total(),
        hits=len(delays_s),
        events=len(answered) + false_switches.total(),
        confusions=Counter(
            (said.phrase, heard.phrase) for said, heard, kind in answered if kind is Kind.CONFUSION
        ),
        wrong_slots=sum(one.kind is Kind.WRONG_SLOT for one in every),
        slot_errors=Counter(error for one in every for error in one.slot_errors),
        false_switches=FalseSwitchRate(max(false_switches.values(), default=0), hours),
        delays_s=delays_s,
    )


@dataclass(frozen=True)
class Difference:
    """How often each of two models had an outcome that the other had not."""

    first: int
    second: int

    @property
    def p_value(self) -> float:
        return sign_test(self.first, self.second)

    @property
    def within_noise(self) -> bool:
        return self.p_value > ALPHA

    def record(self) -> dict[str, object]:
        return {**asdict(self), "p_value": self.p_value, "within_noise": self.within_noise}


def hit_difference(first: Iterable[Outcome], second: Iterable[Outcome]) -> Difference:
    """Count the commands that only one model heard: McNemar's test, on the same commands in order.

    Those that both hear, or neither, say nothing about which is better.
    """
    hits = ([one.kind is Kind.HIT for one in model if one.said] for model in (first, second))
    pairs = Counter(zip(*hits, strict=True))
    return Difference(pairs[True, False], pairs[False, True])
