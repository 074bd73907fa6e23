"""`wakelamp causes`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import complain, emit, options
from wakelamp.evaluation.analysis import sheet
from wakelamp.evaluation.analysis.causes import Correction, correct, rank
from wakelamp.recordings import dataset


def _change(correction: Correction) -> str:
    old, new = (
        f'"{label.text}" ({label.start_s:g} to {label.end_s:g} s)' if label else "no label"
        for label in (correction.old, correction.new)
    )
    return f"{correction.clip}: {old} is now {new}"


def causes(
    file: Annotated[
        Path, typer.Argument(metavar="SHEET", help="From `wakelamp evaluate --sheet`, filled in.")
    ],
    *,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--correct", metavar="DIR", help="Correct the mislabelled clips in this data set."
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Rank the causes of errors by the most that fixing each could gain."""
    rows = sheet.read(file)
    corrections = []
    if folder:
        with dataset.editing(folder) as data:
            corrections = correct(data, rows)
    for cause in rank(rows):
        name = cause.cause or "(no cause marked)"
        text = f"{name:<20}{cause.errors:>4} of the errors, at most {cause.gain:,.1f} {cause.unit}"
        emit({"event": "cause", **asdict(cause)}, text, as_json=as_json)
    for correction in corrections:
        emit({"event": "correction", **asdict(correction)}, _change(correction), as_json=as_json)
    if not any(row.causes for row in rows):
        complain(f"{file}: no cause is marked. Put an x under each cause of each error.")
    if left := sum(sheet.MISLABELLED in row.causes for row in rows) - len(corrections):
        advice = "Their labels had changed already." if folder else "Add --correct DIR to do it."
        complain(f"Mislabelled rows that were not corrected: {left}. {advice}")
