"""The lamps that trials listen with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from wakelamp.lamp import review, wordings
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings
from wakelamp.language import word_graph
from wakelamp.language.neighbours import neighbours
from wakelamp.language.phrases import Phrase, Pronunciation, Wording, labels
from wakelamp.language.pronounce import syllables
from wakelamp.language.word_graph import Word
from wakelamp_training.synthesis.accents import skeleton
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.trials import scripts
from wakelamp_training.trials.utterances import usual, usual_labels, variants

Variants = tuple[Pronunciation, ...]
Lamp = tuple[Phrase, ...]

NO_NAME: Variants = ((),)
NEAR_AMONG, LIKE_AMONG = 100, 10_000  # the dictionary words that a wrong name is nearest of
TEXTS_AT_ONCE = 24  # that one pass through a background listens for


def differs(first: Variants, second: Variants) -> bool:
    """Whether no accent turns one into the other."""
    return all(
        labels(one) != labels(other)
        and (skeleton(one) != skeleton(other) or Levenshtein.distance(one, other) > 2)
        for one in first
        for other in second
    )


@cache
def _dictionary() -> tuple[Sequence[str], list[bytes]]:
    return scripts.names(), [usual_labels((name,)) for name in scripts.names()]


def nearest_name(said: Variants, among: int, rng: np.random.Generator) -> Variants | None:
    """Of so many dictionary words at random, return the nearest that is another word."""
    names, sounds = _dictionary()
    stride = len(names) // among
    first = int(rng.integers(stride))
    found = process.extract(labels(said[0]), sounds[first::stride], scorer=Levenshtein.distance)
    others = (variants((names[first + stride * at],)) for _, _, at in found)
    return next((other for other in others if differs(other, said)), None)


def chosen_name(rng: np.random.Generator, *grades: review.Grade) -> Variants:
    """A name such as people choose: one that `wakelamp names` accepts, with one of these grades."""
    while True:
        name = variants(scripts.any_name(rng))
        if (
            syllables(name[0]) > 1
            and review.grade(name[0], sum(neighbours(name).values())) in grades
        ):
            return name


def free(*names: Variants) -> Lamp:
    return tuple(Phrase("", name) for name in names)


def like_phrase(said: Words, rng: np.random.Generator) -> Variants | None:
    """Return the words, with one of them swapped for the nearest of many others."""
    at = int(rng.integers(len(said)))
    other = nearest_name(
        variants(said[at : at + 1]), LIKE_AMONG if rng.random() < 0.6 else 1000, rng
    )
    before, after = ((*chain(*usual(part)),) for part in (said[:at], said[at + 1 :]))
    return other and tuple(before + one + after for one in other)


@cache
def _default_commands(*, is_dimmer: bool) -> list[Phrase]:
    return wordings.commands(Settings(hardware=Hardware(output="pwm" if is_dimmer else "relay")))


def default(name: Variants, *, is_dimmer: bool = False) -> Lamp:
    return tuple(
        replace(one, pronunciations=name) for one in _default_commands(is_dimmer=is_dimmer)
    )


def words_of(said: Words) -> list[Word]:
    return [Word(word, variants((word,))) for word in said]


def custom(name: Variants, *said: Sequence[Word]) -> Lamp:
    """A maker's own lamp, with one wording for each command.

    One alone is an intent, which may be long. Several are not, or the search would wait longer
    after some than a trial lasts.
    """
    ways = (Wording("", (), word_graph.sentence(one)) for one in said)
    return tuple(Phrase("", name, wordings=(way,), is_intent=len(said) == 1) for way in ways)
