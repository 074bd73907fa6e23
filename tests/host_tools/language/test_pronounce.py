import subprocess
import sys

import pytest

from wakelamp.errors import InputError
from wakelamp.language.pronounce import (
    MAX_PRONUNCIATIONS,
    Pronouncer,
    ipa,
    keys,
    pronunciations,
    word_pronunciations,
)


def guesses(text, own):
    return Pronouncer(own).pronounce(text).guesses


def variants(text, own=None):
    return [" ".join(variant) for variant in pronunciations(text, own)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("smart mirror", ["S M AA R T M IH R ER", "S M AA T M IH R AH"]),
        ("Robert", ["R AA B ER T", "R AA B AH T"]),
        ("near", ["N IH R", "N IH AH"]),
        ("turn", ["T ER N"]),
        ("alert", ["AH L ER T"]),
        ("Maria", ["M ER IY AH"]),
    ],
)
def test_speakers_who_drop_their_r_are_listened_for(text, expected):
    assert variants(text) == expected


def test_the_dictionarys_variants_are_combined():
    assert set(variants("Alice on")) == {
        "AE L AH S AA N",
        "AE L AH S AO N",
        "AE L IH S AA N",
        "AE L IH S AO N",
    }


def test_the_cap_keeps_each_words_second_way():
    found = variants("Alice on on on on")
    assert len(found) == MAX_PRONUNCIATIONS
    assert found[0] == "AE L AH S" + " AA N" * 4
    assert "AE L IH S" + " AA N" * 4 in found


def test_a_phrase_with_a_billion_ways_is_still_answered():
    assert len(variants("a " * 30)) == MAX_PRONUNCIATIONS


def test_case_accents_and_punctuation_change_nothing():
    assert variants("  ZOË, don\u2019t!") == variants("zoe don't")


@pytest.mark.parametrize(
    ("word", "expected"),
    [("Leenah", "L IY N AH"), ("Wakelamp", "W EY K L AE M P"), ("Lampy's", "L AE M P IY Z")],
)
def test_a_word_outside_the_dictionary_is_sounded_out_with_no_program(monkeypatch, word, expected):
    monkeypatch.setenv("PATH", "")
    assert variants(word) == [expected]
    assert list(guesses(word, {})) == [word]


def test_a_word_of_a_corpus_may_hold_digits():
    assert word_pronunciations("r2d2") == [pronunciations("are two dee two")[0]]


def test_own_phonemes_are_used_as_given():
    assert variants("Robert off", {"robert": [("R", "OW", "B", "EH", "R")]}) == ["R OW B EH R AO F"]


def test_training_is_told_to_install_espeak(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="espeak-ng is not installed"):
        ipa(["blimpet"])


def test_a_corpus_whose_words_are_all_known_needs_no_espeak(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert ipa([]) == []


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("J.A.R.V.I.S.", ["jarvis", "j. a. r. v. i. s."]),
        ("U.K. lamp", ["you kay lamp"]),
        ("Room 101", ["room one oh one", "room one hundred and one", "room a hundred and one"]),
        ("1984", ["nineteen eighty four"]),
        ("Agent 007", ["agent double oh seven", "agent zero zero seven"]),
        ("1,000 watts", ["one thousand watts"]),
        ("Lamp 2.0", ["lamp two point oh"]),
        ("21st floor", ["twenty first floor"]),
        ("80s lamp", ["eighties lamp"]),
        ("Henry VIII", ["henry the eighth", "henry eight"]),
        ("henry the viii", ["henry the eighth"]),
        ("George VI", ["george the sixth"]),
        ("LED lamp", ["el ee dee lamp"]),
        ("LED LAMP", ["el ee dee lamp"]),
        ("USA lamp", ["usa lamp"]),
        ("ROBERT", ["robert"]),
        ("HEY MAX", ["hey max"]),
        ("R2D2's lamp", ["are two dee two's lamp"]),
        ("Dr. Who", ["doctor who"]),
        ("St Mary St", ["saint mary street"]),
        ("Prof Plum", ["professor plum"]),
        ("No. 5", ["number five"]),
        ("José", ["jose"]),
    ],
)
def test_text_is_read_as_people_say_it_and_is_no_guess(text, readings):
    found = variants(text)
    assert found[0] == variants(readings[0])[0]
    assert {variants(reading)[0] for reading in readings} <= set(found)
    assert not guesses(text, {})


@pytest.mark.parametrize(
    ("text", "word", "reading"),
    [
        ("Saoirse", "Saoirse", "S ER SH AH"),
        ("Küche", "Küche", "K UH SH AH"),
        ("Łukasz", "Łukasz", "W UW K AA SH"),
        ("Rosé", "Rosé", "R OW Z EY"),
        ("Søren", "Søren", "S ER R EH N"),
        ("Małgorzata", "Małgorzata", "M AA W G AO ZH AA T AA"),
        ("Çağla", "Çağla", "CH AA L AA"),
        ("Benoît", "Benoît", "B AH N W AA"),
        ("Schäfer", "Schäfer", "SH EH F ER"),
        ("Henry V", "V", "HH EH N R IY DH AH F IH F TH"),
        ("Hey MAX", "MAX", "HH EY M AE K S"),
        ("C3PO", "C3PO", "S IY TH R IY P IY OW"),
    ],
)
def test_a_doubtful_word_is_read_and_called_a_guess(monkeypatch, text, word, reading):
    monkeypatch.setenv("PATH", "")
    assert reading in variants(text)
    assert list(guesses(text, {})) == [word]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("J.A.R.V.I.S.", "jarvis"),
        ("101", "101"),
        ("VIII", "viii"),
        ("LED", "led"),
        ("Küche", "kuche"),
    ],
)
def test_own_phonemes_override_every_kind_of_word(text, key):
    own = {key: [("B", "UW")]}
    assert variants(f"Hey {text}", own) == ["HH EY B UW"]
    assert key in keys(text)
    assert not guesses(text, own)


def test_a_dictionary_name_loads_no_library_and_runs_no_program():
    script = (
        "import sys; from wakelamp.lamp import names, settings; names.resolve(settings.Settings());"
        "sys.exit('pocketsphinx' in sys.modules)"
    )
    subprocess.run(["env", "PATH=", sys.executable, "-c", script], check=True)
