"""`wakelamp compare`."""

from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import emit_all, options
from wakelamp.lamp import model, runs


def compare(
    first: Annotated[Path, typer.Argument(metavar="A", help="A folder that `train` wrote.")],
    second: Annotated[Path, typer.Argument(metavar="B", help="Another.")],
    *,
    as_json: options.Json = False,
) -> None:
    """Show how two training runs differ in their settings, data and metrics.

    To learn which hears better, run: wakelamp evaluate DIR --model A --against B
    """
    rows = runs.side_by_side(model.load(first).description, model.load(second).description)
    records = ({"event": "entry", **vars(row), "same": row.first == row.second} for row in rows)
    emit_all(records, runs.lines(rows, str(first), str(second)), as_json=as_json)
