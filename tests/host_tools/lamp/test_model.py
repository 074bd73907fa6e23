"""Model folders, beginning with version 0.1's shipped one, which is kept without its float weights.

The expected times and scores are what that version gave.
"""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import wakelamp
from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.lamp import model

FORMAT_2 = Path(__file__).parents[1] / "released/model-format-2"
SPEECH = FORMAT_2 / "robert.flac"


def heard(folder, phrases=()):
    events = wakelamp.load(folder, phrases=phrases).detect(SPEECH)
    return [(event.time_s, event.phrase, event.score) for event in events]


@pytest.fixture
def rewritten(tmp_path):
    """The same folder, saved in today's format, with some fields of `decoding` replaced."""

    def folder(**decoding):
        shutil.copy(FORMAT_2 / model.NETWORK_FILE, tmp_path)
        fields = json.loads(model.load(FORMAT_2).description.model_dump_json())
        assert fields["format"] == 3
        fields["decoding"] |= decoding
        (tmp_path / model.DESCRIPTION_FILE).write_text(json.dumps(fields))
        return tmp_path

    return folder


def test_a_folder_in_format_2_hears_as_it_did_and_the_same_once_saved_again(rewritten):
    expected = [(2.64, "robert turn on", 2.5), (6.0, "robert turn off", 4.01171875)]
    assert heard(FORMAT_2) == heard(rewritten()) == expected


@pytest.mark.parametrize(
    ("phrases", "digest"),
    [([], "4b5cbf1d88a83f29"), (["robert turn on", "turn off"], "12e8125e4cc7a27d")],
)
def test_a_folder_in_format_2_gives_every_score_that_it_gave(phrases, digest):
    detector, samples, scores = wakelamp.load(FORMAT_2, phrases=phrases), audio.read(SPEECH), []
    for start in range(0, len(samples), 480):
        detector.feed(samples[start : start + 480])
        scores.append([*detector.scores.values()])
    assert hashlib.sha256(np.array(scores, "<f4").tobytes()).hexdigest()[:16] == digest


def test_a_folder_in_format_2_gets_the_constants_that_were_compiled_in():
    description = model.load(FORMAT_2).description
    assert (description.typed.clear_phoneme, description.typed.missing_word) == (-1.1, -9)
    assert description.decoding.deciding.model_dump() == {
        "shortest_contest_steps": 4, "longest_contest_steps": 9, "unopposed_steps": 2,
        "rest_steps": 12, "sure_lead": 4, "typed_lead": 0.5, "tuned_lead": 2, "near_miss_range": 3,
    }  # fmt: skip


def test_the_engine_goes_by_the_constants_in_the_folder(rewritten):
    later = heard(rewritten(deciding={"shortest_contest_steps": 9}))
    assert [time_s for time_s, *_ in later] == [2.79, 6.15]


@pytest.mark.parametrize(
    ("decoding", "cause"),
    [
        ({"phonemes": ["AA"] * 39}, "decoding: .* must have AA once"),
        (
            {"phonemes": [*model.PHONEMES, "DX"]},
            r"network\.tflite: the engine cannot run it: it gi",
        ),
        ({"matching": {"hold_steps": 17}}, r"decoding\.matching\.hold_steps: .* 16"),
        ({"matching": {"hold_steps": 4}}, "hold_steps must be more than after_steps"),
        ({"deciding": {"sure_lead": -1}}, r"decoding\.deciding\.sure_lead"),
    ],
)
def test_constants_that_the_engine_cannot_use_are_named(rewritten, decoding, cause):
    with pytest.raises(InputError, match=cause):
        model.load(rewritten(**decoding))
