"""Sets the threshold, by playing the development set through the engine's own decision."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.binding import SCORE_ONE, Engine, Outputs
from wakelamp.engine.decoding import Offsets
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp_training.trials import lamps
from wakelamp_training.trials.candidates import nameless_lamp
from wakelamp_training.trials.cases import Case, Cases, Trial
from wakelamp_training.trials.costs import FREE, MOST_A_DAY, SAID, TABLE, Kind, background_of
from wakelamp_training.trials.runner import Decoders, Played

SHIFTS = np.arange(-40, 61) / 10  # the thresholds that are tried
_ALL = ""

Counts = NDArray[np.float64]  # one for each of SHIFTS


def _detections(engine: Engine, outputs: Outputs) -> list[list[int]]:
    """Return the phrases that the lamp detects, at each threshold."""
    candidates = engine.decode(outputs).candidates
    return engine.sweep(candidates, np.rint(SHIFTS * SCORE_ONE))


@dataclass
class Outcomes:
    """For each kind, and for some groups of its speakers: how often the lamp acted, and of how many
    trials or hours. A wrong action counts as `OTHER_COMMAND`, and leaves its command missed."""

    acted: dict[tuple[Kind, str], Counts] = field(
        default_factory=lambda: defaultdict(partial(np.zeros, len(SHIFTS)))
    )
    tried: dict[tuple[Kind, str], float] = field(default_factory=lambda: defaultdict(float))

    def add(self, kind: Kind, acted: Sequence[float], tried: float = 1, group: str = _ALL) -> None:
        self.acted[kind, group] += acted
        self.tried[kind, group] += tried

    def add_trial(self, case: Case, trial: Trial, detected: Sequence[Sequence[int]]) -> None:
        if trial.kind not in SAID:
            self.add(trial.kind, [bool(phrases) for phrases in detected])
            return
        first = [phrases[:1] if case.heard.is_chained else phrases for phrases in detected]
        first = [phrases[-1:] if case.is_corrected else phrases for phrases in first]
        for group in _ALL, case.heard.source, *["fast"] * case.is_fast:
            self.add(trial.kind, [own == [trial.right] for own in first], group=group)
        if trial.kind is Kind.COMMAND:
            self.add(Kind.OTHER_COMMAND, [bool({*own} - {trial.right}) for own in first])

    def rate(self, kind: Kind, group: str = _ALL) -> Counts:
        return self.acted[kind, group] / (self.tried[kind, group] or 1)

    def daily_cost(self, kinds: Iterable[Kind]) -> Counts:
        errors = (
            (1 - self.rate(one) if one in SAID else self.rate(one), TABLE[one]) for one in kinds
        )
        total: Counts = np.sum([rate * row.a_day * row.cost for rate, row in errors], axis=0)
        return total

    def best_shift(self, background: Kind) -> int:
        """The index of the cheapest threshold that keeps to the hard limit, with 95% confidence."""
        hours = self.tried[background, _ALL]
        counts = self.acted[background, _ALL]
        # With too few hours for any bound to be low enough, the lowest count must do.
        most, *higher = sorted({*map(int, counts)})
        for count in higher:
            if FalseSwitchRate(count, hours).upper_bound_per_day > MOST_A_DAY[background]:
                break
            most = count
        cost = self.daily_cost(kind for kind in Kind if background_of(kind) is background)
        return int(np.where(counts <= most, cost, np.inf).argmin())

    def offsets(self) -> Offsets:
        command, phrase, nameless = (float(SHIFTS[self.best_shift(kind)]) for kind in MOST_A_DAY)
        return Offsets(command=command, phrase=phrase, nameless=nameless)

    def figures(self) -> dict[str, float]:
        """How often the lamp acts on each kind at those offsets, for the run's record."""
        shifts = {kind: self.best_shift(kind) for kind in MOST_A_DAY}
        found = {}
        for kind, group in sorted(self.tried):
            unit, scale = ("a_day", 24) if kind in MOST_A_DAY else ("percent", 100)
            name = "_".join(["verifier", kind.name, *group.split(",")[0].split(), unit]).lower()
            found[name] = round(
                scale * float(self.rate(kind, group)[shifts[background_of(kind)]]), 2
            )
        return found


def total(parts: Iterable[Outcomes]) -> Outcomes:
    whole = Outcomes()
    for part in parts:
        for (kind, group), tried in part.tried.items():
            whole.add(kind, part.acted[kind, group].tolist(), tried, group)
    return whole


def measure(
    played: Played, cases: Cases, decoders: Decoders, names: int, rng: np.random.Generator
) -> Outcomes:
    """A stream with no commands in it is heard by so many lamps, and by many free phrases."""
    outcomes = Outcomes()
    for case, span in played.cases:
        for trial in case.trials:
            detected = _detections(decoders(trial.lamp), played.outputs[span])
            outcomes.add_trial(case, trial, detected)
    if played.background_start:
        return outcomes
    accepted = (lamps.chosen_name(rng, "good", "fair", "weak") for _ in range(names))
    listeners = [
        (Kind.BACKGROUND, lamps.default(one, is_dimmer=at % 4 == 0))
        for at, one in enumerate(filter(played.lacks, accepted))
    ]
    for _ in range(names // 10 + 1):
        listeners.append((Kind.NAMELESS_BACKGROUND, nameless_lamp(played, cases, rng)))
        good = dict.fromkeys(lamps.chosen_name(rng, "good") for _ in range(lamps.TEXTS_AT_ONCE))
        unlike = filter(played.lacks_the_like_of, good)  # like phrases have their own cost
        listeners.append((Kind.PHRASE_BACKGROUND, lamps.free(*unlike)))
    for kind, lamp in listeners:
        counts = [*map(len, _detections(decoders(lamp), played.background))]
        outcomes.add(kind, counts, played.background_hours * (len(lamp) if kind in FREE else 1))
    return outcomes
