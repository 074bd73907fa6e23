import pytest

from tests.support.model_folders import FORMAT_2, copy_model
from wakelamp.errors import InputError
from wakelamp.lamp.definition import resolve
from wakelamp.language.phrases import Head

OSCAR = {"oscar": "AO S K ER"}
WHOLE = {"oscar turn off": "AO S K ER T ER N AO F", "oscar turn on": "AO S K ER T ER N AA N"}
COMMANDS = ["on", "off", "brighter", "dimmer"]


@pytest.fixture
def tuned_for(folder):
    """Writes a model whose heads score 0 at 10, 11 and so on. Single words are names."""

    def write(phrases):
        tuned = [
            {"text": text, "pronunciations": [way], "threshold": head, "is_name": " " not in text}
            for head, (text, way) in enumerate(phrases.items(), 10)
        ]
        return copy_model(folder / "tuned", FORMAT_2, phrases=tuned)

    return write


def test_with_no_lamp_toml_the_shipped_model_serves_its_three_names():
    lamp = resolve(None, [])
    assert lamp.names == ("Robert", "Lena", "Alice")
    assert [phrase.position for phrase in lamp.phrases[:6]] == [0, 0, 1, 1, 2, 2]
    assert [phrase.action for phrase in lamp.phrases_at(1).values()] == COMMANDS
    assert all(phrase.head for phrase in lamp.phrases[:6])
    assert {phrase.threshold for phrase in lamp.phrases} == {0}


def test_one_lamp_mixes_typed_and_tuned_names(tuned_for, lamp_toml):
    tuned_for(OSCAR)
    lamp_toml('names = ["Lena", "OSCAR"]\nmodel = "tuned"')
    heads = {(phrase.name, phrase.position, phrase.head) for phrase in resolve(None, []).phrases}
    assert heads == {("lena", 0, None), ("oscar", 1, Head(0, 10))}


def test_a_head_for_a_whole_sentence_serves_the_command_that_has_that_wording(tuned_for, lamp_toml):
    tuned_for(WHOLE)
    lamp_toml('names = ["Oscar"]\nmodel = "tuned"\n[commands]\non = ["wake up", "turn on"]')
    heads = {phrase.action: phrase.head for phrase in resolve(None, []).phrases}
    assert (heads["on"], heads["dimmer"]) == (Head(1, 11), None)


@pytest.mark.parametrize(("tuned", "actions"), [(OSCAR, COMMANDS), (WHOLE, COMMANDS[:2])])
def test_a_model_option_acts_only_for_the_lamps_own_phrases(tuned_for, lamp_toml, tuned, actions):
    folder = tuned_for(tuned)
    assert [phrase.action for phrase in resolve(folder, []).phrases] == [None] * len(actions)
    lamp_toml('names = ["Lena", "Oscar"]')
    lamp = resolve(folder, [])
    assert [(one.position, one.action) for one in lamp.phrases] == [(1, one) for one in actions]
    with pytest.raises(InputError, match=r"Use 1 \(Oscar\)"):
        lamp.check_switch(0)


def test_a_given_phrase_uses_its_head_if_it_has_one_and_never_the_relay(tuned_for, lamp_toml):
    lamp_toml('names = ["Oscar"]')
    lamp = resolve(tuned_for(WHOLE | OSCAR), ["Oscar, turn on!", "Oscar"])
    assert [(phrase.text, phrase.head, phrase.action) for phrase in lamp.phrases] == [
        ("oscar, turn on!", Head(1, 11), None),
        ("oscar", None, None),  # a name's head expects a command
    ]


@pytest.mark.parametrize(("phonemes", "head"), [("AO S K ER", Head(0, 10)), ("OW S K AA R", None)])
def test_a_head_serves_only_the_ways_that_it_was_tuned_on(tuned_for, lamp_toml, phonemes, head):
    tuned_for(OSCAR)
    lamp_toml(f'names = ["Oscar"]\nmodel = "tuned"\n[pronunciations]\nOscar = "{phonemes}"')
    off = resolve(None, []).phrases[1]
    assert (off.head, off.pronunciations) == (head, (tuple(phonemes.split()),))


@pytest.mark.parametrize(("sensitivity", "shift"), [(0, 4), (0.5, 0), (0.75, -2), (1, -4)])
def test_sensitivity_moves_typed_and_tuned_thresholds(tuned_for, lamp_toml, sensitivity, shift):
    lamp_toml(f"sensitivity = {sensitivity}")
    lamp = resolve(tuned_for(WHOLE), ["oscar turn off", "alexa"])
    assert [phrase.threshold for phrase in lamp.phrases] == [shift, shift]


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
