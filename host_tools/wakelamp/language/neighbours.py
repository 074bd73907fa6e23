"""The common words and word pairs that sound like a name."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from wakelamp.language.phrases import Pronunciation
from wakelamp.language.usage import SYMBOLS, in_symbols, probability, said_as


@lru_cache(256)
def _within_one_edit(sounds: str) -> frozenset[str]:
    """Return the common words that are."""
    cuts = [(sounds[:at], sounds[at + gap :]) for at in range(len(sounds) + 1) for gap in (0, 1)]
    fillings = "", *SYMBOLS.values()
    return frozenset(said_as([head + one + tail for head, tail in cuts for one in fillings]))


def _pairs(sounds: str) -> Iterator[tuple[str, str]]:
    """The edit lies in one of the two words, so the other must fit exactly."""
    for at in range(len(sounds) + 1):
        head, tail = sounds[:at], sounds[at:]
        if firsts := said_as([head]):
            yield from product(firsts, _within_one_edit(tail))
        if seconds := said_as([tail]):
            yield from product(_within_one_edit(head), seconds)


def neighbours(variants: Iterable[Pronunciation]) -> dict[str, float]:
    """Return what is within one phoneme, and its uses in a million words, commonest first."""
    found: dict[str, float] = {}
    for sounds in map(in_symbols, variants):
        for word in _within_one_edit(sounds):
            found[word] = probability(word)
        for first, second in _pairs(sounds):
            found[f"{first} {second}"] = probability(first) * probability(second, first)
    in_order = sorted(sorted(found), key=found.__getitem__, reverse=True)
    return {text: 1e6 * found[text] for text in in_order}
