"""Speech that can be cut between its words: real, spliced and synthetic."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, chain

import numpy as np

from wakelamp.engine.frontend import BANDS
from wakelamp.lamp.commands import Commands
from wakelamp.language import pronounce
from wakelamp.language.phrases import Pronunciation, labels
from wakelamp_training.augment import effects
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features import clips
from wakelamp_training.features.clips import Clip
from wakelamp_training.features.rendering import LEAD_FRAMES, TAIL_FRAMES
from wakelamp_training.models.alignment import Aligner, Alignment, word_gap
from wakelamp_training.sampling import pick
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.synthesis.scripts import NOT_COMMANDS, OPENERS

PLEASE = "please"
_WORST_COST = 3.0  # nats a label: other words were said
_CHAINED_EVERY = 7  # of the commands: another follows it in the same breath
_VERSIONS = 2  # that every kind of clip has


@dataclass(frozen=True)
class Saying:
    clip: Clip
    words: Words
    starts: tuple[int, ...]  # the frame at which each word does
    name: range = range(0)  # the words that are the name, if it was made up with one

    @property
    def spoken(self) -> Spoken:
        return _spoken(self.clip, self.words)

    def _second_name(self) -> int | None:
        """Return the word at which the whole name comes again, after at least one other."""
        name = self.words[self.name.start : self.name.stop]
        later = range(self.name.stop + 1, len(self.words)) if name else ()
        return next((at for at in later if self.words[at : at + len(name)] == name), None)

    @property
    def is_chained(self) -> bool:
        """Whether the name comes again, to begin another command."""
        return self._second_name() is not None

    @property
    def command(self) -> Words:
        """The words after the name, up to a "please" at the end or the name again."""
        said = self.words[self.name.stop : self._second_name()]
        return said[:-1] if said[1:] and said[-1] == PLEASE else said

    def part(self, first: int, end: int) -> "Saying":
        """These words alone, with the quiet that a clip has on each side."""
        if (first, end) == (0, len(self.words)):
            return self
        bounds = [0, *self.starts[1:], len(self.clip)]
        lead = LEAD_FRAMES * (first > 0)
        cut = self.clip.cut(bounds[first], max(bounds[end], bounds[first] + 1))
        tail = TAIL_FRAMES * (end < len(self.words))
        faded = [effects.faded(cut.power(version), tail) for version in range(_VERSIONS)]
        clip = clips.from_power(np.pad(faded, ((0, 0), (lead, 0), (0, 0))))
        starts = (start - bounds[first] + lead for start in bounds[first:end])
        return Saying(clip, self.words[first:end], tuple(starts))

    def second(self) -> "Saying":
        """Of two commands in one breath, the second, with the first one's wording before it."""
        rest, first = self.part(self.name.stop, len(self.words)), len(self.command)
        return replace(rest, name=range(first, first + len(self.name)))

    def then(self, other: "Saying", quiet_frames: int) -> "Saying":
        """Both at one level, with `quiet_frames` of the quiet that they would have between them."""
        dropped = LEAD_FRAMES + TAIL_FRAMES - quiet_frames
        start = max(len(self.clip) - dropped, 0)
        power = np.zeros((_VERSIONS, start + len(other.clip) + dropped, BANDS), np.float32)
        for version in range(_VERSIONS):
            for at, clip in (0, self.clip), (start, other.clip):
                power[version, at : at + len(clip)] += effects.levelled(clip.power(version))
        starts = start + LEAD_FRAMES, *(start + at for at in other.starts[1:])
        clip = clips.from_power(power[:, : start + len(other.clip)])
        return Saying(clip, self.words + other.words, self.starts + starts)


@cache
def variants(words: Words) -> tuple[Pronunciation, ...]:
    return pronounce.pronunciations(" ".join(words))


def usual(words: Words) -> tuple[Pronunciation, ...]:
    """Return each word's usual pronunciation."""
    return tuple(variants((word,))[0] for word in words)


def usual_labels(words: Words) -> bytes:
    return labels(tuple(chain(*usual(words))))


def _spoken(clip: Clip, words: Words) -> Spoken:
    return Spoken(clip, " ".join(words), usual_labels(words), usual(words))


def located(spoken: Spoken, alignment: Alignment, name: range = range(0)) -> Saying | None:
    """Returns None if the text does not fit, or has a word that would have to be guessed."""
    words = tuple(spoken.text.split())
    if alignment.cost > _WORST_COST or not all(word in pronounce.dictionary() for word in words):
        return None
    counts = [len(labels(said)) for said in accumulate(spoken.words[:-1])]
    gaps = (word_gap(spoken.clip, alignment, count) for count in counts)
    return Saying(spoken.clip, words, (0, *accumulate(gaps, max)), name)


@dataclass(frozen=True)
class Script:
    words: Words
    name: range


def scripts(count: int, rng: np.random.Generator) -> list[Script]:
    """Names, most of them with a default wording or with something that is nearly one."""
    entries = pronounce.dictionary().items()
    names = [word for word, said in entries if word.isalpha() and 4 <= len(said[0].split()) <= 8]
    commands = [texts for key, texts in Commands() for _ in range(3 if key in ("on", "off") else 1)]

    def script(number: int) -> Script:
        before = pick(OPENERS, rng).split() if rng.random() < 0.1 else []
        name = [pick(names, rng) for _ in range(1 + (rng.random() < 0.15))]
        texts, kind = pick(commands, rng), rng.random()
        command = texts[0] if rng.random() < 0.3 else pick(texts, rng)
        if kind < 0.08:
            command += f" {PLEASE}"
        elif kind < 0.4:
            command = pick(NOT_COMMANDS, rng).replace("_", pick(("on", "off"), rng))
        elif kind < 0.6:
            command = ""
        elif number % _CHAINED_EVERY == 0:
            command = " ".join([command, *name, commands[number % len(commands)][0]])
        return Script((*before, *name, *command.split()), range(len(before), len(before + name)))

    return [*map(script, range(count))]


def made_up(
    asked: Sequence[Script], sounds: Sequence[Clip | None], aligner: Aligner
) -> list[Saying]:
    made = [(script, clip) for script, clip in zip(asked, sounds, strict=True) if clip]
    outputs = aligner.listen([clip for _, clip in made])
    found = []
    for (script, clip), heard in zip(made, outputs, strict=True):
        spoken = _spoken(clip, script.words)
        found.append(located(spoken, aligner.align(heard, spoken.labels or b""), script.name))
    return [*filter(None, found)]
