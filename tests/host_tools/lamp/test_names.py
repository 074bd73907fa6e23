import re

import pytest

from wakelamp.errors import InputError
from wakelamp.lamp import names as lamp_names
from wakelamp.lamp.definition import wanted_phrases
from wakelamp.lamp.settings import Settings
from wakelamp.language import g2p


def test_each_name_has_a_switch_position_with_an_on_and_an_off():
    settings = Settings(names=["Oscar", " Mary  Jane"], commands={"on": "Wake up", "off": "sleep"})
    assert [(p.text, p.position, p.action) for p in wanted_phrases(settings)[:4]] == [
        ("oscar wake up", 0, "on"),
        ("oscar sleep", 0, "off"),
        ("mary jane wake up", 1, "on"),
        ("mary jane sleep", 1, "off"),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["Robert", "Lena", "Alice"],
        ["Anna", "Lena"],
        ["José", "Søren", "O'Malley"],
        ["Lumora", "R2D2"],
        ["Küche", "Hey Max", "BBC"],
    ],
)
def test_ordinary_and_invented_names_are_taken(names):
    texts = [phrase.text for phrase in wanted_phrases(Settings(names=names))]
    assert texts[: 2 * len(names) : 2] == [f"{name.lower()} turn on" for name in names]


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["Robert", "Al"], 'names[1] "Al" is too short'),
        (["Max"], 'three or more sounds, such as "Hey Max"'),
        (["MAX"], 'such as "HEY MAX"'),
        (["Lena", "Nina"], 'names[1] "Nina" sounds too like names[0] "Lena"'),
        (["Alice", "Robert", "Alex"], 'names[2] "Alex" sounds too like names[0] "Alice"'),
        (["Catherine", "Kathryn"], "too like"),
        (["Lena", "lena"], "too like"),
        (["Nora", "Eleanora"], "too like"),
        ([""], "has no words"),
        (["???"], "has no words"),
        (["Xqzt"], "cannot be pronounced in English"),
        (["Роберт"], "cannot be pronounced in English"),
        (["小明"], "cannot be pronounced in English"),
        (["Tom & Jerry"], "it holds '&'"),
        (["Robert\0"], "it holds '\\x00'"),
        (["Robert " * 10], "is too long"),
        (["Robert" * 100000], "is too long"),
    ],
)
def test_a_name_that_cannot_work_is_refused_with_the_reason(names, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as refusal:
        wanted_phrases(Settings(names=names))
    assert len(str(refusal.value)) < 250


def test_own_phonemes_make_any_spelling_a_name():
    settings = Settings(names=["小明"], pronunciations={"小明": "SH AW M IH NG"})
    assert " ".join(wanted_phrases(settings)[1].pronunciations[0]) == "SH AW M IH NG"


def test_a_guess_is_shown_with_the_way_to_correct_it_until_it_is_corrected(caplog):
    lamp_names.resolve(Settings(names=["Robert", "Saoirse"]))
    [warning] = caplog.messages
    assert 'names[1] "Saoirse"' in warning
    assert '"sur-shuh" (S ER SH AH), which is a guess' in warning
    assert 'saoirse = "PHONEMES" under [pronunciations]' in warning
    lamp_names.resolve(Settings(names=["Saoirse"], pronunciations={"saoirse": "S IH R SH AH"}))
    assert caplog.messages == [warning]


def test_loading_a_lamp_sounds_out_each_unknown_word_once(monkeypatch):
    asked, guess = [], g2p.guess
    monkeypatch.setattr(g2p, "guess", lambda word: asked.append(word) or guess(word))
    commands = {"on": ["light the flurble", "flurble (on|up)"], "off": "flurble off"}
    wanted_phrases(Settings(names=["Zorblatt"], group="Lumora", commands=commands))
    assert asked == ["zorblatt", "lumora", "flurble"]


def test_a_pronunciation_that_no_phrase_uses_gets_a_warning(caplog):
    wanted_phrases(Settings(pronunciations={"Lenna": "L EY N AH"}))
    assert "pronunciations.lenna is in no phrase" in caplog.text


def test_a_given_phrase_may_be_short_and_moves_no_relay():
    phrases = wanted_phrases(Settings(), ["Alexa", "go", "ALEXA!"])
    assert [(p.text, p.action) for p in phrases] == [("alexa", None), ("go", None)]


def test_given_phrases_that_would_always_tie_are_refused():
    with pytest.raises(InputError, match='"good knight" sounds as "good night" does'):
        wanted_phrases(Settings(), ["good night", "good knight"])
