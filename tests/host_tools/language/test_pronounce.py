import pytest

from wakelamp.errors import InputError
from wakelamp.language.pronounce import MAX_PRONUNCIATIONS, ipa, pronunciations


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


def test_a_word_outside_the_dictionary_is_sounded_out():
    assert variants("blimpet") == ["B L IH M P IH T"]


def test_own_phonemes_are_used_as_given():
    assert variants("Robert off", {"robert": [("R", "OW", "B", "EH", "R")]}) == ["R OW B EH R AO F"]


def test_without_espeak_an_unknown_word_names_both_ways_out(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"'blimpet' needs espeak-ng.*\[pronunciations\]"):
        variants("blimpet")


def test_a_corpus_whose_words_are_all_known_needs_no_espeak(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert ipa([]) == []
