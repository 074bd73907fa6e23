import errno
import grp
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import serial

from tests.conftest import wait_for
from wakelamp import doctor
from wakelamp.support import programs


@pytest.fixture
def examine(wakelamp, monkeypatch, computer):  # noqa: ARG001 - it hides the real ports
    """Run only the named checks, and return the exit status and each one's record."""
    every = doctor.CHECKS

    def run(*names):
        monkeypatch.setattr(doctor, "CHECKS", [check for check in every if check.name in names])
        done = wakelamp("doctor", "--json")
        return done.status, *done.records

    return run


def test_a_computer_that_has_everything_passes(examine, computer):
    computer.plug_in("lamp")
    status, *records = examine("settings", "compiler", "pronunciations", "voices", "serial")
    assert (status, [record["status"] for record in records]) == (0, ["ok"] * 5)


def test_each_missing_program_gets_the_command_that_installs_it(examine, monkeypatch, folder):
    monkeypatch.setenv("PATH", str(folder))
    status, *records = examine("compiler", "pronunciations", "voices")
    assert status == 1
    assert [record["fix"] for record in records] == [
        "sudo apt install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "sudo apt install espeak-ng",
        "sudo apt install flite",
    ]


@pytest.mark.parametrize(("system", "start"), [("darwin", "brew "), ("win32", "winget ")])
def test_the_command_is_for_the_users_system(monkeypatch, system, start):
    monkeypatch.setattr(sys, "platform", system)
    assert programs.COMPILER.install_command.startswith(start)


def test_a_compiler_that_cannot_build_is_no_pass(examine, monkeypatch, folder):
    (folder / "arm-none-eabi-gcc").symlink_to("/bin/false")
    monkeypatch.setenv("PATH", str(folder))
    status, record = examine("compiler")
    assert (status, "newlib" in record["detail"]) == (1, True)


def test_an_emulator_that_is_not_fetched_yet_is_no_fault_and_a_damaged_one_is(
    examine, monkeypatch, folder
):
    monkeypatch.setenv("WAKELAMP_CACHE", str(folder / "my cache"))
    status, record = examine("emulator")
    assert (status, record["status"]) == (0, "note")
    (folder / "my cache/renode/1.16.1").mkdir()
    status, record = examine("emulator")
    assert status == 1
    subprocess.run(["sh", "-c", record["fix"]], check=True)
    assert examine("emulator")[0] == 0


def test_a_bad_lamp_toml_does_not_stop_the_other_checks(examine, lamp_toml):
    lamp_toml("nmaes = []")
    status, first, second = examine("settings", "serial")
    assert (status, second["check"]) == (1, "serial")
    assert "Did you mean names?" in first["detail"]


def test_a_microphone_passes_only_if_it_gives_sound(examine, virtual_microphone):
    assert "only silence" in examine("microphone")[1]["detail"]
    with subprocess.Popen(["paplay", "--raw", "/dev/urandom"]) as noise:
        try:
            wait_for(lambda: examine("microphone")[0] == 0, "the noise")
        finally:
            noise.kill()
    virtual_microphone.unplug()
    assert examine("microphone")[0] == 1


def test_serial_access_is_checked_with_a_lamp_and_without(examine, computer, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(grp, "getgrnam", lambda _: SimpleNamespace(gr_gid=54321))
    assert examine("serial")[1]["fix"].startswith("sudo usermod -aG dialout $USER")

    def deny(*_, **__):
        raise serial.SerialException(errno.EACCES, "could not open port")

    board = computer.plug_in("lamp")
    monkeypatch.setattr(serial, "serial_for_url", deny)
    status, record = examine("serial")
    assert (status, record["fix"][:5]) == (1, "sudo ")
    assert board.device in record["detail"]
