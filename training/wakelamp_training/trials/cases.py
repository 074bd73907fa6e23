"""Draws something to say, and lamps to try it on: the one that it is meant for, and others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wakelamp.lamp.commands import DIMMER_ONLY, USUAL
from wakelamp.language.word_graph import Word
from wakelamp_training import sources
from wakelamp_training.augment.scenes import Example
from wakelamp_training.examples.accents import Accents
from wakelamp_training.sampling import evenly, pick
from wakelamp_training.synthesis.accents import accented
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.trials import lamps, scripts
from wakelamp_training.trials.costs import NAMELESS, Kind
from wakelamp_training.trials.lamps import Lamp, Variants, differs
from wakelamp_training.trials.scripts import Topic
from wakelamp_training.trials.utterances import AlignedUtterance, usual, variants

_NAME_PHONEMES, _PHRASE_PHONEMES, _COMMAND_PHONEMES = range(4, 11), range(4, 17), range(2, 18)
_INTENT_PHONEMES, _LONG_PHONEMES = range(3, 25), range(18, 70)
_NAMELESS_SHARE, _DIMMER_SHARE = 0.14, 0.25  # of the commands, and of the default lamps
_TAKES = 25  # of one text: a few corpora say a few words thousands of times
_LEARNERS_SHARE = 0.25  # of the real speech that is drawn, on top of their own share
_ACCENTED_SHARE, _MOST_ACCENTED_PHONEMES = 0.25, 0.2  # of texts, and of the phonemes in one
# A free phrase has no command to make up for a poor fit, so one that is far from its phonemes, or
# is a learner's or spliced, mostly teaches the verifier to accept other words.
_MISTYPED_WEIGHT, _UNCLEAR_WEIGHT = 0.1, 0.3
_FAST_SHARE, _FAST_LENGTHS = 0.15, (0.65, 0.85)
_PAUSING_SHARE, _PAUSE_FRAMES, _LATE_FRAMES = 0.12, range(60, 290), range(480, 560)
_CORRECTED_SHARE, _CORRECTING_FRAMES = 0.3, range(25, 120)  # of the timers that can pause


class Trial(NamedTuple):
    lamp: Lamp
    kind: Kind
    right: int = 0  # the phrase that was said, if one was
    weight: float = 1  # in training


@dataclass(frozen=True)
class Case:
    heard: AlignedUtterance
    trials: Sequence[Trial]
    gap: int | None = None  # a frame at which the speaker might pause
    is_followed: bool = False  # by other speech, which the scene adds
    is_fast: bool = False
    is_corrected: bool = False  # its first words are a command too, and a pause follows them

    @property
    def is_command(self) -> bool:
        """Whether it is tried on lamps with commands, and not as a free phrase."""
        return bool(self.trials[0].lamp[0].wordings)

    @property
    def example(self) -> Example:
        return Example(self.heard.clip, end=len(self.heard.clip), gap=self.gap)


def _length(words: Words) -> int:
    return sum(map(len, usual(words)))


def _few_takes(utterances: Sequence[AlignedUtterance]) -> list[AlignedUtterance]:
    by_words: dict[Words, list[AlignedUtterance]] = {}
    for utterance in utterances:
        by_words.setdefault(utterance.words, []).append(utterance)
    return [one for same in by_words.values() for one in evenly(same, _TAKES)]


class Cases:
    """Most words keep their own start or end, since a cut there blurs the phoneme beside it."""

    def __init__(
        self,
        real: Sequence[AlignedUtterance],
        made_up: Sequence[Sequence[AlignedUtterance]],
        accents: Accents,
    ) -> None:
        self._real, self._accents = _few_takes(real), accents
        self.made_up = [source for source in made_up if source]
        learners = sources.SPEECHOCEAN.title
        self._learners = [one for one in self._real if one.source == learners] or self._real
        self._short = [one for one in self._real if _length(one.words) in _PHRASE_PHONEMES] or real
        self._words = [one for one in real if len(one.words) == 1] or real
        self._short_words = [one for one in self._words if _length(one.words) <= 3] or self._words

    def _any_made_up(self, rng: np.random.Generator) -> AlignedUtterance:
        shares = np.array([len(source) ** 0.5 for source in self.made_up])
        source = self.made_up[rng.choice(len(shares), p=shares / shares.sum())]
        first, second = pick(source, rng), pick(source, rng)
        # The scripts try many rare wordings, which people say far less often than the usual ones.
        action = first.script.action
        is_rare = action in USUAL and " ".join(first.wording) not in USUAL[action]
        return second if is_rare and rng.random() < 0.7 else first

    def _run(
        self, lengths: range, rng: np.random.Generator, *, at_end: bool
    ) -> tuple[AlignedUtterance, int, int]:
        """Return a real utterance, and the bounds of its first words or its last."""
        draw = rng.random()
        pool = (
            self._learners if draw < _LEARNERS_SHARE else self._short if draw < 0.7 else self._real
        )
        while True:
            utterance = pick(pool, rng)
            count = len(utterance.words)
            is_whole = _length(utterance.words) in lengths
            taken = (
                count if is_whole else min(pick(range(1, max(8, lengths.stop // 4)), rng), count)
            )
            first, end = (count - taken, count) if at_end else (0, taken)
            if _length(utterance.words[first:end]) in lengths or rng.random() < 0.01:
                return utterance, first, end

    def _cut(self, lengths: range, rng: np.random.Generator, *, at_end: bool) -> AlignedUtterance:
        utterance, first, end = self._run(lengths, rng, at_end=at_end)
        return utterance.part(first, end)

    def _text(self, lengths: range, rng: np.random.Generator) -> Words:
        utterance, first, end = self._run(lengths, rng, at_end=rng.random() < 0.5)
        return utterance.words[first:end]

    def any_name(self, rng: np.random.Generator) -> Variants:
        """Many are everyday words, as the cases' own are, lest the text alone tell the truth."""
        is_rare = rng.random() < 0.6
        return variants(scripts.any_name(rng) if is_rare else self._text(_NAME_PHONEMES, rng))

    def any_phrase(self, rng: np.random.Generator) -> Variants:
        is_name = rng.random() < 0.7
        return self.any_name(rng) if is_name else variants(self._text(_PHRASE_PHONEMES, rng))

    def any_lamp(self, name: Variants, rng: np.random.Generator) -> Lamp:
        if rng.random() < 0.8:
            return lamps.default(name, is_dimmer=rng.random() < _DIMMER_SHARE)
        texts = pick(self._short_words, rng).words, self._text(_COMMAND_PHONEMES, rng)
        return lamps.custom(name, *map(lamps.words_of, dict.fromkeys(texts)))

    def any_intents(self, rng: np.random.Generator) -> list[Words]:
        """Wordings for a product that has no name."""
        drawn = (
            self._any_made_up(rng).wording
            if rng.random() < 0.3
            else self._text(_INTENT_PHONEMES, rng)
            for _ in range(lamps.TEXTS_AT_ONCE)
        )
        return [*filter(None, dict.fromkeys(drawn))]

    def _as_typed(self, said: Variants, share: float, rng: np.random.Generator) -> Variants:
        """What a dictionary would give, if the speaker's accent were far from its own."""
        return (accented(said[0], self._accents.T, rng, share),) if share else said

    def _accent(self, rng: np.random.Generator) -> float:
        return rng.uniform(0, _MOST_ACCENTED_PHONEMES) if rng.random() < _ACCENTED_SHARE else 0

    def _free_phrase(self, rng: np.random.Generator) -> Case:
        if rng.random() < 0.2:  # a name alone, since these cases also serve as background
            utterance = self._made_up_name(rng)
            first, end = 0, len(utterance.words)
        else:
            utterance, first, end = self._run(_PHRASE_PHONEMES, rng, at_end=rng.random() < 0.55)
        said = variants(utterance.words[first:end])
        before = min(first, 3) if rng.random() < 0.3 else 0
        after = min(len(utterance.words) - end, 3) if rng.random() < 0.8 else 0
        is_followed = not after and rng.random() < 0.05
        kind = Kind.PHRASE_IN_SPEECH if after or is_followed else Kind.PHRASE
        typed = self._as_typed(said, self._accent(rng), rng)
        weight = _MISTYPED_WEIGHT if typed != said else 1
        weight *= (
            _UNCLEAR_WEIGHT if utterance.source in (sources.SPEECHOCEAN.title, "spliced") else 1
        )
        trials = [Trial(lamps.free(typed), kind, weight=weight)]
        likes = dict.fromkeys(lamps.like_phrase(utterance.words[first:end], rng) for _ in range(2))
        trials += [Trial(lamps.free(like), Kind.LIKE_PHRASE) for like in likes if like]
        heard = utterance.part(first - before, end + after)
        gap = heard.starts[before + 1] if end - first > 1 and rng.random() < 0.3 else None
        return Case(heard, trials, gap, is_followed)

    def _made_up_name(self, rng: np.random.Generator) -> AlignedUtterance:
        utterance = self._any_made_up(rng)
        return utterance.part(utterance.script.name.start, utterance.script.name.stop)

    def _name(self, rng: np.random.Generator) -> AlignedUtterance:
        if rng.random() < 0.3:
            return self._made_up_name(rng)
        return self._cut(_NAME_PHONEMES, rng, at_end=rng.random() < 0.5)

    def _sentence(self, rng: np.random.Generator) -> AlignedUtterance:
        """A name and some words, said by one voice or by two."""
        draw = rng.random()
        if draw < 0.45:
            return self._any_made_up(rng)
        if draw < 0.6:
            utterance = self._cut(range(8, 26), rng, at_end=True)
            counts = range(1, len(utterance.words))
            if fitting := [at for at in counts if _length(utterance.words[:at]) in _NAME_PHONEMES]:
                return utterance.named(pick(fitting, rng))
        name = self._name(rng)
        if draw < 0.72:
            lengths = _COMMAND_PHONEMES if draw < 0.69 else _LONG_PHONEMES
            command = self._cut(lengths, rng, at_end=True)
        elif draw < 0.86 or not (command := self._any_made_up(rng)).wording:
            command = pick(self._short_words if rng.random() < 0.7 else self._words, rng)
        else:
            script = command.script
            said = command.part(script.wording.start, script.wording.stop)
            return name.then(said, int(rng.integers(50))).named(len(name.words), script)
        return name.then(command, int(rng.integers(50))).named(len(name.words))

    def _other_wordings(self, said: Words, rng: np.random.Generator) -> list[Words]:
        """Real words that these begin with, fall short of, end otherwise than, or are unlike."""
        word = pick(self._short_words if rng.random() < 0.5 else self._words, rng).words
        found = [(*said[:-1], *word), said + word, self._text(_COMMAND_PHONEMES, rng)]
        found += [said[: pick(range(1, len(said)), rng)]] if len(said) > 1 else []
        found += [pick(self._short_words, rng).words for _ in range(2 * (len(said) == 1))]
        return [one for one in dict.fromkeys(found) if differs(variants(one), variants(said))]

    def _trials(
        self, utterance: AlignedUtterance, name: Variants, rng: np.random.Generator
    ) -> Iterator[Trial]:
        """Yield the trials of lamps that have the name. The first obeys, if any does."""
        script, said, share = utterance.script, utterance.wording, self._accent(rng)
        name = self._as_typed(name, share, rng)
        is_made_up = script.topic is not Topic.ANY_WORDS
        action = script.action if is_made_up else scripts.action_of(said)
        default = lamps.default(
            name, is_dimmer=action in DIMMER_ONLY or rng.random() < _DIMMER_SHARE
        )
        if action and (is_made_up or rng.random() < 0.3):
            yield Trial(default, Kind.COMMAND, [one.action for one in default].index(action))
        elif is_made_up:
            yield Trial(default, Kind.NEAR_COMMAND if said else Kind.OTHER_WORDS)
        else:
            yield from self._own_trials(said, name, share, rng)
            if not action and rng.random() < 0.8:
                yield Trial(default, Kind.OTHER_WORDS)

    def _own_trials(
        self, said: Words, name: Variants, accent: float, rng: np.random.Generator
    ) -> Iterator[Trial]:
        """Yield the trials of lamps that have a maker's own wordings."""
        right, wrong = (Kind.COMMAND, Kind.OTHER_WORDS) if any(name) else NAMELESS[:2]
        others, own = self._other_wordings(said, rng), lamps.words_of(said)
        if _length(said) > 4:
            own = [Word(one.text, self._as_typed(one.pronunciations, accent, rng)) for one in own]
        if _length(said) in _LONG_PHONEMES:  # one word in many tells little
            others = [one for one in others if abs(len(one) - len(said)) > 1][-1:]
            yield Trial(lamps.custom(name, own), right)
        else:
            rivals = [lamps.words_of(one) for one in others if rng.random() < 0.5]
            yield Trial(lamps.custom(name, own, *rivals), right)
        if others and rng.random() < 0.5:
            yield Trial(lamps.custom(name, *map(lamps.words_of, others)), wrong)

    def _nameless(self, rng: np.random.Generator) -> Case:
        draw = rng.random()
        if draw < 0.25 and (utterance := self._any_made_up(rng)).wording:
            utterance = utterance.part(
                utterance.script.wording.start, utterance.script.wording.stop
            )
        else:
            utterance = self._cut(
                _INTENT_PHONEMES if draw < 0.55 else _LONG_PHONEMES, rng, at_end=True
            )
        gap = pick(utterance.starts[1:], rng) if len(utterance.words) > 2 else None
        trials = [*self._own_trials(utterance.words, lamps.NO_NAME, self._accent(rng) / 2, rng)]
        return Case(utterance, trials, gap)

    def _command(self, rng: np.random.Generator) -> Case:
        utterance = self._sentence(rng)
        script = utterance.script
        name = variants(utterance.words[script.name.start : script.name.stop])
        trials = [*self._trials(utterance, name, rng)]
        after_name = script.name.stop if script.name.stop <= script.wording.start else None
        gap = utterance.starts[after_name or script.name.start] if script.wording else None
        if trials[0].kind is not Kind.COMMAND:
            return Case(utterance, trials, gap)

        def renamed(other: Variants, kind: Kind) -> Trial:
            return Trial(tuple(replace(one, pronunciations=other) for one in trials[0].lamp), kind)

        event = rng.random()
        if event < 0.1:  # the wording alone, perhaps after other speech
            alone = utterance.part(script.wording.start, script.wording.stop)
            return Case(alone, [renamed(self.any_name(rng), Kind.OTHER_NAME) for _ in range(3)])
        if after_name and not utterance.is_chained and event < 0.11:
            late = utterance.paused(after_name, pick(_LATE_FRAMES, rng))
            return Case(late, [renamed(name, Kind.OTHER_NAME)])
        for among, kind, chance in (
            (lamps.NEAR_AMONG, Kind.OTHER_NAME, 0.6),
            (1, Kind.OTHER_NAME, 0.4),
            (lamps.LIKE_AMONG, Kind.LIKE_NAME, 0.2),
        ):
            if rng.random() < chance and (other := lamps.nearest_name(name, among, rng)):
                trials.append(renamed(other, kind))
        later = [at for at in script.wording if utterance.words[at] in ("in", "after")]
        if script.action == "timer" and later and event > 1 - _CORRECTED_SHARE:
            paused = utterance.paused(later[0], pick(_CORRECTING_FRAMES, rng))
            return Case(paused, trials, is_corrected=True)
        if after_name and event > 1 - _PAUSING_SHARE:
            return Case(utterance.paused(after_name, pick(_PAUSE_FRAMES, rng)), trials)
        return Case(utterance, trials, gap)

    def draw(self, rng: np.random.Generator, free_share: float) -> Case:
        if rng.random() < free_share:
            case = self._free_phrase(rng)
        else:
            case = self._nameless(rng) if rng.random() < _NAMELESS_SHARE else self._command(rng)
        if rng.random() > _FAST_SHARE or len(case.heard.clip) > _LATE_FRAMES.start:
            return case
        length = rng.uniform(*_FAST_LENGTHS)
        gap = case.gap and int(case.gap * length)
        return replace(case, heard=case.heard.shortened(length), gap=gap, is_fast=True)
