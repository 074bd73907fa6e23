"""How accents and first languages change English phonemes."""

import numpy as np
from numpy.typing import NDArray

from wakelamp.language.phrases import PHONEMES, Pronunciation
from wakelamp.language.pronounce import VOWELS

_SHIFTED_SHARE = 0.25

# Consonants that accents swap share a class, and those that they drop have none.
_CLASSES = {
    "B": "P", "D": "T", "G": "K", "V": "F", "W": "F", "Z": "S", "ZH": "SH", "JH": "SH",
    "CH": "SH", "DH": "T", "TH": "T", "NG": "N", "R": "", "Y": "", "HH": "",
}  # fmt: skip
# How each class is made. No accent turns one manner into another.
_MANNERS = dict.fromkeys("PTK", "stop") | dict.fromkeys("MN", "nasal") | {"L": "liquid", "": ""}
_MANNERS |= dict.fromkeys(VOWELS, "vowel")
_AFFRICATES = {"CH": "T", "JH": "T"}  # a stop that is let go slowly becomes one of these


def accented(
    phonemes: Pronunciation,
    accents: NDArray[np.float32],
    rng: np.random.Generator,
    share: float = _SHIFTED_SHARE,
) -> Pronunciation:
    """Change or drop about this share of the phonemes, as the model's table says people do."""
    said: list[str] = []
    for phoneme in phonemes:
        label = PHONEMES.index(phoneme) + 1
        if rng.random() < share:
            odds = np.exp(-accents[: len(PHONEMES) + 1, label].astype(float))
            odds[label] = 0
            odds[0] = min(odds[0], odds[1:].sum() / 3)  # the encoder misses more than people drop
            label = int(rng.choice(len(odds), p=odds / odds.sum()))
        said += PHONEMES[label - 1 : label] if label else ()
    return tuple(said) or phonemes


def skeleton(phonemes: Pronunciation) -> Pronunciation:
    """The consonants that survive most accents."""
    kept = (_CLASSES.get(phoneme, phoneme) for phoneme in phonemes if phoneme not in VOWELS)
    return tuple(filter(None, kept))


def manners(phonemes: Pronunciation) -> tuple[str, ...]:
    """How the skeleton is made, and where the vowels are. That much carries across a room."""
    classes = ((_CLASSES | _AFFRICATES).get(phoneme, phoneme) for phoneme in phonemes)
    return tuple(filter(None, (_MANNERS.get(one, "hiss") for one in classes)))
