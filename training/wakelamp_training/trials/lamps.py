"""The lamps that trials listen with."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from wakelamp.lamp import review, wordings
from wakelamp.lamp.settings import Settings
from wakelamp.language import word_graph
from wakelamp.language.neighbours import neighbours
from wakelamp.language.phrases import Phrase, Pronunciation, Wording, labels
from wakelamp.language.pronounce import syllables
from wakelamp.language.word_graph import Word
from wakelamp_training.synthesis.accents import skeleton
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.trials import scripts
from wakelamp_training.trials.sayings import usual_labels, variants

Variants = tuple[Pronunciation, ...]
Lamp = tuple[Phrase, ...]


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


@cache
def _default_commands() -> list[Phrase]:
    return wordings.commands(Settings())


def default(name: Variants) -> Lamp:
    """Its phrases are in the order of `scripts.ACTIONS`."""
    return tuple(replace(command, pronunciations=name) for command in _default_commands())


def words_of(said: Words) -> list[Word]:
    return [Word(word, variants((word,))) for word in said]


def custom(name: Variants, *said: Sequence[Word]) -> Lamp:
    """A maker's own lamp, with one wording for each command."""
    return tuple(
        Phrase("", name, wordings=(Wording("", (), word_graph.sentence(one)),)) for one in said
    )
