from collections import Counter

import numpy as np
import pytest

from wakelamp_training.augment.streams import Stream
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features import clips
from wakelamp_training.train.command_speech import mixture, rivals
from wakelamp_training.trials.sayings import Saying, usual_labels

CLIP = clips.from_power(np.ones((2, 300, 40), np.float32))


def texts(said):
    return [" ".join(words) for words in rivals(tuple(said.split()))]


def sentence(text):
    words = tuple(text.split())
    return Saying(CLIP, words, tuple(range(0, 30 * len(words), 30)), range(1))


def test_a_wordings_rivals_are_its_opposite_and_near_misses_but_never_its_own_command():
    assert texts("turn on the lights")[0] == "turn off the lights"
    assert "turned on the light" in texts("turn on the lights")
    assert "turn on the light" not in texts("turn on the lights")
    assert "turn on" in texts("turned on")
    assert "up" in texts("off")
    assert texts("good morning") == []


@pytest.mark.parametrize(
    ("said", "rival"),
    [
        ("oscar turn on please", "oscar turn off please"),
        ("oscar turn on oscar dimmer", "oscar turn off oscar dimmer"),
    ],
)
def test_a_rival_differs_in_the_first_wording_alone(said, rival):
    *_, made_up = mixture([Spoken(CLIP, "a cat")] * 10, [[sentence(said)]])
    assert made_up.rivals[0] == usual_labels(tuple(rival.split()))


def test_the_second_of_two_commands_has_the_first_wording_before_it():
    second = sentence("oscar turn on oscar dimmer").second()
    assert second.words[: second.name.stop] == ("turn", "on", "oscar")
    assert (second.command, second.is_chained) == (("dimmer",), False)


def test_a_word_with_more_takes_is_not_added_more_often():
    speech = [Spoken(CLIP, word) for word in ["up"] * 2000 + ["off"] * 500]
    added = Counter(one.text for one in mixture(speech, [])[len(speech) :])
    assert added["up"] == added["off"] > 0


def test_a_stream_holds_a_contest_only_for_rivals_that_its_steps_could_hold():
    stream = Stream()
    stream.add(CLIP.power(), b"\1\2", [b"\1\3", b"\1\2" * 50])
    stream.add(CLIP.power(), b"\4\5", [b"\1\2" * 50])
    spans, labels = stream.contests()
    assert (spans.tolist(), labels.tolist()) == ([[0, 100, 2, 0], [0, 100, 2, 1]], [1, 2, 1, 3])
