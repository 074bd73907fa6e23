"""Reads the gaps between a model's errors on each split, and names what to work on next."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from wakelamp.errors import InputError
from wakelamp.evaluation import decoding
from wakelamp.evaluation.statistics import Proportion, margin_of_error
from wakelamp.evaluation.testset import LABEL_THE_REST, prepare
from wakelamp.lamp.definition import Lamp
from wakelamp.recordings.dataset import SPLITS, Dataset
from wakelamp.support import tables

HUMAN = "human"
LEVELS = (HUMAN, *SPLITS)
# What lies between each level and the next, and its usual remedy.
REMEDIES = {
    "avoidable bias": "Train longer or a larger model, and check the training labels.",
    "variance": "Record more speakers, synthesise and augment more, or stop training sooner.",
    "data mismatch": "Listen for what sets dev apart from train, and record or synthesise that.",
    "overfitting to dev": "Get a larger dev set, and choose between fewer models on it.",
}
_NEAR_LARGEST = 0.5  # a gap of this share of the largest is named with it

_log = logging.getLogger(__name__)

Error = Proportion | float  # a bare number has no known noise


@dataclass(frozen=True)
class Gap:
    lower: str
    upper: str
    size: float
    noise: float | None  # the widest gap that chance explains, where the counts are known

    @property
    def causes(self) -> list[str]:
        """More than one where the level between them is missing."""
        return [*REMEDIES][LEVELS.index(self.lower) : LEVELS.index(self.upper)]

    @property
    def name(self) -> str:
        return " or ".join(self.causes)

    @property
    def within_noise(self) -> bool | None:
        return None if self.noise is None else abs(self.size) <= self.noise


@dataclass(frozen=True)
class Diagnosis:
    errors: dict[str, Error]  # in the order of `LEVELS`
    gaps: list[Gap]
    # The largest gap, and then any that comes near it: those beyond the noise, and those within it.
    findings: list[Gap]
    doubts: list[Gap]

    @property
    def remedies(self) -> list[str]:
        return [REMEDIES[cause] for gap in self.findings for cause in gap.causes]


def value(error: Error) -> float:
    return error.value if isinstance(error, Proportion) else error


def parse_error(level: str, text: str, commands: int | None = None) -> Error:
    """Read a percentage, as in `1.5` or `1,5%`, or misses out of commands, as in `3/200`."""
    part, slash, whole = text.strip().removesuffix("%").partition("/")
    count, total = tables.number(part), tables.number(whole) if slash else 100.0
    if count is None or not total or not 0 <= count <= total or not total.is_integer():
        raise InputError(
            f"--{level} {text}: is no error rate. Give a percentage such as 1.5, or misses out of "
            "commands such as 3/200."
        )
    if slash:
        return Proportion(count, int(total))
    return Proportion(count / 100 * commands, commands) if commands else count / 100


def measure(data: Dataset, lamp: Lamp, switch: int | None) -> dict[str, Error]:
    """Return the share of commands that are no hits, in each split that has any."""
    errors: dict[str, Error] = {}
    for split in SPLITS:
        if any(clip.split == split and clip.labels for clip in data.clips):
            test_set = prepare(data, lamp, split, switch)
            if test_set.label_failures:
                raise InputError(
                    f"{test_set.title}: {test_set.label_failures} clips could not be labelled, "
                    f"and may be the hardest. {LABEL_THE_REST}"
                )
            if left := test_set.unlabelled:
                _log.warning(
                    "%s: clips left out, as they have no labels: %d.", test_set.title, left
                )
            metrics = decoding.decode(test_set, lamp).metrics
            if metrics.commands:
                errors[split] = Proportion(metrics.commands - metrics.hits, metrics.commands)
    if not errors:
        raise InputError(
            f"{data.folder}: no split holds a label of the lamp's phrases. Run `wakelamp label` "
            "and `wakelamp data split` on it, and check --model, --phrase and --switch."
        )
    return errors


def diagnose(errors: Mapping[str, Error]) -> Diagnosis:
    """Take the errors at two or more of `LEVELS`. A bare number for human error is exact."""
    ordered = {level: errors[level] for level in LEVELS if level in errors}
    gaps = []
    for (lower, first), (upper, second) in pairwise(ordered.items()):
        counted = isinstance(second, Proportion) and (
            isinstance(first, Proportion) or lower == HUMAN
        )
        noise = margin_of_error(first, second) if counted else None
        gaps.append(Gap(lower, upper, round(value(second) - value(first), 9), noise))
    rising = sorted((gap for gap in gaps if gap.size > 0), key=lambda gap: -gap.size)
    largest = [gap for gap in rising if gap.size >= _NEAR_LARGEST * rising[0].size]
    findings = [gap for gap in largest if not gap.within_noise]
    return Diagnosis(ordered, gaps, findings, [gap for gap in largest if gap.within_noise])
