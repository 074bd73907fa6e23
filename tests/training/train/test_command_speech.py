from collections import Counter

import numpy as np
import pytest

from wakelamp.language.numbers import cardinal
from wakelamp_training.augment.streams import Stream
from wakelamp_training.corpora.speech import Spoken, labelled
from wakelamp_training.features import clips
from wakelamp_training.train.command_speech import competitors, mixture
from wakelamp_training.trials.scripts import Script, number_scripts
from wakelamp_training.trials.utterances import AlignedUtterance, usual_labels

CLIP = clips.from_power(np.ones((2, 300, 40), np.float32))


def texts(said):
    return [" ".join(words) for words in competitors(tuple(said.split()))]


def sentence(text, name=range(1), wording=range(1, 3)):
    words = tuple(text.split())
    return AlignedUtterance(
        CLIP, Script(words, name, wording), tuple(range(0, 30 * len(words), 30)), ""
    )


def test_a_wordings_competitors_are_its_opposite_and_near_misses_but_never_its_own_command():
    assert texts("turn on the lights")[0] == "turn off the lights"
    assert "turn in" in texts("turn on")
    assert "turn on the light" not in texts("turn on the lights")
    assert "turn on" in texts("turn in")
    assert "up" in texts("off")
    assert texts("good morning") == []


@pytest.mark.parametrize(
    ("said", "competitor"),
    [
        ("oscar turn on please", "oscar turn off please"),
        ("oscar turn on oscar dimmer", "oscar turn off oscar dimmer"),
    ],
)
def test_a_competitor_differs_in_the_first_wording_alone(said, competitor):
    *_, made_up = mixture([Spoken(CLIP, "a cat")] * 10, [[sentence(said)]])[1]
    assert made_up.competitors[0] == usual_labels(tuple(competitor.split()))


def test_a_word_with_more_takes_is_not_added_more_often():
    speech = [Spoken(CLIP, word) for word in ["up"] * 2000 + ["off"] * 500]
    added = Counter(one.text for one in mixture(speech, [])[1])
    assert added["up"] == added["off"] > 0


def test_a_stream_holds_an_nbest_list_only_for_competitors_that_its_steps_could_hold():
    stream = Stream()
    stream.add(CLIP.power(), b"\1\2", [b"\1\3", b"\1\2" * 50])
    stream.add(CLIP.power(), b"\4\5", [b"\1\2" * 50])
    spans, labels = stream.nbest_lists()
    assert (spans.tolist(), labels.tolist()) == ([[0, 100, 2, 0], [0, 100, 2, 1]], [1, 2, 1, 3])


def test_only_the_whole_name_again_begins_a_second_command():
    assert sentence("oscar turn on oscar dimmer").is_chained
    assert not sentence("the temple of the lord", range(2), range(2, 3)).is_chained


def test_one_rare_clip_does_not_swamp_the_corpus():
    mixed = mixture([Spoken(CLIP, "a cat")] * 2000 + [Spoken(CLIP, "light")], [])[1]
    assert Counter(one.text for one in mixed)["light"] == 30


@pytest.mark.parametrize(
    ("said", "others"),
    [
        ("in fifteen minutes", ["in fifty minutes"]),
        (
            "he set off at ninety",
            ["he set on at ninety", "he set up at ninety", "he set off at nineteen"],
        ),
        ("in twelve minutes", []),
    ],
)
def test_a_sentence_competes_with_those_that_differ_in_one_telling_word(said, others):
    [spoken], _ = mixture(labelled([CLIP], [said]), [])
    assert spoken.competitors == tuple(usual_labels(tuple(one.split())) for one in others)


def test_every_teen_and_its_ten_are_scripted_before_minutes():
    said = {" ".join(one.words[-2:]) for one in number_scripts(400, 0)}
    assert {f"{cardinal(one)} minutes" for one in (*range(13, 20), *range(30, 91, 10))} <= said
