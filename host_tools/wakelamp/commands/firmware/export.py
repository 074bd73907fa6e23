"""`wakelamp export`."""

from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import emit, options
from wakelamp.firmware.export import write_sources
from wakelamp.lamp.definition import resolve


def export(
    *,
    model: options.Model = None,
    phrases: options.Phrase = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A folder for these files alone.")
    ] = Path("build/engine"),
    as_json: options.Json = False,
) -> None:
    """Write the engine's C sources and the model, as a C array and a file. Needs no compiler."""
    sizes = write_sources(resolve(model, phrases), out)
    line = (
        f"{out}  (the model takes {sizes.model_bytes / 1024:.0f} KB of flash "
        f"and {sizes.memory_bytes / 1024:.0f} KB of RAM)"
    )
    emit({"folder": out.resolve(), **vars(sizes)}, line, as_json=as_json)
