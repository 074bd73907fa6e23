"""What a speaker is asked to say: the commands, and near misses that must switch nothing."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import chain, count, cycle
from random import Random

import pocketsphinx

from wakelamp.language import pronounce
from wakelamp.language.languages import ENGLISH
from wakelamp.language.phrases import Phrase
from wakelamp.recordings import sentences
from wakelamp.recordings.dataset import identity
from wakelamp.recordings.labels import phrase_of

_COMMANDS_PER_NEAR_MISS = 2
_MOST_PHRASES = 30  # that get near misses. They give more than a speaker will say.
_COMMON_WORDS = 6000
_SIMILARITY = 0.5, 0.7  # the share of phonemes in common. More could be an accent.


@cache
def _common_words() -> list[str]:
    """Return words that any speaker can read out, the commonest first."""
    model = pocketsphinx.NGramModel.readfile(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
    spelt = (word for word in pronounce.dictionary() if word.isalpha() and len(word) > 2)
    return sorted(spelt, key=lambda word: -model.prob([word]))[:_COMMON_WORDS]


@cache
def _similar_words(word: str) -> list[str]:
    """Return common words that sound like this one, the most similar first."""
    phonemes = pronounce.word_pronunciations(word)[0]
    matcher = SequenceMatcher(b=phonemes)
    similarity = {}
    for other in _common_words():
        sounds = pronounce.dictionary()[other][0]
        matcher.set_seq1(sounds.split())
        # A free phrase that ends in "off" fires before the rest of "often" is heard.
        if " ".join(phonemes) not in sounds and _SIMILARITY[0] <= matcher.ratio() <= _SIMILARITY[1]:
            similarity[other] = matcher.ratio()
    return sorted(similarity, key=lambda other: -similarity[other])


def _near_misses(phrase: Phrase) -> list[str]:
    first, *rest = pronounce.words(phrase.text)
    if phrase.language != ENGLISH:  # the lookalikes are English words, so only parts are left
        return [first, " ".join(rest), " ".join([first, *rest[:-1]])] if rest else []
    if not rest:
        return _similar_words(first)[:6]
    texts = [
        [first],
        *([other, *rest] for other in _similar_words(first)[:1]),
        rest,
        [first, *rest[:-1]],
    ]
    if phrase.action:
        texts.insert(1, [f"{first},", "don't", *rest] if phrase.name else ["don't", first, *rest])
        texts.append([first, *rest, "the", "radio"])
    texts += [[first, *rest[:-1], other] for other in _similar_words(rest[-1])[:1]]
    return [" ".join(text) for text in texts]


def near_misses(phrases: Sequence[Phrase], everything: Sequence[Phrase]) -> list[str]:
    """Return some for `phrases`. None holds any phrase of `everything`."""
    some = phrases[:: -(-len(phrases) // _MOST_PHRASES)]
    texts = dict.fromkeys(text for phrase in some for text in _near_misses(phrase))
    return [text for text in texts if phrase_of(text, everything) is None]


def wordings(phrases: Sequence[Phrase], speaker: str, turn: int = 0) -> list[str]:
    """Return the usual on and off, and then every other wording in this speaker's own order.

    Each command also comes once with the group's name. Slots get other values at each `turn`.
    """
    rng = Random(f"{identity(speaker)} {turn}")
    usual = [phrase.text for phrase in phrases if phrase.action in ("on", "off", None)]
    grouped = {one.action: sentences.by_each_name(one)[-1] for one in phrases if one.group}
    ways = [(one, wording) for one in phrases for wording in one.wordings]
    ways += [(one, one.wordings[0]) for one in grouped.values()]
    drawn = dict.fromkeys(sentences.draw(*way, rng) for way in ways)
    others = [text for text in drawn if text not in usual]
    return usual + Random(identity(speaker)).sample(others, len(others))


def commands(phrases: Sequence[Phrase], speaker: str) -> Iterator[str]:
    """Yield the wordings over and over."""
    return chain.from_iterable(wordings(phrases, speaker, turn) for turn in count())


def script(texts: Iterable[str], others: Sequence[str], speaker: str) -> Iterator[str]:
    """Yield prompts for ever. Each speaker has an order of near misses, so that all get said."""
    near = cycle(Random(identity(speaker)).sample(others, len(others)))
    for number, command in enumerate(cycle(texts), 1):
        yield command
        if others and number % _COMMANDS_PER_NEAR_MISS == 0:
            yield next(near)
