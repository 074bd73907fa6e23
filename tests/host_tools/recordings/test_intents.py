"""`record` and `label`, with intents, slots and a group."""

from itertools import islice
from pathlib import Path

import pytest

from tests.support import intents
from tests.support.voices import said, scene
from wakelamp.lamp import matching
from wakelamp.lamp.definition import resolve
from wakelamp.recordings import dataset
from wakelamp.recordings.capture import prompts
from wakelamp.recordings.dataset import Notes

SET = Path("set")


def asked_for(lamp, count):
    return [*islice(prompts.commands(lamp.phrases, "Anna"), count)]


@pytest.mark.parametrize("text", [intents.NAMED_FAN, intents.NAMELESS_FAN], ids=["named", "not"])
def test_a_speaker_is_asked_for_every_value_and_for_near_misses_that_are_none(lamp_toml, text):
    lamp_toml(text)
    lamp = resolve()
    texts = asked_for(lamp, 150)
    assert texts == asked_for(lamp, 150)  # or a speaker who comes back could not go on
    meanings = [matching.match(lamp, text) for text in texts]
    assert {action for action, _ in meanings} == {"speed", "swing", "Stop now"}
    assert {slots.get("speed") for _, slots in meanings} == {None, 1, 2, 3, 4, 5}
    assert ("everybody stop the fan" in texts) == any(lamp.names)
    near = prompts.near_misses(lamp.phrases, lamp.phrases)
    assert f"{'matilda, ' * any(lamp.names)}don't stop the fan" in near


def test_a_dimmers_numbers_are_asked_for_in_short_sentences(lamp_toml):
    lamp_toml('names = ["Robert"]\n[hardware]\noutput = "pwm"')
    lamp = resolve()
    levels = [text for text in asked_for(lamp, 500) if text.endswith("percent")]
    assert len({matching.match(lamp, text)[1]["percent"] for text in levels}) >= 5
    assert sum(len(text.split()) for text in levels) / len(levels) < 5


def labelled(wakelamp, text, **notes):
    samples, [end] = scene(1, said(text, "rms"), 0.5)
    stored = dataset.add(SET, [samples], Notes(**notes))
    wakelamp("label", SET)
    [clip] = (clip for clip in dataset.load(SET).clips if clip.id == stored.id)
    [label] = clip.labels
    assert (label.start_s, label.end_s) == pytest.approx((1, end), abs=0.25)
    return label.text, clip.doubt or ""


@pytest.mark.parametrize(
    ("settings", "text", "is_doubted"),
    [
        (intents.NAMED_FAN, "robert speed three", True),
        (intents.NAMED_FAN, "everybody stop the fan", False),
        (intents.NAMELESS_FAN, "swing to the right quickly", True),
        (intents.HOUSE, "matilda paint the garden gate", False),
    ],
    ids=["slot", "group", "no name", "300 intents"],
)
def test_a_label_has_the_words_said_and_a_person_checks_slots_that_the_model_chose(
    wakelamp, lamp_toml, settings, text, is_doubted
):
    lamp_toml(settings)
    found, doubt = labelled(wakelamp, text)
    assert (found, "only the model's guess" in doubt) == (text, is_doubted)


def test_slots_that_were_asked_for_need_no_check_and_may_be_typed_as_figures(wakelamp, lamp_toml):
    lamp_toml(intents.NAMED_FAN)
    found = labelled(wakelamp, "matilda speed three", said=("Matilda, speed 3",))
    assert found == ("matilda speed three", "")


def test_a_sentence_of_many_seconds_is_labelled_from_end_to_end(wakelamp, lamp_toml):
    lamp_toml(intents.CAFE)
    text = (
        "matilda bring me seventy seven large cups of hot chocolate with twenty six lumps of "
        "brown sugar and a little bit of milk to table number twelve"
    )
    assert labelled(wakelamp, text, said=(text,))[0] == text
