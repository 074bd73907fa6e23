"""Evaluation of intents and slots. Most detections are made up, so that no score decides a test."""

import csv
from pathlib import Path

import numpy as np
import pytest

from tests.support import intents
from tests.support.voices import said, scene
from wakelamp.evaluation import decoding
from wakelamp.evaluation.events import Command, Event, match
from wakelamp.evaluation.testset import prepare
from wakelamp.lamp.definition import resolve
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label

SET = Path("set")


def store(*texts, **notes):
    """The labels of one silent clip, which end at 2 s, 6 s and so on."""
    labels = tuple(Label(4 * at + 1, 4 * at + 2, text) for at, text in enumerate(texts))
    silence = np.zeros(16000 * (4 * len(texts) - 1), np.int16)
    dataset.add(SET, [silence], Notes(labels=labels, **notes))


@pytest.fixture
def hears(monkeypatch):
    """Give every clip these detections, at any switch position."""

    def replace_engine(*events):
        monkeypatch.setattr(decoding, "_events", lambda *_: dict.fromkeys(decoding.SHIFTS, events))

    return replace_engine


@pytest.fixture
def no_report(monkeypatch):
    monkeypatch.setattr("wakelamp.evaluation.reporting.report.write", lambda *_: None)


TIMER = Command(1, 4, "timer", {"minutes": 10})
OFF = Event(2.2, "off")


def timer(time_s, *, is_correction=False, **slots):
    return Event(time_s, "timer", slots=slots, is_correction=is_correction)


@pytest.mark.parametrize(
    ("events", "kinds"),
    [
        ([timer(4.2, minutes=10)], ["hit"]),
        ([timer(4.2, minutes=2)], ["wrong slot"]),
        ([timer(4.2)], ["wrong slot"]),
        ([timer(4.2, minutes=10, hours=1)], ["wrong slot"]),
        ([timer(4, minutes=2), timer(4.8, minutes=10)], ["hit", "false switch"]),
        ([Event(4, "off"), timer(4.8, minutes=2)], ["wrong slot", "false switch"]),
        ([OFF, timer(4.2, minutes=10)], ["hit", "false switch"]),
        ([OFF, timer(4.2, minutes=10, is_correction=True)], ["hit"]),
        ([timer(3, minutes=10), timer(4.2, minutes=2, is_correction=True)], ["wrong slot"]),
    ],
)
def test_every_slot_must_be_right_and_a_correction_replaces_the_event_before(events, kinds):
    assert [one.kind for one in match([TIMER], events)] == kinds


def test_a_label_gives_its_slots_however_it_was_typed(lamp_toml):
    lamp_toml('[hardware]\noutput = "pwm"')
    store("Robert, 40%", "robert set it to half", "Robert, turn off in an hour", "robert 400%")
    test_set = prepare(dataset.load(SET), resolve())
    [commands] = test_set.commands.values()
    assert [(one.phrase, one.slots) for one in commands] == [
        ("robert: level", {"percent": 40}),
        ("robert: level", {"percent": 50}),
        ("robert: timer", {"minutes": 60}),
    ]
    assert 'should not answer: "robert 400%"' in test_set.notes[0]


def test_a_label_with_no_words_cannot_give_slots(wakelamp, lamp_toml):
    lamp_toml('names = []\n[intents]\nspeed = "speed {1..5:speed}"')
    store("")
    assert "has no words, and the lamp has slots" in wakelamp("evaluate", SET).refusal


def test_a_wrong_slot_is_its_own_error_in_every_output_and_can_be_corrected(
    wakelamp, lamp_toml, hears
):
    lamp_toml(intents.NAMELESS_FAN)
    store("go quickly", "swing to the left slowly", "stop the fan", split="dev")
    hears(
        Event(2.3, "speed", text="speed five", slots={"speed": 5}),
        Event(7.2, "swing", text="swing to the right", slots={"side": "Right"}),  # after a wait
        Event(10.3, "speed", text="speed one", slots={"speed": 1}),
    )
    options = "--sheet", "errors.csv", "--weight", "wrong-slot=3", "--json"
    wrong, confusion, *_, summary = wakelamp("evaluate", SET, *options).records
    assert (wrong["kind"], wrong["said"], confusion["kind"]) == ("wrong slot", "swing", "confusion")
    assert wrong["said_slots"] == {"side": "left", "pace": 1}
    assert wrong["heard_slots"] == {"side": "Right"}
    assert (summary["hits"], summary["wrong_slots"], summary["false_switches"]) == (1, 1, 0)
    assert (summary["recall"], summary["weighted_recall"]) == (1 / 3, 1 / 5)
    assert summary["confusions"] == [{"said": "Stop now", "heard": "speed", "count": 1}]
    assert summary["slot_errors"] == [
        {"slot": "side", "said": "left", "heard": "Right", "count": 1},
        {"slot": "pace", "said": 1, "heard": None, "count": 1},
    ]
    page = Path("build/report.html").read_text(encoding="utf-8")
    assert "<small>Wrong slots</small><strong>1</strong>" in page
    assert '<span class="pill bad">side left as Right</span>' in page

    def error():
        return wakelamp("diagnose", SET, "--json").records[1]["error"]

    with Path("errors.csv").open(encoding="utf-8-sig", newline="") as file:
        row, _ = csv.DictReader(file)
    assert row["error"] == "wrong slot"
    assert row["wrong slots"] == "side left as Right; pace 1 as (none)"
    with Path("filled.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row, (row | {"mislabelled": "x"}).values()])
    assert error() == 2 / 3
    assert wakelamp("causes", "filled.csv", "--correct", SET).status == 0
    assert dataset.load(SET).clips[0].labels[1] == Label(5, 6, "swing to the right")
    assert error() == 1 / 3


@pytest.mark.usefixtures("no_report")
def test_a_groups_command_counts_once_and_is_no_false_switch_at_any_position(wakelamp, lamp_toml):
    lamp_toml(intents.NAMED_FAN)
    texts = [f"{name} stop the fan" for name in ("everybody", "matilda", "robert")]
    samples, ends = scene(*(part for text in texts for part in (1.5, said(text, "rms"))), 0.1)
    labels = tuple(Label(end - 1, end, text) for end, text in zip(ends, texts, strict=True))
    dataset.add(SET, [samples], Notes(labels=labels))
    for options, commands in ([], 3), (["--switch", 1], 2):
        last = wakelamp("evaluate", SET, *options, "--json").records[-1]
        assert (last["commands"], last["hits"], last["false_switches"]) == (commands, commands, 0)


@pytest.mark.usefixtures("no_report")
def test_an_intent_that_may_go_on_is_decided_at_the_very_end_of_a_clip(wakelamp, lamp_toml):
    lamp_toml(f"sensitivity = 1\n{intents.NAMED_FAN}")
    samples, [end] = scene(1, said("matilda swing to the left", "rms", 0.1))
    for side in "left", "right":
        label = Label(1, end - 0.1, f"matilda swing to the {side}")
        dataset.add(SET, [samples[len(side) :]], Notes(labels=(label,)))
    lines = wakelamp("evaluate", SET).output.splitlines()
    assert "1 of 2 commands" in lines[2]
    assert "Wrong slots 1 side Right as left: 1" in [" ".join(line.split()) for line in lines]
