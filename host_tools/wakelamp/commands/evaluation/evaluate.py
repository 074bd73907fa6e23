"""`wakelamp evaluate`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import FAILED, complain, emit_all, options
from wakelamp.evaluation import decoding, slices
from wakelamp.evaluation.analysis import examples, sheet
from wakelamp.evaluation.events import Kind
from wakelamp.evaluation.reporting import report, wording
from wakelamp.evaluation.results import Result, differences, score_run
from wakelamp.evaluation.testset import Part, prepare
from wakelamp.lamp import model as models
from wakelamp.lamp import settings as lamp_toml
from wakelamp.lamp.definition import configure, with_model
from wakelamp.recordings import dataset

_SHIPPED = "shipped"


def _lines(result: Result, baselines: Sequence[Result]) -> Iterator[str]:
    yield f"{result.test_set.title}: {wording.scope(result.test_set, result.run.lamp)}"
    yield ""
    for figure in wording.figures(result):
        yield f"{figure.name:<21}{figure.value:>7}  {figure.detail}".rstrip()
    yield from (wording.worse_slice(one) for one in result.slices if one.is_worse)
    for baseline in baselines:
        yield from ("", *wording.comparison(result, baseline))
    yield ""
    for gate in result.gates:
        yield f"{wording.RESULTS[gate.passed]:<11} {gate.name}. {gate.reason}"
    yield from ("", wording.conclusion(result))


def _records(result: Result, baselines: Sequence[Result]) -> Iterator[dict[str, object]]:
    for case in result.run.cases:
        if case.kind is not Kind.HIT:
            yield {"event": "error", **case.record()}
    yield from ({"event": "slice", **asdict(one)} for one in result.slices)
    for baseline in baselines:
        found = differences(result.run, baseline.run)
        tests = {name: difference.record() for name, difference in found.items()}
        yield {"event": "comparison", "against": baseline.record(), **tests}


def evaluate(
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="A data set, or audio with Audacity label files."),
    ],
    *,
    model: options.Model = None,
    phrases: options.Phrase = None,
    switch: options.LabelledSwitch = None,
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
    as_json: options.Json = False,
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
    test_set = prepare(dataset.read(folder), lamp, split, switch)
    weights = slices.parse_weights(weight or [], test_set.clips, lamp)
    if sheet_file:
        sheet.check_path(sheet_file)
    report.check_path(report_file)
    for note in test_set.notes:
        complain(note)

    result, *baselines = (
        score_run(test_set, decoding.decode(test_set, *named), weights) for named in lamps
    )
    shown = list(examples.collect(result.run))
    report.write(report_file, [result, *baselines], shown)
    if sheet_file:
        sheet.write(sheet_file, shown, result.run.metrics)

    summary = {"event": "summary", "report": str(report_file), **result.record()}
    wrote = f"Wrote {report_file}" + (f" and {sheet_file}." if sheet_file else ".")
    lines = [*_lines(result, baselines), wrote]
    emit_all([*_records(result, baselines), summary], lines, as_json=as_json)
    if result.passed is False:
        raise typer.Exit(FAILED)
