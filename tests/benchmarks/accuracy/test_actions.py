from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from benchmarks.accuracy import actions, report, whole_commands
from benchmarks.accuracy.actions import Play, Tally, play
from benchmarks.data.conditions import Condition
from benchmarks.data.utterances import Clip, Utterances
from tests.benchmarks.conftest import LENA
from wakelamp.engine.binding import Detection
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings


def tally(wanted, *heard):
    clip = Clip("", (Path(),), wanted)
    return Tally.of([Play(clip, Condition.CLEAN, one, 0.3 if one else np.nan) for one in heard])


@pytest.mark.parametrize(
    ("wanted", "heard", "right_wrong_repeated"),
    [
        (("on",), ("on",), (100, 0, 0)),
        (("on",), (), (0, 0, 0)),
        (("on",), ("off",), (0, 100, 0)),
        (("on",), ("on", "on"), (0, 0, 100)),
        (("off",), ("on", "off"), (0, 100, 100)),
        (("off", "on"), ("off", "on"), (100, 0, 0)),
        (("off", "on"), ("on", "off"), (0, 0, 0)),
        ((), (), (100, 0, 0)),
        ((), ("dimmer",), (0, 100, 0)),
    ],
)
def test_a_clip_is_right_only_with_exactly_its_events(wanted, heard, right_wrong_repeated):
    one = tally(wanted, heard)
    assert (one.right_percent, one.wrong_percent, one.repeated_percent) == right_wrong_repeated


def test_a_wrong_action_has_no_delay():
    assert tally(("on",), ("off",), ()).delay is None


def test_each_event_is_put_down_to_the_clip_that_caused_it(data):
    tone = Clip("tone", data.files("words/on"))
    stream = Utterances.of(data, Condition.CLEAN, [tone, Clip("said", (LENA,)), tone])
    plays = [*play(assemble(Settings(names=("Lena",)), model.load()), [stream])]
    assert [one.heard for one in plays] == [(), ("on", "off"), ()]
    assert 0 < plays[1].delay_s < 1


@pytest.mark.parametrize(("corrects", "heard"), [(True, ("timer",)), (False, ("off", "timer"))])
def test_a_timer_that_corrects_a_plain_off_is_one_event(data, monkeypatch, corrects, heard):
    lamp = assemble(Settings(names=("Lena",), hardware={"output": "pwm"}), model.load())
    off, timer = map([phrase.action for phrase in lamp.phrases].index, ["off", "timer"])
    events = [Detection(2, off, 5), Detection(3, timer, 5, is_correction=corrects)]
    engine = Mock(decode=lambda _: Mock(detections=events))
    monkeypatch.setattr(actions, "decoder", lambda *_: engine)
    stream = Utterances.of(data, Condition.CLEAN, [Clip("tone", data.files("words/on"))])
    assert [one.heard for one in play(lamp, [stream])] == [heard]


def test_the_table_keeps_commands_apart_from_what_must_do_nothing(data, monkeypatch):
    def scripted(lamp, streams):
        """Obeys in quiet, dims at every far clip, and is otherwise deaf."""
        assert all(phrase.head is None for phrase in lamp.phrases)
        for stream in streams:
            for clip in stream.clips:
                heard = {Condition.CLEAN: clip.wanted, Condition.FAR: ("dimmer",)}
                yield Play(clip, stream.condition, heard.get(stream.condition, ()), 0.3)

    monkeypatch.setattr(whole_commands, "play", scripted)
    text = report.commands_tables([*whole_commands.measure(model.load(), data)])
    assert "| Odessa | 4 | 100.0 | 0.0 | 0.0 | 0.0 | 25.0 | 25.0 | 0.0 | 0.30 | 0.30 |" in text
    assert "| Words | name alone | 1 | 0.0 | 0.0 | 100.0 | 0.0 | 25.0 |" in text
