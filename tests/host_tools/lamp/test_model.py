"""Model folders, beginning with version 0.1's shipped one, kept without its float weights."""

import hashlib
import io
import shutil
from pathlib import Path

import numpy as np
import pytest

import wakelamp
from tests.support.model_folders import FORMAT_2, copy_model
from wakelamp.engine import verifier
from wakelamp.errors import InputError
from wakelamp.lamp import model


def heard(folder, phrases=()):
    return list(wakelamp.load(folder, phrases=phrases).detect(FORMAT_2 / "robert.flac"))


def stored(weights):
    np.savez(file := io.BytesIO(), **weights)
    return file.getvalue()


def with_verifier(contents):
    folder = copy_model("own", FORMAT_2, verifier_sha256=hashlib.sha256(contents).hexdigest())
    (folder / model.VERIFIER_FILE).write_bytes(contents)
    return folder


@pytest.mark.parametrize(
    ("phrases", "actions"),
    [([], ["on", "off"]), (["robert turn on", "robert turn off"], [None] * 2)],
)
def test_a_folder_in_format_2_still_hears_its_phrases_and_the_same_once_saved_again(
    phrases, actions
):
    events = heard(FORMAT_2, phrases)
    assert [event.phrase for event in events] == ["robert turn on", "robert turn off"]
    assert [event.action for event in events] == actions
    assert [event.time_s for event in events] == pytest.approx([2.64, 6.0], abs=0.35)  # as it did
    assert heard(copy_model("again", FORMAT_2), phrases) == events


@pytest.mark.parametrize("is_shipped", [True, False], ids=["the released encoder", "its own"])
def test_a_folder_in_format_3_still_hears_and_keeps_its_heads(is_shipped):
    folder = Path(shutil.copytree(FORMAT_2.with_name("model-format-3"), "old"))
    if not is_shipped:
        description = folder / model.DESCRIPTION_FILE
        description.write_text(description.read_text().replace("f36cdafe", "00000000"))
    assert [event.action for event in heard(folder)] == ["on", "off"]
    loaded = model.load(folder)
    assert [phrase.name for phrase in loaded.tuned_names] == ["robert", "lena", "alice"]
    assert loaded.network.verifier["phoneme.kernel"][24:35].any() == is_shipped  # the evidence


def test_the_engine_goes_by_the_verifier_in_the_folder():
    doubting = verifier.untrained(40) | {"output.bias": np.float32([50] * 5)}
    assert heard(with_verifier(stored(doubting))) == []


@pytest.mark.parametrize(
    "contents",
    [
        b"",
        b"no archive",
        stored(verifier.untrained(40))[:-9],
        stored(verifier.untrained(41)),
        stored(verifier.untrained(40) | {"slopes": np.float32([0, np.nan])}),
        stored(verifier.untrained(40) | {"slopes": np.float32([0, 1e9])}),
    ],
    ids=["empty", "text", "cut off", "other labels", "not a number", "too large"],
)
def test_a_verifier_that_the_engine_cannot_use_is_refused(contents):
    with pytest.raises(InputError, match=r"verifier\.npz: is no verifier for this model"):
        model.load(with_verifier(contents))


def test_a_verifier_that_has_changed_is_refused():
    folder = with_verifier(stored(verifier.untrained(40)))
    (folder / model.VERIFIER_FILE).write_bytes(stored(model.load().network.verifier))
    with pytest.raises(InputError, match=r"verifier\.npz is damaged"):
        model.load(folder)


@pytest.mark.parametrize(
    ("decoding", "cause"),
    [
        ({"phonemes": ["AA"] * 39}, "decoding: .* must have AA once"),
        ({"phonemes": [*model.PHONEMES, "DX"]}, r"network\.tflite: the engine cannot run it"),
        ({"beam": -1}, r"decoding\.beam"),
        ({"offsets": {"command": 1e9}}, r"decoding\.offsets\.command"),
    ],
)
def test_constants_that_the_engine_cannot_use_are_named(decoding, cause):
    with pytest.raises(InputError, match=cause):
        model.load(copy_model("changed", FORMAT_2, decoding=decoding))
