from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import pronunciation
from wakelamp.errors import InputError
from wakelamp.language import cmudict, foreign, g2p
from wakelamp.language.phrases import PHONEMES
from wakelamp.language.pronounce import dictionary

WORD_LIST = Path("/usr/share/dict/american-english")


def test_held_out_names_are_guessed_no_worse_than_by_espeak():
    names = pronunciation.names_among(pronunciation.held_out_words(), WORD_LIST)
    ours, theirs = pronunciation.compare(names).values()
    assert len(names) > 500
    assert ours.word_error <= theirs.word_error
    assert ours.phoneme_error <= theirs.phoneme_error


def test_errors_count_against_the_nearest_of_a_words_pronunciations():
    guesses = [("R", "IY", "D"), ("R", "EH", "D"), ("K", "AA", "T", "S")]
    found = pronunciation.errors(["read", "read", "cat"], guesses)
    assert (found.word_error, found.phoneme_error) == (1 / 3, 2 / 9)


def test_a_word_is_held_out_with_its_plural_and_possessive():
    for word in pronunciation.held_out_words()[:50]:
        assert all(cmudict.is_held_out(word + ending) for ending in ("s", "'s", "s'"))


@settings(deadline=None, derandomize=True, max_examples=50)
@given(st.text(max_size=20) | st.text("ab'éłß", min_size=60, max_size=200))
def test_any_text_gives_phonemes(text):
    assert set(g2p.guess(text)) <= set(PHONEMES)


def test_every_languages_rules_give_phonemes_for_every_latin_letter():
    letters = "".join(filter(str.islower, map(chr, range(0x250))))
    for code in {*filter(None, map(foreign.language, letters))}:
        assert set() < set(foreign.sound_out(letters, code)) <= set(PHONEMES)


def test_searching_the_dictionary_finds_what_parsing_it_does():
    words = [*dictionary()]
    for word in [*words[::101], words[-1]]:
        assert cmudict.look_up(word) == dictionary()[word]
    assert not any(map(cmudict.look_up, ["", "read(2)", "zzzzzz", "é"]))


def test_a_model_that_is_cut_off_is_refused(tmp_path):
    (tmp_path / "g2p.bin").write_bytes(g2p.MODEL.read_bytes()[:-1])
    with pytest.raises(InputError, match="damaged"):
        g2p.guess("lamp", tmp_path / "g2p.bin")
