"""How often English uses a word or a pair of words, by pocketsphinx's language model."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from wakelamp.language.phrases import PHONEMES
from wakelamp.language.pronounce import dictionary

# One character for each phoneme, since strings are quicker to cut and look up than tuples.
SYMBOLS = {phoneme: chr(ord("A") + at) for at, phoneme in enumerate(PHONEMES)}

_RAREST_WORD = 1e-6  # it keeps about 19,000 words


def in_symbols(phonemes: Iterable[str]) -> str:
    return "".join([SYMBOLS[phoneme] for phoneme in phonemes])


def model_path() -> str:
    from pocketsphinx import get_model_path

    return str(get_model_path("en-us/en-us.lm.bin"))


@cache
def _model() -> tuple[Any, Any]:
    from pocketsphinx import LogMath, NGramModel

    return NGramModel.readfile(model_path()), LogMath()


def probability(*words: str) -> float:
    """Take a word, and perhaps the one before it."""
    model, logs = _model()
    found: float = logs.exp(model.prob(words))
    return found


@cache
def common_words() -> list[str]:
    return [word for word in dictionary() if "." not in word and probability(word) >= _RAREST_WORD]


@cache
def _by_sound() -> dict[str, list[str]]:
    by_sound = defaultdict(list)
    for word in common_words():
        for entry in dictionary()[word]:
            by_sound[in_symbols(entry.split())].append(word)
    return dict(by_sound)


def said_as(sounds: Iterable[str]) -> list[str]:
    """Return the common words that have any of these pronunciations, which are in SYMBOLS."""
    by_sound = _by_sound()
    return [word for one in sounds for word in by_sound.get(one, ())]
