"""`wakelamp flash`."""

from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import FAILED, complain, emit, options
from wakelamp.device import flashing
from wakelamp.errors import InputError
from wakelamp.firmware import build, uf2
from wakelamp.lamp import settings
from wakelamp.lamp.definition import Lamp, resolve


def _built(lamp: Lamp, image: build.Image) -> Path:
    if found := build.up_to_date(lamp, build.FOLDER, image):
        return found
    complain("Building the firmware.")
    return build.build(lamp, build.FOLDER, image).uf2


def _report(done: flashing.Flashed, file: Path, *, as_json: bool) -> None:
    facts = {key: done.status.get(key) for key in ("model_hash", "firmware", "image", "name")}
    record = {
        "event": "flashed",
        "uf2": file,
        "drive": done.drive,
        "port": done.port.device,
        "serial_number": done.port.serial_number or done.status.get("serial_number"),
        **facts,
    }
    name = f" It answers to {facts['name']}." if facts["name"] and facts["image"] == "lamp" else ""
    line = f"Flashed {file}: {done.port.device} runs it, with model {facts['model_hash']}.{name}"
    emit(record, line, as_json=as_json)


def _bench(job: flashing.Job, file: Path, count: int | None, *, as_json: bool) -> None:
    flashed = failed = 0
    with suppress(KeyboardInterrupt):
        for result in islice(flashing.flash_each(job), count):
            if isinstance(result, InputError):
                failed += 1
                failure = {"event": "failed", "error": str(result)}
                emit(failure, f"FAILED: {result}", as_json=as_json)
            else:
                flashed += 1
                _report(result, file, as_json=as_json)
    record = {"event": "bench", "flashed": flashed, "failed": failed}
    emit(record, f"{flashed} flashed, {failed} failed.", as_json=as_json)
    if failed:
        raise typer.Exit(FAILED)


def flash(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[UF2]", help="A ready file, which needs no compiler."),
    ] = None,
    *,
    model: options.Model = None,
    phrases: options.Phrase = None,
    recording: Annotated[
        bool, typer.Option("--recording", help="Flash the image that streams the microphone.")
    ] = False,
    port: options.Port = None,
    drive: options.Drive = None,
    timeout_s: options.Timeout = flashing.Job.timeout_s,
    bench: Annotated[
        bool, typer.Option("--bench", help="Flash one board after another, until Ctrl+C.")
    ] = False,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="As --bench, for N boards.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Build the firmware if needed, copy it to the board, and check that the board runs it."""
    if file and (model or phrases or recording):
        raise InputError(f"{file}: is built already. Leave out --model, --phrase and --recording.")
    file = file or _built(resolve(model, phrases), "recording" if recording else "lamp")
    job = flashing.Job(uf2.read(file), settings.load().hardware, port, drive, timeout_s)
    if bench or count:
        _bench(job, file, count, as_json=as_json)
        return
    try:
        _report(flashing.flash(job), file, as_json=as_json)
    except flashing.CheckError as error:
        complain(str(error))
        raise typer.Exit(FAILED) from error
