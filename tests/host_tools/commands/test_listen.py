import json
import signal

import numpy as np
import pytest
from rich.console import Console

from tests.support import examples
from wakelamp.display import live
from wakelamp.display.panel import panel
from wakelamp.lamp.definition import resolve


def snapshots(samples, phrases=(), position=0):
    blocks = np.array_split(samples, len(samples) // 480)
    return list(live.follow(resolve(None, phrases), position, blocks))


def drawn(snapshot, **options):
    console = Console(width=80)
    with console.capture() as screen:
        console.print(panel(snapshot, **options))
    return screen.get()


def test_speech_into_the_microphone_switches_the_lamp_until_ctrl_c(virtual_microphone, started):
    process = started("listen", "--switch", "1", "--json")
    assert b'Say "lena turn on" or "lena turn off"' in process.stderr.readline()
    virtual_microphone.play(examples.FOLDER / "lena.flac")
    on, lit, off, dark = (json.loads(process.stdout.readline()) for _ in range(4))
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stdout.read()) == (0, b"")
    assert (on["phrase"], on["action"], lit["on"]) == ("lena turn on", "on", True)
    assert (off["phrase"], dark["on"]) == ("lena turn off", False)


@pytest.mark.usefixtures("virtual_microphone")
def test_a_terminal_gets_the_lamp_and_its_meters(wakelamp, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    run = wakelamp("listen", "--seconds", 0.2, "--device", "default")
    assert run.status == 0
    assert all(text in run.output for text in ("Lamp OFF", "microphone", "robert turn off"))


@pytest.mark.usefixtures("virtual_microphone")
def test_the_microphones_are_listed(wakelamp):
    [device] = wakelamp("listen", "--list-devices", "--json").records
    assert (device["name"], device["is_default"]) == ("default", True)


def test_the_lamp_is_lit_between_the_commands_and_a_meter_reaches_its_mark():
    heard = snapshots(examples.samples("robert"))
    lit = [snapshot for snapshot in heard if snapshot.is_on]
    times_s = np.flatnonzero([snapshot.is_on for snapshot in heard])[[0, -1]] * 0.03
    assert times_s == pytest.approx(examples.phrase_ends_s("robert"), abs=0.5)
    assert {snapshot.warning for snapshot in heard} == {None}
    assert "Lamp ON" in drawn(lit[10])
    assert [*lit[10].scores] == [
        f"robert {x}" for x in ("turn on", "turn off", "brighter", "dimmer")
    ]
    assert "#|" in drawn(lit[10], ascii_only=True)
    assert "#|" not in drawn(heard[0], ascii_only=True)


def test_a_command_that_a_relay_cannot_carry_out_is_reported_and_moves_nothing(lamp_toml):
    lamp_toml('[commands]\ndimmer = ["go to sleep", "turn off"]\noff = []')
    heard = snapshots(examples.samples("robert"))
    last = [event for snapshot in heard for event in snapshot.events][-1]
    assert (last["phrase"], last["action"], heard[-1].is_on) == ("robert turn off", "dimmer", True)


def test_a_phrase_that_is_not_the_lamps_own_lights_nothing_and_stays_text():
    heard = snapshots(examples.samples("robert"), ["[robert] turn on"])
    assert [event["action"] for snapshot in heard for event in snapshot.events] == [None]
    assert not any(snapshot.is_on for snapshot in heard)
    assert "[robert] turn on" in drawn(heard[-1])


@pytest.mark.parametrize(
    ("samples", "cause"),
    [(np.full(64000, 7, np.int16), "only silence"), (np.int16([32767, -32768] * 800), "clipping")],
)
def test_a_muted_or_overdriven_microphone_is_pointed_out(samples, cause):
    assert cause in drawn(snapshots(samples)[-1])
