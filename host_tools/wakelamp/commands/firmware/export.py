"""`wakelamp export`."""

from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import emit, options
from wakelamp.firmware.export import write_library, write_sources
from wakelamp.lamp.definition import resolve


def export(
    *,
    model: options.Model = None,
    phrases: options.Phrase = None,
    library: Annotated[
        bool, typer.Option("--library", help="Write a library for PlatformIO and Arduino.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="A folder for these files alone.",
            show_default="build/engine, or build/Wakelamp for a library",
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write the engine's C sources and the model, as a C array and a file. Needs no compiler."""
    out = out or Path("build/Wakelamp" if library else "build/engine")
    sizes = (write_library if library else write_sources)(resolve(model, phrases), out)
    line = (
        f"{out}  (the model takes {sizes.model_bytes / 1024:.0f} KB of flash "
        f"and {sizes.detector_bytes / 1024:.0f} KB of RAM)"
    )
    emit({"folder": out.resolve(), **vars(sizes)}, line, as_json=as_json)
