"""A result in words, the same for the terminal and the report."""

from collections.abc import Iterator
from typing import NamedTuple

from wakelamp.evaluation.results import Result, differences
from wakelamp.evaluation.slices import Slice
from wakelamp.evaluation.testset import TestSet, switch_names
from wakelamp.lamp.definition import Lamp
from wakelamp.recordings.sentences import has_slots
from wakelamp.support.text import listing

RESULTS = {True: "passed", False: "failed", None: "not judged"}
_MOST_LISTED = 8  # the JSON has them all


class Figure(NamedTuple):
    name: str
    value: str
    detail: str = ""


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def _rate(per_day: float) -> str:
    return f"{per_day:,.0f}" if per_day >= 100 else f"{per_day:.3g}"


def _length(hours: float) -> str:
    if hours >= 1:
        return f"{hours:.1f} hours"
    return f"{60 * hours:.1f} minutes" if hours >= 1 / 60 else f"{3600 * hours:.0f} s"


def scope(test_set: TestSet, lamp: Lamp) -> str:
    clips = f"{len(test_set.clips)} clip{'s' * (len(test_set.clips) != 1)}"
    names = switch_names(lamp, test_set.positions)
    return f"{clips}, {_length(test_set.hours)}, listening for {names}"


def figures(result: Result) -> Iterator[Figure]:
    metrics = result.run.metrics
    rate = metrics.false_switches
    interval = " to ".join(map(percent, metrics.recall_interval or ()))
    heard = f"{metrics.hits} of {metrics.commands} commands"
    detail = heard + (interval and f" (95% interval: {interval})")
    if bounds := result.recall_bounds:
        detail = (
            f"{heard}, and {result.test_set.unlabelled} clips not labelled: "
            f"{percent(bounds[0])} if each is a missed command, {percent(bounds[1])} if none is"
        )
    yield Figure("Recall", percent(result.recall), detail)
    yield Figure(
        "False switches a day",
        _rate(rate.per_day),
        f"{rate.count} in {_length(rate.hours)} (95% bound: {_rate(rate.upper_bound_per_day)})",
    )
    yield Figure("Precision", percent(metrics.precision), f"of {metrics.events} detections")
    f1 = None if result.test_set.label_failures else metrics.f1
    yield Figure("F1", percent(f1), "the harmonic mean of recall and precision")
    confusions = [
        f'"{said}" as "{as_}": {n}' for (said, as_), n in metrics.confusions.most_common()
    ]
    yield Figure("Confusions", str(metrics.confusions.total()), listing(confusions, _MOST_LISTED))
    if any(map(has_slots, result.run.lamp.phrases)):
        errors = [f"{error}: {count}" for error, count in metrics.slot_errors.most_common()]
        yield Figure("Wrong slots", str(metrics.wrong_slots), listing(errors, _MOST_LISTED))
    if metrics.hits:
        slowest = f"95% within {metrics.delay_s(95):.2f} s of the label's end"
        yield Figure("Median delay", f"{metrics.delay_s(50):.2f} s", slowest)
    if weighted := result.weighted:
        yield Figure("Weighted recall", percent(weighted.recall))
        yield Figure("Weighted error", percent(weighted.error), "false switches included")
    yield Figure("Merit", percent(result.merit), "ranks models: recall, or 0 if a gate fails")


def conclusion(result: Result) -> str:
    if result.passed is None:
        return "Nothing fails, but there is too little audio to judge."
    failed = "; ".join(gate.name.lower() for gate in result.gates if gate.passed is False)
    return f"It fails a gate: {failed}." if failed else "It passes every gate."


def worse_slice(one: Slice) -> str:
    heard = f"{one.hits} of {one.commands}"
    return f"Worse than the rest: {one.group} {one.name}, {percent(one.recall.value)} ({heard})."


def comparison(result: Result, baseline: Result) -> Iterator[str]:
    ours, theirs = result.run, baseline.run
    yield (
        f"{ours.name} against {theirs.name}: recall {percent(result.recall)} against "
        f"{percent(baseline.recall)}, merit {percent(result.merit)} against "
        f"{percent(baseline.merit)}."
    )
    titles = {"hits": "Commands that only one hears", "false_switches": "False switches"}
    for key, difference in differences(ours, theirs).items():
        noise = "within the noise" if difference.within_noise else "more than noise"
        counts = f"{difference.first} against {difference.second}"
        yield f"{titles[key]}: {counts}. That is {noise} (p = {difference.p_value:.2g})."
