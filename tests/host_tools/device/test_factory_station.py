"""Which name each unit gets, and what it is played, against stand-in units."""

import csv
import zlib
from pathlib import Path

import numpy as np
import pytest

import wakelamp as api
from tests.support import examples
from tests.support.model_folders import deaf_model
from tests.support.stand_ins import logged
from wakelamp.device import flashing
from wakelamp.device.factory import checks, station
from wakelamp.firmware import uf2
from wakelamp.lamp import model

MODEL_HASH = model.load().description.model_hash
HEALTHY = {
    "model_hash": MODEL_HASH, "settings": "maker", "taught": False, "sample": 0,
    "live_samples": 16000, "wiring_crc": 1,
}  # fmt: skip
NAMED = "factory", "--names", "names.csv"


class Line:
    """A production line, on which one unit at a time is plugged in."""

    def __init__(self, computer):
        self._computer, self.board = computer, None
        self.names = {}  # what each unit answers to, by its serial number
        self.played = []
        self.outcome = checks.Result()  # of the checks, or what they raise

    def plug_in(self, serial_number=None, name=None):
        """Without a `serial_number`, the unit gives the same one on USB as in its log."""
        if self.board:
            self.board.unplug()

        def boot(flash):
            number = serial_number or self.board.drive.name
            self.names[number] = flash.split(b"\0")[1].decode()
            status = {"name": self.names[number], "flash_crc": zlib.crc32(flash), **HEALTHY}
            return lambda typed: (
                logged(1, "settings", state="restored") * (b"restore" in typed)
                + logged(2, serial_number=number, **status) * (b"status" in typed)
            )

        self.board = self._computer.plug_in("lamp" if name else "bootloader", boot)
        if name:
            self.board.firmware = boot(flash_of(name))

    def run_checks(self, _console, _lamp, _position, command, _bench):
        self.played.append(command)
        outcome, self.outcome = self.outcome, checks.Result()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome


def flash_of(name):
    return f"{MODEL_HASH}\0{name}\0flash_crc\0".encode().ljust(1024, b"\x55")


@pytest.fixture
def line(computer, monkeypatch):
    made = Line(computer)
    Path("names.csv").write_text("name\nOscar\nMatilda\nIngrid\n")
    monkeypatch.setattr(station, "uf2_bytes", lambda lamp, _: uf2.pack(flash_of(lamp.names[0])))
    monkeypatch.setattr(checks, "run", made.run_checks)
    return made


def rows():
    found = csv.DictReader(Path("factory.csv").read_text("utf-8-sig").splitlines())
    return [(row["serial_number"], row["name"], row["failed"] or row["result"]) for row in found]


def test_a_retest_that_is_stopped_keeps_its_name_and_the_next_unit_gets_another(wakelamp, line):
    line.plug_in()
    assert wakelamp(*NAMED).status == 0
    line.outcome = KeyboardInterrupt()
    assert wakelamp(*NAMED).status == 130
    line.plug_in()
    assert wakelamp(*NAMED).status == 0
    assert line.names == {"XIAO0": "Oscar", "XIAO1": "Matilda"}
    assert rows() == [
        ("XIAO0", "Oscar", "pass"),
        ("XIAO0", "Oscar", "unfinished"),
        ("XIAO1", "Matilda", "pass"),
    ]


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), api.InputError("No loudspeaker.")])
def test_a_first_test_that_is_stopped_is_on_record_with_its_name(wakelamp, line, stop):
    line.plug_in()
    line.outcome = stop
    wakelamp(*NAMED)
    line.plug_in()
    wakelamp(*NAMED)
    assert rows() == [("XIAO0", "Oscar", "unfinished"), ("XIAO1", "Matilda", "pass")]


def test_a_stop_just_after_the_copy_is_on_record_too(wakelamp, line, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    line.plug_in()
    monkeypatch.setattr(flashing, "_verify", stop)
    assert wakelamp(*NAMED).status == 130
    assert rows() == [("XIAO0", "Oscar", "unfinished")]


def test_a_unit_that_is_known_only_once_it_runs_keeps_its_name_too(wakelamp, line):
    for _ in range(2):
        line.plug_in(serial_number="A")
        assert wakelamp(*NAMED).status == 0
    assert (line.names, rows()) == ({"A": "Oscar"}, [("A", "Oscar", "pass")] * 2)


def test_a_failed_unit_keeps_its_name_while_no_other_has_taken_it(wakelamp, line):
    Path("factory.csv").write_text("serial_number,result,name\nXIAO0,fail,Matilda\n")
    line.plug_in()
    wakelamp(*NAMED)
    assert line.names == {"XIAO0": "Matilda"}


def test_a_unit_that_passed_with_the_default_name_can_still_be_given_one(wakelamp, line):
    line.plug_in()
    assert [wakelamp("factory").status, wakelamp(*NAMED).status] == [0, 0]
    assert rows() == [("XIAO0", "Robert", "pass"), ("XIAO0", "Oscar", "pass")]


def test_a_unit_to_which_nothing_was_written_takes_no_name(wakelamp, line):
    line.plug_in()
    (line.board.drive / "INFO_UF2.TXT").write_text("Board-ID: RPI-RP2\r\n")
    assert wakelamp(*NAMED, "--drive", line.board.drive, "--timeout", 0.2).status == 2
    line.plug_in()
    wakelamp(*NAMED)
    assert rows() == [("XIAO1", "Oscar", "pass")]


@pytest.mark.parametrize("name", ["Priya", "Camila", "Dmitri", "LED lamp"])
def test_the_sound_that_a_unit_is_played_is_one_that_a_good_unit_hears(wakelamp, line, name):
    Path("names.csv").write_text(f"name\n{name}\n")
    line.plug_in()
    assert wakelamp(*NAMED).status == 0
    Path("unit.toml").write_text(f'names = ["{name}"]')
    detector = api.load(settings="unit.toml")
    events = detector.feed(np.concatenate(line.played)) + detector.finish()
    assert [event.action for event in events] == ["on"]


def test_no_unit_is_blamed_for_a_sound_that_the_host_cannot_hear(wakelamp, line, folder):
    line.plug_in()
    assert "robert.flac" in wakelamp(*NAMED, "--audio", examples.FOLDER / "robert.flac").refusal
    Path("lamp.toml").write_text(f'model = "{deaf_model(folder / "deaf").name}"')
    assert wakelamp(*NAMED).refusal.startswith("names.csv, row 2: ")
    assert (line.board.flashes, Path("factory.csv").exists()) == ([], False)


def test_a_recording_of_another_position_asks_for_the_switch_to_be_turned(wakelamp, line):
    line.plug_in()
    refusal = wakelamp("factory", "--audio", examples.FOLDER / "lena.flac").refusal
    assert "Turn the name switch to Lena" in refusal
    assert line.played == []


@pytest.mark.parametrize(("command", "name"), [(["factory"], "Robert"), (NAMED, "Matilda")])
def test_a_unit_that_is_already_programmed_is_tested_as_it_is(wakelamp, line, command, name):
    line.plug_in(name=name)
    [record] = wakelamp(*command, "--skip", "flash", "--json").records
    assert (record["skipped"], rows()) == ("flash", [("XIAO0", name, "pass")])
    assert (line.board.touches, line.board.flashes) == (0, [])


def test_a_programmed_unit_does_not_pass_with_a_name_that_is_not_its_to_have(wakelamp, line):
    line.plug_in(name="Oscar")
    assert "answers to Oscar" in wakelamp("factory", "--skip", "flash").refusal
    assert wakelamp(*NAMED, "--skip", "flash").status == 0
    line.plug_in(name="Oscar")
    assert "answers to Oscar" in wakelamp(*NAMED, "--skip", "flash").refusal
    assert rows() == [("XIAO0", "Oscar", "pass")]
