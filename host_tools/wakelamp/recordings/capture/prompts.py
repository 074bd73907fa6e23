"""What a speaker is asked to say: the commands, and near misses that must switch nothing."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import cycle
from random import Random

import pocketsphinx

from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase
from wakelamp.recordings.dataset import identity
from wakelamp.recordings.labels import phrase_of

_COMMANDS_PER_NEAR_MISS = 2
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
    if not rest:
        return _similar_words(first)[:6]
    texts = [
        [first],
        *([other, *rest] for other in _similar_words(first)[:1]),
        rest,
        [first, *rest[:-1]],
    ]
    if phrase.action:
        texts.insert(1, [f"{first},", "don't", *rest])
        texts.append([first, *rest, "the", "radio"])
    texts += [[first, *rest[:-1], other] for other in _similar_words(rest[-1])[:1]]
    return [" ".join(text) for text in texts]


def near_misses(phrases: Sequence[Phrase], everything: Sequence[Phrase]) -> list[str]:
    """Return some for each of `phrases`. None holds any phrase of `everything`."""
    texts = dict.fromkeys(text for phrase in phrases for text in _near_misses(phrase))
    return [text for text in texts if phrase_of(text, everything) is None]


def wordings(phrases: Sequence[Phrase], speaker: str) -> list[str]:
    """Return the usual on and off, and then every other wording in this speaker's own order."""
    usual = [phrase.text for phrase in phrases if phrase.action in ("on", "off", None)]
    others = [text for phrase in phrases for text in phrase.texts if text not in usual]
    return usual + Random(identity(speaker)).sample(others, len(others))


def script(commands: Sequence[str], others: Sequence[str], speaker: str) -> Iterator[str]:
    """Yield prompts for ever. Each speaker has an order of near misses, so that all get said."""
    near = cycle(Random(identity(speaker)).sample(others, len(others)))
    for count, command in enumerate(cycle(commands), 1):
        yield command
        if others and count % _COMMANDS_PER_NEAR_MISS == 0:
            yield next(near)
