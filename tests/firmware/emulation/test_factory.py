"""`wakelamp factory` on the real image, with an operator who does as asked."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue
from threading import Event

import pytest

from wakelamp.cli import main
from wakelamp.commands.firmware import factory as command
from wakelamp.firmware import uf2
from wakelamp.lamp import audition
from wakelamp.lamp.definition import resolve
from wakelamp.renode.serving import EmulatedLamp, TcpPort

ACTIONS = {
    "Press the button.": ":button",
    "Turn the name switch to Lena.": ":switch 1",
    "Turn the name switch to Robert.": ":switch 0",
    "Close the mute switch.": ":mute",
    "Open the mute switch.": ":mute",
}


@pytest.fixture
def factory(computer, renode, built, tmp_path, monkeypatch, capsys):
    """Returns the exit status, the JSON record, and what the operator was asked."""
    monkeypatch.chdir(tmp_path)

    def run_lamp(flashes, cable, orders, over):
        lamp = EmulatedLamp(renode, uf2.pack(flashes.get(timeout=60)), resolve(), 0, cable)
        while not over.is_set():
            while not orders.empty():
                one = orders.get()
                lamp.execute(one) if isinstance(one, str) else lamp.play(one)
            list(lamp.step())

    def test(*options, typed="y\nyes\n", loudness=1):
        flashes, orders, over, asked = SimpleQueue(), SimpleQueue(), Event(), []

        def operator(request):
            asked.append(request)
            if request in ACTIONS:
                orders.put(ACTIONS[request])

        monkeypatch.setattr(command, "complain", operator)
        monkeypatch.setattr(
            audition, "play_command", lambda sound: orders.put(sound // 4 * loudness)
        )
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        board = computer.plug_in("bootloader", flashes.put)
        places = ["--drive", str(board.drive), "--firmware", str(built().firmware.uf2)]
        with closing(TcpPort()) as cable, ThreadPoolExecutor() as pool:
            lamp = pool.submit(run_lamp, flashes, cable, orders, over)
            try:
                status = main(
                    [
                        "factory",
                        *places,
                        "--port",
                        cable.url,
                        "--json",
                        "--timeout",
                        "120",
                        *options,
                    ]
                )
            finally:
                over.set()
                lamp.result()
        return status, json.loads(capsys.readouterr().out), asked

    return test


def rows():
    return list(csv.DictReader(Path("factory.csv").read_text("utf-8-sig").splitlines()))


def test_a_good_unit_passes_every_check(factory):
    Path("lamp.toml").write_text('names = ["Robert", "Lena"]\n[hardware]\nmute_pin = "D9"')
    status, record, asked = factory()
    [row] = rows()
    assert (status, row["result"], row["serial_number"]) == (0, "pass", "0000000012345678")
    assert [one for one in asked if one in ACTIONS] == [*ACTIONS]
    assert record["noise_dbfs"] == pytest.approx(-82, abs=2)  # the emulated microphone's hiss
    assert record["speech_dbfs"] > -40


def test_a_unit_that_is_deaf_and_dark_fails_under_its_own_name(factory):
    Path("names.csv").write_text("order;Name\n7;Matilda\n8;Oscar\n")
    status, record, _ = factory(
        "--names", "names.csv", "--skip", "button", typed="?\nn\ny\n", loudness=0
    )
    [row] = rows()
    assert (status, record["result"], row["name"]) == (1, "fail", "Matilda")
    assert (row["failed"], row["skipped"]) == ("level command output", "button")


def test_a_rehearsal_needs_only_the_port_of_a_served_lamp(renode, built, tmp_path, monkeypatch):
    """The test sound goes through the port, since no loudspeaker reaches an emulator."""
    monkeypatch.chdir(tmp_path)
    Path("lamp.toml").write_text('names = ["Priya"]')
    made, over = built(names=("Priya",)), Event()

    def serve(cable):
        lamp = EmulatedLamp(renode, made.firmware.uf2.read_bytes(), made.lamp, 0, cable)
        while not over.is_set():
            list(lamp.step())

    skips = [f"--skip={check}" for check in ("flash", "output", "button")]
    with closing(TcpPort()) as cable, ThreadPoolExecutor() as pool:
        served = pool.submit(serve, cable)
        try:
            status = main(["factory", *skips, "--port", cable.url, "--timeout", "120"])
        finally:
            over.set()
            served.result()
    [row] = rows()
    assert (status, row["name"], row["failed"]) == (0, "Priya", "")
