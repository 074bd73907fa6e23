from itertools import islice

import numpy as np
import pytest

from benchmarks.accuracy import report, synthetic
from benchmarks.accuracy.actions import Play
from benchmarks.data import number_lines, script
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Utterances
from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings


@pytest.fixture
def said():
    return []


@pytest.fixture
def say(data, said):
    clip = audio.read(data.files("words/on")[0])
    return lambda *request: said.append(request) or clip


def test_synthesis_goes_on_where_it_stopped_and_makes_every_take_once(data, say, said):
    list(islice(script.record(data.root, say), 7))
    list(script.record(data.root, say))
    assert len(said) == len(set(said)) <= 800
    clips = [clip for name in (*script.NAMES, None) for clip in script.clips(data.root, name)]
    numbers = {script.take_path(data.root, one.text, one.voice) for one in number_lines.LINES}
    assert {take for clip in clips for take in clip.takes} | numbers == set(data.files("synthetic"))
    for words in ("Oscar", ", turn it off"):
        assert len({voice for text, voice in said if words in text}) == 6


def test_every_name_is_one_that_a_lamp_may_have():
    shipped = model.load()
    assert all(assemble(Settings(names=(name,)), shipped).phrases for name in script.NAMES)


def test_the_pause_after_the_name_is_as_long_as_it_says(data, say):
    list(islice(script.record(data.root, say), len(number_lines.LINES) + 20))
    [paused] = [one for one in script.clips(data.root, "Robert") if "0.7 s" in one.kind]
    [end_s] = Utterances.of(data, Condition.CLEAN, [paused]).spans["speech_end"]
    assert end_s == pytest.approx(1 + 0.1 + 0.4 + 0.7 + 0.4)


def test_a_missing_take_says_how_to_make_it(data):
    with pytest.raises(InputError, match="benchmarks synthesise"):
        synthetic.measure(model.load(), data)


def test_changes_under_hum_and_opposites_in_noise_are_counted(data, say, monkeypatch):
    faults = {
        (Condition.HUM, "NAME, dimmer"): (),
        (Condition.NOISE, "NAME, turn off"): ("on",),
        (Condition.NOISE, "NAME, turn on"): ("dimmer",),  # wrong, but not the opposite
        (Condition.CLEAN, "LIKE1, turn on"): ("on",),
    }

    def scripted(_lamp, streams):
        for stream in streams:
            for clip in stream.clips:
                heard = faults.get((stream.condition, clip.kind), clip.wanted)
                yield Play(clip, stream.condition, heard, 0.3 if heard else np.nan)

    monkeypatch.setattr(synthetic, "play", scripted)
    list(script.record(data.root, say))
    text = report.synthetic_tables([*synthetic.measure(model.load(), Data(data.root, 1))])
    for title in ("Plain command", "Robert"):
        assert f"| {title} | 11 | 100.0 | 90.9 | 81.8 | 100.0 | 9.1 | 9.1 | 0.0 | 0.30 |" in text
    assert "| Like name | 4 | 75.0 | 100.0 | 100.0 | 100.0 | 25.0 |  |" in text
