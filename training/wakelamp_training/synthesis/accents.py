"""How accents and first languages change English phonemes."""

import numpy as np

from wakelamp.language.phrases import Pronunciation
from wakelamp.language.pronounce import VOWELS
from wakelamp_training.sampling import pick

# What a phoneme is often heard as. A tapped R, as in India, Spain and Scotland, is a quick D.
_SHIFTS = {
    "AA": "AO AH AE", "AE": "AA EH", "AH": "AA EH IH", "AO": "AA OW", "AW": "AA OW", "AY": "AA OY",
    "EH": "AE EY IH", "ER": "AH EH AO", "EY": "EH AY", "IH": "IY EH", "IY": "IH EY", "OW": "AO",
    "UH": "UW", "UW": "UH", "B": "P V", "CH": "SH", "D": "T", "DH": "D Z", "G": "K",
    "JH": "CH ZH Y", "K": "G", "NG": "N", "P": "B", "R": "D L", "S": "Z", "SH": "S", "T": "D",
    "TH": "T S F", "V": "W B F", "W": "V", "Z": "S", "ZH": "SH JH",
}  # fmt: skip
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
    phonemes: Pronunciation, rng: np.random.Generator, share: float = _SHIFTED_SHARE
) -> Pronunciation:
    return tuple(
        pick(_SHIFTS.get(phoneme, phoneme).split(), rng) if rng.random() < share else phoneme
        for phoneme in phonemes
    )


def skeleton(phonemes: Pronunciation) -> Pronunciation:
    """The consonants that survive most accents."""
    kept = (_CLASSES.get(phoneme, phoneme) for phoneme in phonemes if phoneme not in VOWELS)
    return tuple(filter(None, kept))


def manners(phonemes: Pronunciation) -> tuple[str, ...]:
    """How the skeleton is made, and where the vowels are. That much carries across a room."""
    classes = ((_CLASSES | _AFFRICATES).get(phoneme, phoneme) for phoneme in phonemes)
    return tuple(filter(None, (_MANNERS.get(one, "hiss") for one in classes)))
