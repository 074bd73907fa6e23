"""Spells phonemes so that a reader of English can say them."""

from collections.abc import Sequence

from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import VOWELS

# Any other phoneme is spelt as its symbol.
_SPELLINGS = {
    "AA": "ah", "AE": "a", "AH": "uh", "AO": "aw", "AW": "ow", "AY": "eye", "ER": "ur", "EY": "ay",
    "IY": "ee", "OW": "oh", "UH": "uu", "UW": "oo", "DH": "th", "HH": "h", "JH": "j",
}  # fmt: skip
_BEFORE_CONSONANT = _SPELLINGS | {"EH": "e", "IH": "i"}
_ONSET_PAIRS = {
    *((first, "R") for first in ("B", "D", "F", "G", "K", "P", "T", "TH")),
    *((first, "L") for first in ("B", "F", "G", "K", "P")),
}


def _syllables(word: Pronunciation) -> list[Pronunciation]:
    starts = [0]
    for vowel in [at for at, phoneme in enumerate(word) if phoneme in VOWELS][1:]:
        has_onset = word[vowel - 1] not in VOWELS | {"NG"}
        starts.append(vowel - has_onset - (word[max(vowel - 2, 0) : vowel] in _ONSET_PAIRS))
    return [word[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _spell(syllable: Pronunciation) -> str:
    spellings = _SPELLINGS if syllable[-1] in VOWELS else _BEFORE_CONSONANT
    spelt = "".join(spellings.get(phoneme, phoneme.lower()) for phoneme in syllable)
    return spelt if syllable[0] == "AY" else spelt.replace("eye", "igh")


def respell(words: Sequence[Pronunciation]) -> str:
    """Put hyphens between syllables, as in "rah-burt". The lamp ignores stress."""
    return " ".join("-".join(map(_spell, _syllables(word))) for word in words if word)
