"""`wakelamp diagnose`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import emit_all, options
from wakelamp.errors import InputError
from wakelamp.evaluation.analysis import diagnosis
from wakelamp.evaluation.analysis.diagnosis import HUMAN, Diagnosis, Gap
from wakelamp.evaluation.statistics import Proportion
from wakelamp.lamp.definition import resolve
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import SPLITS

ErrorOption = Annotated[
    str | None,
    typer.Option(metavar="ERROR", help="A percentage, or misses out of commands, such as 3/200."),
]


def _gap_text(gap: Gap) -> str:
    text = f"{gap.name.capitalize()} ({gap.lower} to {gap.upper}): {100 * gap.size:+.1f} points"
    if gap.noise is None:
        return text
    noise = "within the noise" if gap.within_noise else "more than the noise"
    return f"{text}, {noise} of {100 * gap.noise:.1f}"


def _conclusion(found: Diagnosis) -> Iterator[str]:
    if not (found.findings or found.doubts):
        yield "No error is above the one before it, so there is nothing to diagnose."
    if found.findings:
        yield f"Diagnosis: {', with '.join(gap.name for gap in found.findings)}."
    yield from found.remedies
    for gap in found.doubts:
        yield f"It may be {gap.name}, but that gap is within the noise. Label more commands."
    if any(gap.noise is None for gap in found.findings):
        yield "To tell a gap from noise, give --commands, or counts such as 3/200."


def _lines(found: Diagnosis) -> Iterator[str]:
    for level, error in found.errors.items():
        counted = f" of {error.total} commands" if isinstance(error, Proportion) else ""
        yield f"{level:<10}{diagnosis.value(error):7.1%}{counted}"
    yield from ("", *map(_gap_text, found.gaps), "", *_conclusion(found))


def _records(found: Diagnosis) -> Iterator[dict[str, object]]:
    for level, error in found.errors.items():
        total = error.total if isinstance(error, Proportion) else None
        yield {"event": "level", "level": level, "error": diagnosis.value(error), "commands": total}
    for gap in found.gaps:
        yield {"event": "gap", "cause": gap.name, **asdict(gap), "within_noise": gap.within_noise}
    yield {
        "event": "diagnosis",
        "causes": [gap.name for gap in found.findings],
        "remedies": found.remedies,
        "within_noise": [gap.name for gap in found.doubts],
    }


def diagnose(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A split data set to measure on.")
    ] = None,
    *,
    human: Annotated[
        str, typer.Option(metavar="ERROR", help="The percentage that a careful listener misses.")
    ] = "0",
    train: ErrorOption = None,
    train_dev: ErrorOption = None,
    dev: ErrorOption = None,
    test: ErrorOption = None,
    commands: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="How many commands each split's percentage is of."),
    ] = None,
    model: options.Model = None,
    phrases: options.Phrase = None,
    switch: options.LabelledSwitch = None,
    as_json: options.Json = False,
) -> None:
    """Name the largest of avoidable bias, variance, data mismatch and overfitting to dev.

    Give the errors, or a split data set and the model that was trained on it. An error that you
    give replaces the measured one.
    """
    given = zip(SPLITS, (train, train_dev, dev, test), strict=True)
    errors = {HUMAN: diagnosis.parse_error(HUMAN, human)} | {
        level: diagnosis.parse_error(level, text, commands)
        for level, text in given
        if text is not None
    }
    if folder:
        lamp = resolve(model, phrases)
        errors = diagnosis.measure(dataset.load(folder), lamp, switch) | errors
    if len(errors) < 2:
        raise InputError(
            "There is nothing to diagnose. Give a split data set, or errors in percent: "
            "--train 1 --train-dev 9 --dev 10."
        )
    found = diagnosis.diagnose(errors)
    emit_all(_records(found), _lines(found), as_json=as_json)
