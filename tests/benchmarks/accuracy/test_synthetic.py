from collections import Counter

import numpy as np
import pytest

from benchmarks.accuracy import synthetic
from benchmarks.data import mixing, script
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from benchmarks.engines.detectors import Wakelamp
from wakelamp import audio
from wakelamp.lamp import model

VOICES = tuple("abcdef")


@pytest.fixture
def said():
    return []


@pytest.fixture
def say(data, said):
    clip = audio.read(data.files("words/on")[0])
    return lambda *request: said.append(request) or clip


def test_each_clip_is_synthesised_once(data, say, said):
    assert len([*script.record(data.root, VOICES, say)]) == 210
    assert [*script.record(data.root, VOICES, say)] == []
    assert len(said) == len(set(said)) == 192
    assert Counter(text for text, _, _ in said)["Robert, don't turn on"] == 5


def test_the_pause_after_the_name_is_as_long_as_it_says(data, say):
    paused = next(path for path in script.record(data.root, ("a",), say) if "0-7-s" in str(path))
    start, end = mixing.speech_span(audio.read(paused).astype(np.float32))
    assert (end - start) / 16000 == pytest.approx(0.4 + 0.7 + 0.4)


def test_each_detection_is_counted_as_right_wrong_or_another_names(data, say, monkeypatch):
    fires = {
        "robert-turn-on": ["robert turn on"],
        "robert-turn-off": ["robert turn on", "robert turn off", "alice turn on"],
        "lena-turned-around": ["lena turn on"],
        "turn-on": ["alice turn on"],
    }

    def scripted(detector, stream):
        for phrase in detector.lamp.phrases:
            yield (
                phrase,
                np.array([1.9] * (phrase.text in fires.get(stream.files[0].parent.name, []))),
            )

    monkeypatch.setattr(Wakelamp, "at_every_position", scripted)
    monkeypatch.setattr(synthetic, "AS_NEGATIVES", [Condition.CLEAN])
    list(script.record(data.root, VOICES[:2], say))
    rows = {row.text: row for row in synthetic.measure(model.load(), Data(data.root, 1))}
    robert = rows["Robert turn on, off"]
    assert (robert.right_percent, robert.wrong_percent, robert.other_name_percent) == (50, 50, 50)
    assert robert.delay.p95_s == pytest.approx(0.2)
    assert rows["Lena turn on, off"].right_percent == 0
    near = rows["all near misses"]
    assert (near.plays, near.right_percent, near.wrong_percent) == (16, None, 100 * 2 / 16)
