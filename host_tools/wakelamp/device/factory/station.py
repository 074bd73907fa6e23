"""Takes one unit from a blank board to a row in the results."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from wakelamp import audio
from wakelamp.device import console, flashing, ports
from wakelamp.device.factory import checks, records
from wakelamp.engine.frontend import Samples
from wakelamp.errors import InputError
from wakelamp.firmware.build import uf2_bytes
from wakelamp.lamp import audition, definition
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.settings import Settings
from wakelamp.log import Line
from wakelamp.support.tables import Cell


@dataclass(frozen=True)
class Station:
    results: Path
    bench: checks.Bench
    names: Path | None = None  # a sheet
    firmware: Path | None = None  # a ready file, for its program
    command: Path | None = None  # a recording, in place of a synthetic voice


def _lamp(settings: Settings, station: Station) -> Lamp:
    results = records.read(station.results)
    if not station.names:
        return definition.configure(settings, None, ())
    row = records.next_name(station.names, results)
    try:
        named = settings.model_copy(update={"names": (row.text("name"),)})
        return definition.configure(named, None, ())
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from error


def _commands(lamp: Lamp, station: Station) -> dict[int, Samples]:
    """Return what turns the light on, for each position of the name switch."""
    if station.command:
        return dict.fromkeys(lamp.positions, audio.read(station.command))
    phrases = [phrase for phrase in lamp.phrases if phrase.action == "on"]
    if not phrases:
        raise InputError("lamp.toml: commands.on is empty, and the test needs it. Give a wording.")
    return {
        one.position: audition.say(f"{one.name}, {one.wordings[0].text}", lamp.lexicon)
        for one in phrases
    }


def _record(status: Line, result: checks.Result, station: Station) -> dict[str, Cell]:
    return {
        "time": datetime.now().astimezone().isoformat("T", "seconds"),
        "result": "fail" if result.faults else "pass",
        **{key: status.get(key) for key in ("serial_number", "name", "model_hash", "flash_crc")},
        "failed": " ".join(result.faults),
        "skipped": " ".join(one for one in checks.CHECKS if one in station.bench.skipped),
        **result.figures,
        "detail": "; ".join(result.faults.values()),
    }


def test_unit(settings: Settings, job: flashing.Job, station: Station) -> dict[str, Cell]:
    """Return the row that was added. A fault of the station raises InputError, and adds none."""
    lamp = _lamp(settings, station)
    commands, status = _commands(lamp, station), {}
    try:
        flashed = flashing.flash(
            replace(job, file=uf2_bytes(lamp, station.firmware), restores=True)
        )
        status = flashed.status
        with console.opened(flashed.port.device) as opened:
            position = status["position"]
            result = checks.run(opened, lamp, position, commands[position], station.bench)
    except flashing.CheckError as error:
        status, result = error.status, checks.Result({"flash": str(error)})
    except ports.UnavailableError as error:
        if not status:
            raise
        result = checks.Result({"connection": str(error)})
    record = _record(status, result, station)
    records.append(station.results, record)
    return record
