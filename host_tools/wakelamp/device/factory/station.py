"""Takes one unit from a blank board to a row in the results.

The row is written before the unit is changed, as an unfinished test, and is replaced at the end.
So the results know which name a unit has, however the test is stopped.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from wakelamp.audio import inline
from wakelamp.device import console, flashing, ports
from wakelamp.device.factory import checks, names, records, sounds
from wakelamp.engine.frontend import Samples
from wakelamp.errors import InputError
from wakelamp.firmware.build import uf2_bytes
from wakelamp.lamp import definition
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.settings import FILE, Settings
from wakelamp.log import Line
from wakelamp.support import tables

_UNFINISHED = checks.Result({records.UNFINISHED: "the test was not finished"})


@dataclass(frozen=True)
class Station:
    results: Path
    bench: checks.Bench
    names: Path | None = None  # a sheet
    firmware: Path | None = None  # a ready file, for its program
    command: Path | None = None  # a recording, in place of a synthetic voice


@dataclass(frozen=True)
class _Plan:
    lamp: Lamp
    commands: dict[int, Samples]  # by the position of the name switch


def _record(status: Line, result: checks.Result, station: Station) -> records.Record:
    return {
        "time": datetime.now().astimezone().isoformat("T", "seconds"),
        "result": "fail" if result.faults else "pass",
        **{key: status.get(key) for key in ("serial_number", "name", "model_hash", "flash_crc")},
        "failed": " ".join(result.faults),
        "skipped": " ".join(one for one in checks.CHECKS if one in station.bench.skipped),
        **result.figures,
        "detail": "; ".join(result.faults.values()),
    }


def _is_emulated(address: str, status: Line) -> bool:
    """Whether this is the lamp of `emulate --serve`."""
    has_its_number = status.get("serial_number") == inline.EMULATED_SERIAL_NUMBER
    return has_its_number and address.startswith("socket://")


class _Test:
    def __init__(self, settings: Settings, job: flashing.Job, station: Station) -> None:
        self._settings, self._job, self._station = settings, job, station
        self._row: records.Record | None = None  # this test's, as the results have it now

    def _note(self, status: Line, result: checks.Result = _UNFINISHED) -> records.Record:
        row = _record(status, result, self._station)
        records.append(self._station.results, row, replacing=self._row)
        self._row = row
        return row

    def _earlier_results(self) -> tables.Table:
        return records.without(records.read(self._station.results), self._row)

    def _name_for(self, serial_number: str | None) -> tables.Row | None:
        results, sheet = self._earlier_results(), self._station.names
        if not sheet:
            return None
        return names.next_name(sheet, results, serial_number, self._settings.names)

    def _plan(self, row: tables.Row | None) -> _Plan:
        """Plan for the name in a sheet's row, or else for those of the settings."""
        own = {"names": (row.text("name"),)} if row else {}
        must_be_heard = "command" not in self._station.bench.skipped
        try:
            lamp = definition.configure(self._settings.model_copy(update=own), None, ())
            sound = sounds.commands(lamp, self._station.command, must_be_heard=must_be_heard)
        except InputError as error:
            raise InputError(f"{row.place}: {error}" if row else str(error)) from error
        return _Plan(lamp, sound)

    def _flash(self, plan: _Plan, serial_number: str | None) -> flashing.Flashed:
        job = replace(self._job, file=uf2_bytes(plan.lamp, self._station.firmware), restores=True)
        before = self._row
        row = self._note({"serial_number": serial_number, "name": plan.lamp.names[0]})
        try:
            flashed = flashing.flash(job)
        except (flashing.CheckError, flashing.UncheckedError):
            raise
        except InputError:  # nothing was written, so the unit is as it was
            if before:
                records.append(self._station.results, before, replacing=row)
            else:
                records.withdraw(self._station.results, row)
            raise
        self._note(flashed.status)
        return flashed

    def _check(self, plan: _Plan, address: str, status: Line) -> records.Record:
        bench = self._station.bench
        if (position := status["position"]) not in plan.commands:
            raise InputError(
                f"Even a good unit would not hear the command for {status['name']}. Turn the name "
                f"switch to {plan.lamp.names[min(plan.commands)]}, and test this unit again."
            )
        try:
            with console.opened(address) as opened:
                if "flash" in bench.skipped and _is_emulated(address, status):
                    bench = replace(bench, play=checks.emulated_loudspeaker(opened))
                result = checks.run(opened, plan.lamp, position, plan.commands[position], bench)
        except ports.UnavailableError as error:
            result = checks.Result({"connection": str(error)})
        return self._note(status, result)

    def with_flashing(self) -> records.Record:
        serial_number = flashing.serial_number(self._job)
        plan = self._plan(self._name_for(serial_number))
        try:
            flashed = self._flash(plan, serial_number)
            # USB does not always tell which unit this is, and the unit may have a name already.
            serial_number = flashed.status.get("serial_number")
            if (row := self._name_for(serial_number)) and (row.text("name"),) != plan.lamp.names:
                flashed = self._flash(plan := self._plan(row), serial_number)
        except flashing.CheckError as error:
            known = {"serial_number": serial_number, "name": plan.lamp.names[0]}
            return self._note(known | error.status, checks.Result({"flash": str(error)}))
        return self._check(plan, flashed.port.device, flashed.status)

    def _row_of_its_name(self, status: Line) -> tables.Row | None:
        """Refuse a programmed unit whose name is not one that flashing could have given it."""
        name, results = names.spelling(status["name"]), self._earlier_results()
        if sheet := self._station.names:
            for row in names.choices(sheet, results, status.get("serial_number")):
                if names.spelling(row.text("name")) == name:
                    return row
            cause = f"which is on another unit, or not in {sheet}. Check the sheets"
        elif [name] == [*map(names.spelling, self._settings.names[status["position"] :][:1])]:
            return None
        else:
            cause = f"which is not its name by {FILE}. Give the sheet that has it with --names"
        raise InputError(
            f"The unit answers to {status['name']}, {cause}, or leave out --skip flash."
        )

    def without_flashing(self) -> records.Record:
        job = self._job
        address = job.port or ports.find(job.hardware).device
        with console.opened(address) as opened:
            status = opened.status(job.timeout_s)
        if not status:
            raise InputError(
                f"{address}: no lamp answered in {job.timeout_s:g} s. If the unit is not "
                "programmed yet, leave out --skip flash."
            )
        plan = self._plan(self._row_of_its_name(status))
        if status["model_hash"] != plan.lamp.model.description.model_hash:
            raise InputError(
                f"The unit has the model {status['model_hash']}, and {FILE} has another, so the "
                "test sound cannot be proved. Name its model there, or leave out --skip flash."
            )
        self._note(status)
        return self._check(plan, address, status)


def test_unit(settings: Settings, job: flashing.Job, station: Station) -> records.Record:
    """Return the unit's row. A fault of the station raises InputError, and blames no unit."""
    test = _Test(settings, job, station)
    return test.without_flashing() if "flash" in station.bench.skipped else test.with_flashing()
