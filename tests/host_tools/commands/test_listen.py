import json
import signal

import numpy as np
import pytest
from rich.console import Console

from tests.support import examples, intents
from wakelamp.commands.session import event_text
from wakelamp.detector import Detector, Event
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


def events_after(monkeypatch, *detections):
    """Return the events of one block for each made-up detection."""
    waiting = iter(detections)
    monkeypatch.setattr(Detector, "feed", lambda *_: [next(waiting)])
    heard = snapshots(np.zeros(480 * len(detections), np.int16))
    return [event for snapshot in heard for event in snapshot.events]


def test_slots_are_printed_and_a_correction_undoes_the_switching(lamp_toml, monkeypatch):
    lamp_toml('[hardware]\noutput = "pwm"')
    level, lit, _, dark, timer, lit_again = events_after(
        monkeypatch,
        Event(1, "robert half", 5, "level", {"percent": 50}),
        Event(2, "robert turn off", 5, "off"),
        Event(3, "robert turn off in an hour", 5, "timer", {"minutes": 60}, is_correction=True),
    )
    assert [one["on"] for one in (lit, dark, lit_again)] == [True, False, True]
    assert [*level] == ["event", "time_s", "phrase", "score", "action", "slots"]
    assert event_text(level) == "   1.00 s  heard robert half  percent=50  (score 5.0)"
    assert (timer["slots"], timer["correction"]) == ({"minutes": 60}, True)


def test_an_intent_called_on_lights_nothing(lamp_toml, monkeypatch):
    lamp_toml('[intents]\non = "start"')
    [only] = events_after(monkeypatch, Event(1, "robert start", 5, "on"))
    assert only["event"] == "detection"


def test_of_hundreds_of_intents_the_highest_have_meters(lamp_toml):
    lamp_toml(intents.HOUSE)
    [snapshot] = snapshots(np.zeros(480, np.int16))
    snapshot.scores["matilda: lock_office_box"] = 3
    screen = drawn(snapshot)
    assert len(screen.splitlines()) < 24
    assert "lock_office_box" in screen
    assert "and 291 more" in screen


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
