"""Draws something to say, and texts to try against it: the right one, and wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache

import numpy as np

from wakelamp.lamp.commands import Commands, decoys
from wakelamp.lamp.names import MIN_NAME_SYLLABLES
from wakelamp.language.phrases import Phrase, Wording
from wakelamp.language.pronounce import syllables
from wakelamp_training.examples.labelling import Example
from wakelamp_training.sampling import evenly, pick
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.synthesis.scripts import NOT_COMMANDS
from wakelamp_training.trials import edits
from wakelamp_training.trials.edits import Variants
from wakelamp_training.trials.sayings import PLEASE, Saying, usual, usual_labels, variants

_NAME_PHONEMES, _PHRASE_PHONEMES, _COMMAND_PHONEMES = range(4, 11), range(4, 17), range(2, 14)
_ACCENTED_SHARE = 0.2
_LINGERING_FRAMES = range(200)
_TAKES = 25  # of one text: a few corpora say a few words thousands of times
NEAR_COMMANDS = {
    tuple(text.replace("_", word).split()) for text in NOT_COMMANDS for word in ("on", "off")
}


class Kind(IntEnum):
    """What a candidate is."""

    PHRASE = 0  # a free phrase, and then a pause
    PHRASE_IN_SPEECH = 1  # and then other words
    COMMAND = 2
    LIKE_PHRASE = 3
    LIKE_NAME = 4  # and the right command
    OTHER_NAME = 5  # or none
    OTHER_WORDS = 6  # after the right name
    OTHER_COMMAND = 7  # a default command for another
    FALSE_PHRASE = 8  # the search's own false candidates, in audio that has nothing to do with it
    FALSE_COMMAND = 9
    SHORT_WORD = 10  # a command of one short word, after the right name and other words or none
    NEAR_COMMAND = 11  # a default command, for what people say after a name that is none
    NO_SECOND_NAME = 12  # a command and the name again, where the name was said once


@dataclass(frozen=True)
class Case:
    heard: Saying
    gap: int | None  # a frame at which the speaker might pause
    texts: list[tuple[Phrase, Kind]]
    is_followed: bool = False  # by other speech, which the scene adds
    is_chained: bool = False  # by another command
    lingering_frames: int = 0  # of noise alone at the end, in which a command may be imagined

    @property
    def example(self) -> Example:
        return Example(
            self.heard.clip, end=len(self.heard.clip) + self.lingering_frames, gap=self.gap
        )

    @property
    def said(self) -> bytes:
        return usual_labels(self.heard.words)


def _phrase(name: Variants, *wordings: Variants) -> Phrase:
    return Phrase("", name, wordings=tuple(Wording("", one) for one in wordings))


@cache
def default_commands() -> list[dict[Words, Variants]]:
    keyed = ([tuple(text.split()) for text in texts] for _, texts in Commands())
    return [{words: variants(words) for words in wordings} for wordings in keyed]


def _length(words: Words) -> int:
    return sum(map(len, usual(words)))


def _few_takes(sayings: Sequence[Saying]) -> list[Saying]:
    by_words: dict[Words, list[Saying]] = {}
    for saying in sayings:
        by_words.setdefault(saying.words, []).append(saying)
    return [one for same in by_words.values() for one in evenly(same, _TAKES)]


class Cases:
    """Most words keep their own start or end, since a cut there blurs the phoneme beside it."""

    def __init__(self, real: Sequence[Saying], made_up: Sequence[Sequence[Saying]]) -> None:
        self._real = _few_takes(real)
        self.made_up = [source for source in made_up if source]
        self._short = [one for one in self._real if _length(one.words) in _PHRASE_PHONEMES] or real
        self._words = [one for one in real if len(one.words) == 1] or real
        self._short_ones = [one for one in self._words if _length(one.words) <= 3] or self._words

    def _short_words(self, name: Variants, said: Words, rng: np.random.Generator) -> list[Phrase]:
        """Almost any sound can pass for two or three phonemes."""
        drawn = dict.fromkeys(variants(pick(self._short_ones, rng).words) for _ in range(3))
        return [
            _phrase(name, one) for one in drawn if not said or edits.differs(one, variants(said))
        ]

    def _any_made_up(self, rng: np.random.Generator) -> Saying:
        shares = np.array([len(source) ** 0.5 for source in self.made_up])
        return pick(self.made_up[rng.choice(len(shares), p=shares / shares.sum())], rng)

    def _run(
        self, lengths: range, rng: np.random.Generator, *, at_end: bool
    ) -> tuple[Saying, int, int]:
        """Return a real saying, and the bounds of its first words or its last."""
        while True:
            saying = pick(self._short if rng.random() < 0.6 else self._real, rng)
            count = len(saying.words)
            taken = (
                count if _length(saying.words) in lengths else min(pick(range(1, 6), rng), count)
            )
            first, end = (count - taken, count) if at_end else (0, taken)
            if _length(saying.words[first:end]) in lengths or rng.random() < 0.01:
                return saying, first, end

    def _cut(self, lengths: range, rng: np.random.Generator, *, at_end: bool) -> Saying:
        saying, first, end = self._run(lengths, rng, at_end=at_end)
        return saying.part(first, end)

    def _name(self, rng: np.random.Generator) -> Saying:
        if rng.random() < 0.3:
            saying = self._any_made_up(rng)
            return saying.part(saying.name.start, saying.name.stop)
        return self._cut(_NAME_PHONEMES, rng, at_end=rng.random() < 0.5)

    def _text(self, lengths: range, rng: np.random.Generator) -> Variants:
        saying, first, end = self._run(lengths, rng, at_end=rng.random() < 0.5)
        return variants(saying.words[first:end])

    def _made_up_name(self, rng: np.random.Generator) -> Variants:
        saying = self._any_made_up(rng)
        return variants(saying.words[saying.name.start : saying.name.stop])

    def any_name(self, rng: np.random.Generator) -> Variants:
        return self._made_up_name(rng) if rng.random() < 0.4 else self._text(_NAME_PHONEMES, rng)

    def any_phrase(self, rng: np.random.Generator, *, as_chosen: bool) -> Phrase:
        """A text that the audio has nothing to do with.

        Training needs the texts of its own cases, lest the text alone tell what is true. Many are
        everyday words. Calibration needs them `as_chosen` by people: rare, and of two syllables.
        """
        kind = rng.random()
        name = self._made_up_name(rng) if as_chosen else self.any_name(rng)
        if as_chosen and syllables(name[0]) < MIN_NAME_SYLLABLES:
            name = (name[0] + self._made_up_name(rng)[0],)
        if kind < 0.7:
            return _phrase(name if as_chosen or kind < 0.5 else self._text(_PHRASE_PHONEMES, rng))
        wordings = [*pick(default_commands(), rng).values()]
        said = pick(wordings, rng) if kind < 0.85 else self._text(_COMMAND_PHONEMES, rng)
        return _phrase(name, said)

    def _free_phrase(self, rng: np.random.Generator) -> Case:
        if rng.random() < 0.3:
            saying = self._any_made_up(rng)
            first, end = saying.name.start, saying.name.stop
        else:
            saying, first, end = self._run(_PHRASE_PHONEMES, rng, at_end=rng.random() < 0.7)
        said = variants(saying.words[first:end])
        before = min(first, 3) if saying.name or rng.random() < 0.25 else 0
        after = min(len(saying.words) - end, 3) if rng.random() < 0.3 else 0
        is_followed = not after and rng.random() < 0.05
        kind = Kind.PHRASE_IN_SPEECH if after or is_followed else Kind.PHRASE
        typed = edits.with_accent(said, rng) if rng.random() < _ACCENTED_SHARE else said
        wrong = [one for _ in range(2) if edits.differs(one := edits.like(said, rng), said + typed)]
        texts = [(_phrase(typed), kind), *((_phrase(one), Kind.LIKE_PHRASE) for one in wrong)]
        heard = saying.part(first - before, end + after)
        gap = heard.starts[before + 1] if end - first > 1 and rng.random() < 0.3 else None
        return Case(heard, gap, texts, is_followed)

    def _sentence(self, rng: np.random.Generator) -> Saying:
        """A name and some words after it, said by one voice or by two."""
        kind = rng.random()
        if kind < 0.35:
            saying = self._any_made_up(rng)
            return saying.second() if saying.is_chained and rng.random() < 0.4 else saying
        if kind < 0.52:
            saying = self._cut(range(8, 22), rng, at_end=True)
            counts = range(1, len(saying.words))
            if fitting := [at for at in counts if _length(saying.words[:at]) in _NAME_PHONEMES]:
                return replace(saying, name=range(pick(fitting, rng)))
        name = self._name(rng)
        if kind < 0.64:
            command = self._cut(_COMMAND_PHONEMES, rng, at_end=True)
        elif kind < 0.9 or (command := self._any_made_up(rng)).name.stop == len(command.words):
            command = pick(self._short_ones if rng.random() < 0.5 else self._words, rng)
        else:
            command = command.part(command.name.stop, command.name.stop + len(command.command))
        joined = name.then(command, int(rng.integers(40)))
        return replace(joined, name=range(len(name.words)))

    def _other_words(self, said: Words, rng: np.random.Generator) -> list[Variants]:
        """Wordings that these words are nearly, or begin with, or end in, or fall short of."""
        own, word = variants(said), variants(pick(self._words, rng).words)[0]
        found = [edits.like(own, rng), edits.like(own, rng, last=3), (own[0] + word,)]
        found += [((*variants(said[:-1])[0], *word) if len(said) > 1 else word,)] * 2
        if len(said) > 1:
            cut = int(rng.integers(1, len(said)))
            found += [variants(said[:cut]), variants(said[:cut]), variants(said[cut:])]
        chosen = dict.fromkeys(pick(found, rng) for _ in range(3))
        return [one for one in chosen if edits.differs(one, own)]

    def _commands(self, name: Variants, said: Words, rng: np.random.Generator) -> list[Phrase]:
        """Each default command, with the wordings that are most like these words."""
        phrases = []
        for wordings in default_commands():
            shuffled = [[*wordings][at] for at in rng.permutation(len(wordings))]
            nearest = sorted(shuffled, key=lambda words: (words != said, -len({*words} & {*said})))
            chosen = dict.fromkeys([*nearest[:3], next(iter(wordings))])
            phrases.append(_phrase(name, *(wordings[words] for words in chosen)))
        return phrases

    def _command(self, rng: np.random.Generator) -> Case:
        saying = self._sentence(rng)
        name = variants(saying.words[saying.name.start : saying.name.stop])
        typed = edits.with_accent(name, rng) if rng.random() < _ACCENTED_SHARE else name
        said, is_chained = saying.command, saying.is_chained
        gap = saying.starts[saying.name.stop] if said else None
        owners = [said in wordings for wordings in default_commands()]
        texts: list[tuple[Phrase, Kind]] = []
        is_near = len(said) > 1 and said in NEAR_COMMANDS
        if any(owners) or not said or rng.random() < (0.85 if is_near else 0.12):
            wrong = Kind.NEAR_COMMAND if said in NEAR_COMMANDS else Kind.OTHER_WORDS
            wrong = Kind.OTHER_COMMAND if any(owners) else wrong
            kinds = (Kind.COMMAND if is_own else wrong for is_own in owners)
            texts += zip(self._commands(typed, said, rng), kinds, strict=True)
        else:
            wording = variants(said)
            if len(wording[0]) > 4 and rng.random() < _ACCENTED_SHARE:
                wording = edits.with_accent(wording, rng)
            texts.append((_phrase(typed, wording), Kind.COMMAND))
            others = [one for one in self._other_words(said, rng) if edits.differs(one, wording)]
            texts += [(_phrase(typed, one), Kind.OTHER_WORDS) for one in others]
        if len(said) <= 1:
            texts += [(one, Kind.SHORT_WORD) for one in self._short_words(typed, said, rng)]
        # Only the command's log-odds go by the decoys, so a wrong name needs none.
        is_said = any(kind == Kind.COMMAND for _, kind in texts)
        competing = decoys([" ".join(said)] * is_said)
        texts = [(replace(phrase, decoys=competing), kind) for phrase, kind in texts]
        if not said:
            return Case(saying, None, texts, lingering_frames=pick(_LINGERING_FRAMES, rng))
        event = rng.random()
        if event < 0.1 and not is_chained:  # the command alone, perhaps after other speech
            names = [self.any_name(rng) for _ in range(3)]
            texts = [(_phrase(one, variants(said)), Kind.OTHER_NAME) for one in names]
            return Case(saying.part(saying.name.stop, len(saying.words)), None, texts)
        for other, kind in (
            (edits.like(name, rng), Kind.LIKE_NAME),
            (self.any_name(rng), Kind.OTHER_NAME),
        ):
            if edits.differs(other, name + typed):
                texts.append((_phrase(other, variants(said)), kind))
        if event < 0.14 and not (is_chained or saying.words[-1] == PLEASE or saying.name.start):
            saying = saying.then(saying.part(0, saying.name.stop + 1), int(rng.integers(20)))
            is_chained = True
        return Case(saying, gap, texts, is_chained=is_chained)

    def draw(self, rng: np.random.Generator, free_share: float) -> Case:
        return self._free_phrase(rng) if rng.random() < free_share else self._command(rng)
