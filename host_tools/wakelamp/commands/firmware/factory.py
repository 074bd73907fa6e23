"""`wakelamp factory`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import FAILED, complain, emit, options
from wakelamp.device import flashing
from wakelamp.device.factory import checks, station
from wakelamp.errors import InputError
from wakelamp.lamp import audition
from wakelamp.lamp import settings as lamp_toml
from wakelamp.support import tables


def _confirm(question: str) -> bool:
    while True:
        complain(f"{question} Type y or n.")
        if not (typed := sys.stdin.readline()):
            raise InputError("Nobody is there to watch the light. Answer, or give --skip output.")
        if (answer := tables.boolean(typed.strip())) is not None:
            return answer


def factory(
    results: Annotated[
        Path, typer.Argument(metavar="[RESULTS]", help="The CSV file that gets a row for the unit.")
    ] = Path("factory.csv"),
    *,
    names: Annotated[
        Path | None,
        typer.Option(metavar="SHEET", help='Give the unit the next free name under "name".'),
    ] = None,
    ready: options.Firmware = None,
    command: Annotated[
        Path | None,
        typer.Option("--audio", metavar="FILE", help="A recording that turns the light on."),
    ] = None,
    skipped: Annotated[
        list[str] | None,
        typer.Option(
            "--skip", metavar="CHECK", help=f"Of {', '.join(checks.CHECKS)}. May be repeated."
        ),
    ] = None,
    most_noise_dbfs: Annotated[
        float, typer.Option("--max-noise", metavar="DBFS", help="The limit in a quiet room.")
    ] = checks.MOST_NOISE_DBFS,
    port: options.Port = None,
    drive: options.Drive = None,
    timeout_s: options.Timeout = flashing.Job.timeout_s,
    as_json: options.Json = False,
) -> None:
    """Flash one unit with lamp.toml, test it through the loudspeaker, and note the result."""
    for check in set(skipped or ()) - set(checks.CHECKS):
        raise InputError(f"--skip {check}: is no check. Choose among {', '.join(checks.CHECKS)}.")
    if not checks.LEAST_NOISE_DBFS < most_noise_dbfs < 0:
        raise InputError(
            f"--max-noise {most_noise_dbfs:g}: is not between {checks.LEAST_NOISE_DBFS} and 0 "
            f"dBFS. Give a level such as {checks.MOST_NOISE_DBFS}."
        )
    settings = lamp_toml.load()
    bench = checks.Bench(
        audition.play_command, complain, _confirm, skipped or (), timeout_s, most_noise_dbfs
    )
    job = flashing.Job(b"", settings.hardware, port, drive, timeout_s)
    row = station.test_unit(settings, job, station.Station(results, bench, names, ready, command))
    passed = row["result"] == "pass"
    verdict = f"PASS. It answers to {row['name']}." if passed else f"FAIL: {row['detail']}"
    emit(
        {"event": "tested", **row},
        f"{row['serial_number'] or 'A unit'}: {verdict}",
        as_json=as_json,
    )
    if not passed:
        raise typer.Exit(FAILED)
