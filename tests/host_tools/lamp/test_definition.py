import json
import shutil

import pytest

from wakelamp.errors import InputError
from wakelamp.lamp import model
from wakelamp.lamp.definition import resolve
from wakelamp.language.phrases import PHONEMES, Action

OSCAR = {"oscar turn off": "AO S K ER T ER N AO F", "oscar turn on": "AO S K ER T ER N AA N"}


@pytest.fixture
def tuned_for(folder):
    """Writes a model with thresholds 10, 11 and so on, and a typed rule of -2 a phoneme."""

    def write(phrases):
        copy = shutil.copytree(model.SHIPPED, folder / "tuned")
        description = json.loads((copy / "model.json").read_text(encoding="utf-8"))
        description["typed"] = {"base": 0, "phonemes": [-2] * len(PHONEMES)}
        description["phrases"] = [
            {"text": text, "pronunciations": [way], "threshold": 10 + head}
            for head, (text, way) in enumerate(phrases.items())
        ]
        (copy / "model.json").write_text(json.dumps(description), encoding="utf-8")
        return copy

    return write


def summary(lamp):
    return [(p.text, p.head, p.threshold, p.position, p.action) for p in lamp.phrases]


def test_with_no_lamp_toml_the_shipped_model_serves_its_three_names():
    lamp = resolve(None, [])
    assert lamp.names == ("Robert", "Lena", "Alice")
    assert [phrase.position for phrase in lamp.phrases] == [0, 0, 1, 1, 2, 2]
    assert {phrase.head for phrase in lamp.phrases} == set(range(6))


def test_one_lamp_mixes_typed_and_tuned_names(tuned_for, lamp_toml):
    tuned_for(OSCAR)
    lamp_toml('names = ["Lena", "OSCAR"]\nmodel = "tuned"')
    assert summary(resolve(None, [])) == [
        ("lena turn on", None, -18, 0, Action.ON),
        ("lena turn off", None, -18, 0, Action.OFF),
        ("oscar turn on", 1, 11, 1, Action.ON),
        ("oscar turn off", 0, 10, 1, Action.OFF),
    ]


def test_a_model_option_moves_the_relay_only_for_the_lamps_own_phrases(tuned_for, lamp_toml):
    folder = tuned_for(OSCAR)
    assert [phrase.action for phrase in resolve(folder, []).phrases] == [Action.NONE] * 2
    lamp_toml('names = ["Lena", "Oscar"]')
    lamp = resolve(folder, [])
    assert [row[3:] for row in summary(lamp)] == [(1, Action.OFF), (1, Action.ON)]
    with pytest.raises(InputError, match=r"Use 1 \(Oscar\)"):
        lamp.check_switch(0)


def test_a_given_phrase_uses_its_head_if_it_has_one_and_never_the_relay(tuned_for, lamp_toml):
    lamp_toml('names = ["Oscar"]')
    assert summary(resolve(tuned_for(OSCAR), ["Oscar, turn on!", "Alexa"])) == [
        ("oscar, turn on!", 1, 11, 0, Action.NONE),
        ("alexa", None, -12, 0, Action.NONE),
    ]


@pytest.mark.parametrize(("phonemes", "head"), [("AO S K ER", 0), ("OW S K AA R", None)])
def test_a_head_serves_only_the_ways_that_it_was_tuned_on(tuned_for, lamp_toml, phonemes, head):
    tuned_for(OSCAR)
    lamp_toml(f'names = ["Oscar"]\nmodel = "tuned"\n[pronunciations]\nOscar = "{phonemes}"')
    off = resolve(None, []).phrases[1]
    assert (off.head, off.pronunciations) == (head, (tuple(f"{phonemes} T ER N AO F".split()),))


@pytest.mark.parametrize(("sensitivity", "shift"), [(0, 4), (0.5, 0), (0.75, -2), (1, -4)])
def test_sensitivity_moves_typed_and_tuned_thresholds(tuned_for, lamp_toml, sensitivity, shift):
    lamp_toml(f"sensitivity = {sensitivity}")
    lamp = resolve(tuned_for(OSCAR), ["oscar turn off", "alexa"])
    assert [phrase.threshold for phrase in lamp.phrases] == [10 + shift, -12 + shift]


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        ("network.tflite", lambda content: content[:-1], "network.tflite is damaged"),
        ("model.json", lambda content: content[:40], "model.json is damaged"),
        ("model.json", lambda _: b"\xff\xfe", "model.json is damaged"),
        ("model.json", lambda text: text.replace(b'"format": ', b'"format": 9'), "format"),
        ("model.json", lambda text: text.replace(b"AO S K", b"AO Q K"), "phonemes"),
    ],
)
def test_a_damaged_model_gets_one_line(wakelamp, tuned_for, file, damage, cause):
    path = tuned_for(OSCAR) / file
    path.write_bytes(damage(path.read_bytes()))
    assert cause in wakelamp("detect", "a.wav", "--model", "tuned").refusal


def test_a_model_with_more_phrases_than_heads_gets_one_line(wakelamp, tuned_for):
    tuned_for({f"lamp {number}": "L AE M P" for number in range(7)})
    assert "damaged" in wakelamp("detect", "a.wav", "--model", "tuned").refusal


def test_a_missing_model_gets_one_line(wakelamp, lamp_toml):
    lamp_toml('model = "gone"')
    assert "gone/model.json: No such file" in wakelamp("detect", "a.wav").refusal
