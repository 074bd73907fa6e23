"""Sentences of a phrase for someone to say: with either of its names, and with any slots."""

from dataclasses import replace
from math import exp, sqrt
from random import Random

from wakelamp.language import word_graph
from wakelamp.language.phrases import Phrase, Wording
from wakelamp.language.word_graph import State, Word


def by_each_name(phrase: Phrase) -> list[Phrase]:
    """Return the phrase with only its own name, and then with only its group's if it has one."""
    if not (group := phrase.group):
        return [phrase]
    own = replace(phrase, group=None)
    return [own, replace(own, name=group.text, pronunciations=group.pronunciations, head=None)]


def _fills_slots(wording: Wording) -> bool:
    return any(word.slot for word in word_graph.vocabulary(wording.graph))


def has_slots(phrase: Phrase) -> bool:
    return any(map(_fills_slots, phrase.wordings))


def _random_words(wording: Wording, rng: Random) -> list[str]:
    """A word counts for the root of what may follow it, or nearly every sentence would be long.

    A default template also takes odd sentences, so its rarity makes the shortest the likeliest.
    """

    def weight(word: Word, target: State) -> float:
        return sqrt(totals[target]) * (1 if word.slot else exp(-wording.rarity))

    def weights(at: State) -> list[float]:
        return [at.command is not None, *(weight(*arc) for arc in at.arcs)]

    totals: dict[State, float] = {}
    for at in reversed(wording.graph.in_order):
        totals[at] = sum(weights(at))
    said, at = [], wording.graph
    while arc := rng.choices([None, *at.arcs], weights(at))[0]:
        word, at = arc
        said.append(word.text)
    return said


def draw(phrase: Phrase, wording: Wording, rng: Random) -> str:
    """Return a random sentence of an intent or of a wording with slots, and else its example."""
    varies = phrase.is_intent or _fills_slots(wording)
    said = " ".join(_random_words(wording, rng)) if varies else wording.text
    return f"{phrase.name} {said}".strip()
