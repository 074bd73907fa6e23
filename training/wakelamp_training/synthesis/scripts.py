"""Decides what is said in the examples: each phrase in some setting, and things that are not it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from wakelamp.language import pronounce
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Lexicon
from wakelamp_training.sampling import pick
from wakelamp_training.synthesis.near_misses import NearMisses, Words

OPENERS = ("hey", "hey", "hey", "okay", "hi", "now", "so", "and", "oh")
# What people say after a name that is no command. The blank is "on" or "off".
NOT_COMMANDS = (
    "turn", "turn it", "turn around", "turn up", "turn down", "turn out", "turn in", "turn over",
    "turn left", "turn away", "turn back", "turn it up", "turn it down", "switch over",
    "come _", "go _", "hold _", "get _", "carry _", "hang _", "move _", "take _", "put it _",
    "went _", "is _", "it's _", "_", "later _", "right _", "write it _", "which one", "turned _",
    "turns _", "turning _", "switched _", "turned _ the light", "turned _ the road",
    "don't turn _", "don't turn it _", "never turn _", "didn't turn _ the light", "can't switch _",
    "turn _ the radio", "turn _ the oven", "turn _ the water", "turn _ the heating",
    "turn _ your phone", "turn _ the laptop", "turn _ the alarm", "turn _ that noise",
    "turn the music _", "switch _ the fan", "the lights are _", "left the light _",
    "dinner", "dinner is ready", "remember", "later", "right there", "make it better",
    "come here", "what is it", "are you there", "thank you", "look at this", "stop it",
)  # fmt: skip
_CLOSERS = ("please", "now", "the light", "the lamp", "again", "for me", "what is", "can you")
# What goes in a near miss's gaps. The list is fixed, so that synthesis is cached across corpora.
_COMMON = (
    "about", "after", "all", "always", "and", "another", "around", "away", "back", "because",
    "before", "better", "children", "come", "could", "day", "down", "evening", "ever", "father",
    "first", "from", "good", "great", "he", "here", "home", "house", "into", "just", "left",
    "little", "look", "made", "morning", "mother", "music", "night", "nothing", "out", "over",
    "people", "quickly", "right", "said", "she", "should", "something", "stop", "that", "there",
    "they", "think", "time", "to", "together", "under", "up", "very", "was", "water", "we",
    "went", "when", "will", "window", "with", "would", "yes", "you",
)  # fmt: skip


@dataclass(frozen=True)
class Script:
    words: Words
    phrase: int | None = None  # the one that `words` are, if any
    before: Words = ()
    after: Words = ()

    @property
    def said(self) -> Words:
        return self.before + self.words + self.after


@dataclass(frozen=True)
class Quota:
    """How many clips one source makes for a single phrase of one word.

    Several phrases share sounds, so the first two grow only as the root of their number. Each word
    can be missed in ways of its own, so near misses also grow with the words, up to three.
    """

    positives: int
    near_misses: int
    others: int


class ScriptWriter:
    """Of a phrase with wordings, only the name counts. One of them mostly follows it."""

    def __init__(self, phrases: Sequence[Phrase], lexicon: Lexicon) -> None:
        names = [replace(phrase, wordings=()) for phrase in phrases]
        self._texts = [tuple(pronounce.words(name.text)) for name in names]
        self._near = [NearMisses(name, names, lexicon, _COMMON) for name in names]
        self._commands = [wording.text for phrase in phrases for wording in phrase.wordings]

    def _command(self, rng: np.random.Generator) -> Words:
        return tuple(pronounce.words(pick(self._commands, rng))) if self._commands else ()

    def write(self, quota: Quota, seed: int) -> list[Script]:
        growth = len(self._texts) ** 0.5
        words = min(max(map(len, self._texts)), 3)
        first, second, third = np.random.default_rng(seed).spawn(3)
        return [
            *self._positives(round(quota.positives * growth), first),
            *self._near_misses(round(quota.near_misses * growth * words), second),
            *self._others(quota.others, third),
        ]

    def _positives(self, count: int, rng: np.random.Generator) -> list[Script]:
        """Return `count` in all, taking the phrases in turn."""

        def perhaps(choices: Sequence[str], chance: float) -> Words:
            return tuple(rng.choice(choices).split()) if rng.random() < chance else ()

        turns = (index % len(self._texts) for index in range(count))
        return [
            Script(
                self._texts[turn],
                turn,
                perhaps(OPENERS, 0.1),
                self._command(rng) or perhaps(_CLOSERS, 0.15),
            )
            for turn in turns
        ]

    def _near_misses(self, count: int, rng: np.random.Generator) -> list[Script]:
        share = -(-count // len(self._near))
        return [
            Script(words, after=self._command(rng))
            for near in self._near
            for words in near.draw(share, rng)
        ]

    def _others(self, count: int, rng: np.random.Generator) -> list[Script]:
        """Words at random, so that sounding synthetic or spliced tells nothing."""
        entries = [word for word in pronounce.dictionary() if word.isalpha()]
        pools = _COMMON, entries
        drawn = [tuple(pick(pool, rng) for pool in pools[rng.integers(2) :]) for _ in range(count)]
        return [
            Script(words, after=self._command(rng))
            for words in drawn
            if all(one.differs(words) for one in self._near)
        ]
