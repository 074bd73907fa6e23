"""`wakelamp match`."""

import json
from typing import Annotated

import typer

from wakelamp.commands import FAILED, emit, options
from wakelamp.firmware.grammar_cost import chip_cost
from wakelamp.lamp import matching
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.names import quoted
from wakelamp.support.text import one_line


def match(
    texts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SENTENCE]...", help="The name may be left out."),
    ] = None,
    *,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Show what a typed sentence would do, and what the wordings cost on the chip.

    The exit status is 1 if a sentence matches nothing.
    """
    lamp = resolve(model)
    matches = [(text, matching.match(lamp, text)) for text in texts or ()]
    for text, found in matches:
        action, slots = found or (None, {})
        shown = f"{action}{f' {json.dumps(slots, ensure_ascii=False)}' * bool(slots)}"
        record = {"event": "match", "sentence": text, "action": action, "slots": slots}
        emit(record, one_line(f"{quoted(text)}: {shown if found else 'no match'}"), as_json=as_json)
    cost = chip_cost(lamp)
    emit({"event": "cost", **cost._asdict()}, cost.describe(), as_json=as_json)
    if not all(found for _, found in matches):
        raise typer.Exit(FAILED)
