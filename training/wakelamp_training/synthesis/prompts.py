"""What a synthetic voice is asked to say, as text and as IPA."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wakelamp.language import pronounce
from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import VOWELS, Lexicon
from wakelamp_training.sampling import pick

_TO_IPA = {
    "AA": "ɑː", "AE": "æ", "AH": "ə", "AO": "ɔː", "AW": "aʊ", "AY": "aɪ", "B": "b", "CH": "tʃ",
    "D": "d", "DH": "ð", "EH": "ɛ", "ER": "ɚ", "EY": "eɪ", "F": "f", "G": "ɡ", "HH": "h",
    "IH": "ɪ", "IY": "iː", "JH": "dʒ", "K": "k", "L": "l", "M": "m", "N": "n", "NG": "ŋ",
    "OW": "oʊ", "OY": "ɔɪ", "P": "p", "R": "ɹ", "S": "s", "SH": "ʃ", "T": "t", "TH": "θ",
    "UH": "ʊ", "UW": "uː", "V": "v", "W": "w", "Y": "j", "Z": "z", "ZH": "ʒ",
}  # fmt: skip
_STRESSED = _TO_IPA | {"AH": "ʌ", "ER": "ɜː"}
_STRESS = "ˈ"
_READINGS: dict[str, dict[str, str]] = {"en-us": {}, "en-gb-x-rp": {}}  # by accent, then by word


@dataclass(frozen=True)
class Prompt:
    text: str | None  # None if the spelling would mislead a voice that reads text
    ipa: str


def _read(words: Sequence[str], accent: str) -> dict[str, str]:
    """Return espeak-ng's readings so far, which now include these words."""
    readings = _READINGS[accent]
    new = sorted({word for word in words if word not in readings})
    readings.update(zip(new, pronounce.ipa(new, accent), strict=True))
    return readings


def look_up(words: Sequence[str]) -> None:
    """Have espeak-ng read these ahead, since to start it for each takes longer than flite does."""
    for accent in _READINGS:
        _read(words, accent)


def _espeak(word: str, accent: str) -> str:
    return _read([word], accent)[word]


def _to_ipa(phonemes: Pronunciation, model: str) -> str:
    """ARPAbet here has no stress, so it goes on the syllable that has it in `model`."""
    before = pronounce.from_ipa(model.partition(_STRESS)[0]) if _STRESS in model else ()
    vowels = [at for at, phoneme in enumerate(phonemes) if phoneme in VOWELS] or [-1]
    stressed = vowels[min(sum(phoneme in VOWELS for phoneme in before), len(vowels) - 1)]
    return "".join(
        _STRESS + _STRESSED[phoneme] if at == stressed else _TO_IPA[phoneme]
        for at, phoneme in enumerate(phonemes)
    )


def _word(word: str, lexicon: Lexicon, accent: str, rng: np.random.Generator) -> str:
    """espeak-ng's reading, or else the dictionary's or the user's, which may differ from it."""
    if word not in lexicon and (accent != "en-us" or rng.random() < 0.5):
        return _espeak(word, accent)
    variants = lexicon.get(word) or pronounce.word_pronunciations(word)
    return _to_ipa(pick(variants, rng), _espeak(word, "en-us"))


def prompt(words: Sequence[str], lexicon: Lexicon, rng: np.random.Generator) -> Prompt:
    """One of the ways to say these words: American or British, with or without a comma."""
    accent = "en-us" if rng.random() < 0.7 else "en-gb-x-rp"
    marks = [""] * len(words)
    marks[0] = "," if rng.random() < 0.35 else ""
    marks[-1] = str(rng.choice([".", ".", "!", "?", ","]))
    pairs = list(zip(words, marks, strict=True))
    text = " ".join(word + mark for word, mark in pairs)
    ipa = " ".join(_word(word, lexicon, accent, rng) + mark for word, mark in pairs)
    return Prompt(None if lexicon.keys() & words else text, ipa)
