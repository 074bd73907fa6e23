"""`wakelamp evaluate`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import (
    FAILED,
    JsonOption,
    LabelledSwitchOption,
    ModelOption,
    PhraseOption,
    complain,
    emit_all,
)
from wakelamp.evaluation import slices, trial
from wakelamp.evaluation.analysis import examples, sheet
from wakelamp.evaluation.events import Kind
from wakelamp.evaluation.exam import Exam, Part, prepare
from wakelamp.evaluation.reporting import report, wording
from wakelamp.evaluation.verdict import Verdict, differences, judge
from wakelamp.lamp import model as models
from wakelamp.lamp import settings as lamp_toml
from wakelamp.lamp.definition import configure, with_model
from wakelamp.recordings import dataset

_SHIPPED = "shipped"


def _lines(exam: Exam, verdict: Verdict, rivals: Sequence[Verdict]) -> Iterator[str]:
    yield f"{exam.title}: {wording.scope(exam, verdict.trial.lamp)}"
    yield ""
    for figure in wording.figures(verdict):
        yield f"{figure.name:<21}{figure.value:>7}  {figure.detail}".rstrip()
    yield from (wording.weak_spot(one) for one in verdict.slices if one.is_worse)
    for rival in rivals:
        yield from ("", *wording.comparison(verdict, rival))
    yield ""
    for gate in verdict.gates:
        yield f"{wording.RESULTS[gate.passed]:<11} {gate.name}. {gate.reason}"
    yield from ("", wording.conclusion(verdict))


def _records(verdict: Verdict, rivals: Sequence[Verdict]) -> Iterator[dict[str, object]]:
    for case in verdict.trial.cases:
        if case.kind is not Kind.HIT:
            yield {"event": "error", **case.record()}
    yield from ({"event": "slice", **one.record()} for one in verdict.slices)
    for rival in rivals:
        found = differences(verdict.trial, rival.trial)
        tests = {name: difference.record() for name, difference in found.items()}
        yield {"event": "comparison", "against": rival.record(), **tests}


def evaluate(
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A data set, or audio with Audacity label files."),
    ],
    *,
    model: ModelOption = None,
    phrases: PhraseOption = None,
    switch: LabelledSwitchOption = None,
    split: Annotated[
        Part | None, typer.Option(case_sensitive=False, help="Default: dev, if the set is split.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="DIR", help=f'A model to compare with, or "{_SHIPPED}".')
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=N", help="Weigh a kind of error, a phrase or a tag. May be repeated."
        ),
    ] = None,
    report_file: Annotated[
        Path, typer.Option("--report", metavar="FILE", help="Where the HTML report goes.")
    ] = Path("build/report.html"),
    sheet_file: Annotated[
        Path | None,
        typer.Option("--sheet", metavar="FILE", help="Also write the errors as .xlsx or .csv."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Count what the lamp hears and misses in labelled audio, check its gates, and report.

    Exits with 1 if a gate fails.
    """
    settings = lamp_toml.load()
    lamp = configure(settings, model, phrases or [])
    lamps = [(lamp, str(model or settings.model or _SHIPPED))]
    if against:
        other = models.load(models.SHIPPED if against == _SHIPPED else Path(against))
        lamps.append((with_model(lamp, other, settings), against))
    exam = prepare(dataset.load(folder), lamp, split, switch)
    weights = slices.parse_weights(weight or [], exam.clips, lamp)
    if sheet_file:
        sheet.check_path(sheet_file)
    report.check_path(report_file)
    for note in exam.notes:
        complain(note)

    verdict, *rivals = (judge(trial.run(exam, *named), weights) for named in lamps)
    shown = list(examples.collect(verdict.trial))
    report.write(report_file, exam, [verdict, *rivals], shown)
    if sheet_file:
        sheet.write(sheet_file, shown, verdict.trial.metrics)

    summary = {"event": "summary", "report": str(report_file), **verdict.record()}
    wrote = f"Wrote {report_file}" + (f" and {sheet_file}." if sheet_file else ".")
    emit_all(
        [*_records(verdict, rivals), summary],
        [*_lines(exam, verdict, rivals), wrote],
        as_json=as_json,
    )
    if verdict.passed is False:
        raise typer.Exit(FAILED)
