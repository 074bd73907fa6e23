"""Changes the text and leaves the audio: as an accent would, or into other words."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from wakelamp.language.phrases import PHONEMES, Pronunciation, labels
from wakelamp.language.pronounce import VOWELS
from wakelamp_training.sampling import pick
from wakelamp_training.synthesis.accents import accented, skeleton

Variants = tuple[Pronunciation, ...]

# Each is listed about as often as English has it.
_VOWELS = (*sorted(VOWELS), *["AH", "IH"] * 3, "AH", "IY", "IY", "ER", "EH", "AE", "AA")
_CONSONANTS = (*sorted({*PHONEMES} - VOWELS), *"NTSLRDKMNTSLRNT", "P", "B", "F", "Z")
_ACCENTED_PHONEMES = 1.2  # in a text that has an accent


def with_accent(said: Variants, rng: np.random.Generator) -> Variants:
    """What a dictionary would give, if the speaker's accent were far from its own."""
    return (accented(said[0], rng, _ACCENTED_PHONEMES / len(said[0])),)


def _edit(phonemes: Pronunciation, at: int, rng: np.random.Generator) -> Pronunciation:
    kind = rng.random()
    if kind < 0.65:
        middle = [pick(_VOWELS if phonemes[at] in VOWELS else _CONSONANTS, rng)]
    elif kind < 0.8 and len(phonemes) > 2:
        middle = []
    else:
        middle = [phonemes[at], pick(_CONSONANTS, rng)][:: pick((1, -1), rng)]
    return (*phonemes[:at], *middle, *phonemes[at + 1 :])


def differs(first: Variants, second: Variants) -> bool:
    """Whether no accent turns one into the other."""
    return all(
        labels(one) != labels(other)
        and (skeleton(one) != skeleton(other) or Levenshtein.distance(one, other) > 2)
        for one in first
        for other in second
    )


def like(said: Variants, rng: np.random.Generator, last: int | None = None) -> Variants:
    """Other words, one to three edits away. `last` keeps the edits to so many final phonemes."""
    phonemes = said[0]
    for _ in range(pick((1, 1, 2, 2, 2, 3), rng)):
        first = max(len(phonemes) - (last or len(phonemes)), 0)
        phonemes = _edit(phonemes, int(rng.integers(first, len(phonemes))), rng)
    return (phonemes,)
