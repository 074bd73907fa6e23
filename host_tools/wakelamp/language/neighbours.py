"""The common words and word pairs that sound like a name, by pocketsphinx's language model."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import product

from wakelamp.language.phrases import PHONEMES, Pronunciation
from wakelamp.language.pronounce import dictionary

_RAREST_WORD = 1e-6  # it keeps about 19,000 words


@cache
def _probability() -> Callable[..., float]:
    """Return a function from a word, and perhaps the one before it, to its probability."""
    from pocketsphinx import LogMath, NGramModel, get_model_path

    model, logs = NGramModel.readfile(get_model_path("en-us/en-us.lm.bin")), LogMath()
    return lambda *words: logs.exp(model.prob(words))


@cache
def _common_words() -> dict[Pronunciation, list[str]]:
    probability = _probability()
    by_sound = defaultdict(list)
    for word, entries in dictionary().items():
        if "." not in word and probability(word) >= _RAREST_WORD:
            for entry in entries:
                by_sound[tuple(entry.split())].append(word)
    return dict(by_sound)


def _within_one_edit(sounds: Pronunciation) -> Iterator[Pronunciation]:
    for at in range(len(sounds) + 1):
        yield sounds[:at] + sounds[at + 1 :]
        for phoneme in PHONEMES:
            yield (*sounds[:at], phoneme, *sounds[at:])
            yield (*sounds[:at], phoneme, *sounds[at + 1 :])


def neighbours(variants: Iterable[Pronunciation]) -> dict[str, float]:
    """Return what is within one phoneme, and its uses in a million words, commonest first."""
    common, probability = _common_words(), _probability()
    found: dict[str, float] = {}
    for sounds in {near for variant in variants for near in _within_one_edit(variant)}:
        found |= {word: probability(word) for word in common.get(sounds, ())}
        for at in range(1, len(sounds)):
            for first, second in product(common.get(sounds[:at], ()), common.get(sounds[at:], ())):
                found[f"{first} {second}"] = probability(first) * probability(second, first)
    return {text: 1e6 * found[text] for text in sorted(found, key=lambda one: (-found[one], one))}
