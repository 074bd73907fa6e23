"""`wakelamp build`."""

from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import emit, options
from wakelamp.errors import InputError
from wakelamp.firmware import build as builder
from wakelamp.lamp.definition import resolve


def build(
    *,
    model: options.Model = None,
    phrases: options.Phrase = None,
    ready: options.Firmware = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the results.")
    ] = builder.FOLDER,
    recording: Annotated[
        bool,
        typer.Option("--recording", help="Build the image that streams the microphone instead."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Build the firmware as a UF2 file, with the credits and a leaflet for the lamp's owner."""
    if ready and recording:
        raise InputError(f"{ready}: is built already. Leave out --recording.")
    lamp = resolve(model, phrases)
    firmware = builder.build(lamp, out, "recording" if recording else "lamp", ready)
    line = (
        f"{firmware.hex or firmware.bin or firmware.uf2}  "
        f"({firmware.flash_bytes / 1024:.0f} KB of flash, "
        f"{firmware.ram_bytes / 1024:.0f} KB of RAM; with {firmware.credits.name} and "
        f"{firmware.leaflet.name})"
    )
    emit(vars(firmware), line, as_json=as_json)
