from collections import Counter

import numpy as np
import pytest

from benchmarks.data import command_sets
from benchmarks.data.conditions import Condition
from benchmarks.data.utterances import Clip, Utterances
from tests.benchmarks.conftest import write
from wakelamp.errors import InputError


def joined(data, condition, count=1, **silence):
    return Utterances.of(
        data, condition, [Clip("", data.files("phrases/jarvis"), **silence)] * count
    )


def test_takes_are_cut_joined_and_followed_by_three_seconds(data):
    speech_end = 1 + (0.1 + 0.4 + 0.16) + 0.2 + (0.1 + 0.4)
    [span] = joined(data, Condition.CLEAN, silence_s=(0.2, 0.2)).spans.tolist()
    assert span == pytest.approx((0, speech_end, speech_end + 0.16 + 3))
    [later] = joined(data, Condition.CLEAN, silence_s=(0.5, 0.5)).spans["end"]
    assert later == pytest.approx(span[2] + 0.3)  # and not the cached one


def test_silences_vary_up_to_a_quarter_second_alike_in_every_condition(data):
    spans = joined(data, Condition.CLEAN, 12).spans
    silences = spans["end"] - spans["start"] - 4 - 2 * 0.66
    assert 0 <= silences.min() < 0.08
    assert 0.17 < silences.max() <= 0.25
    np.testing.assert_array_equal(spans, joined(data, Condition.HUM, 12).spans)


def test_an_odessa_command_follows_its_own_speakers_name(data):
    clips = command_sets.odessa(data).clips
    commands = [([take.name for take in clip.takes], clip.wanted) for clip in clips if clip.wanted]
    assert sorted(commands) == [
        (["Odessa1.wav", "TurnOffTheLights1.wav"], ("off",)),
        (["Odessa1.wav", "TurnOnTheLights1.wav"], ("on",)),
        (["Odessa_1.wav", "LightsOff_1.wav"], ("off",)),
        (["Odessa_1.wav", "LightsOn_1.wav"], ("on",)),
    ]
    assert Counter(clip.kind for clip in clips if not clip.wanted) == {
        "name with other words": 1,
        "command alone": 4,
        'command after "alexa"': 4,
    }


def test_a_speaker_without_the_name_is_refused(data):
    (data.root / "odessa/b/Odessa_1.wav").unlink()
    with pytest.raises(InputError, match="odessa/b: lacks the name"):
        command_sets.odessa(data)


def test_a_spanish_take_is_known_by_its_word_even_where_that_is_misspelt(data):
    for take in "50_ANA_001", "APAGAR_ANA_001", "ENCENDEDR_LUIS":
        write(data.root / f"spanish/{take}.wav", np.zeros(160))
    clips = command_sets.spanish(data).clips
    named = [(one.takes[1].stem[:2], one.speaker, one.wanted) for one in clips if one.takes[1:]]
    assert named == [("AP", "ANA", ("off",)), ("EN", "LUIS", ("on",)), ("50", "ANA", ())]
    assert [one.wanted for one in clips if not one.takes[1:]] == [(), ()]


def test_up_and_down_stand_for_brighter_and_dimmer_and_other_words_for_nothing(data):
    for number in range(2, 5):
        write(data.root / f"phrases/jarvis/{number}.wav", np.zeros(160))
    words = command_sets.words(data)
    wanted = {one.takes[1].parent.name: one.wanted for one in words.clips if one.takes[1:]}
    commands = {"on": ("on",), "off": ("off",), "up": ("brighter",), "down": ("dimmer",)}
    assert wanted == commands | dict.fromkeys(["left", "right", "yes", "no", "go"], ())
    assert words.settings.commands.dimmer == ("down",)
