"""Speech that can be cut between its words: real, spliced and synthetic."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, chain

import numpy as np

from wakelamp.engine.frontend import BANDS, Power
from wakelamp.language import pronounce
from wakelamp.language.phrases import Pronunciation, labels
from wakelamp_training.augment import effects
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features import clips
from wakelamp_training.features.clips import Clip
from wakelamp_training.features.rendering import LEAD_FRAMES, TAIL_FRAMES
from wakelamp_training.models.alignment import Aligner, Alignment, word_gap
from wakelamp_training.synthesis.near_misses import Words
from wakelamp_training.trials.scripts import Script

_WORST_COST = 3.0  # nats a label: other words were said
_WORST_MADE_UP_COST = 1.3  # joints or a voice have garbled it
_LEAST_KEPT_SHARE = 0.25  # of made-up clips, since a small encoder finds every one hard
_VERSIONS = 2  # that every kind of clip has


@dataclass(frozen=True)
class AlignedUtterance:
    clip: Clip
    script: Script
    starts: tuple[int, ...]  # the frame at which each word does
    source: str  # the corpus or the voices

    @property
    def words(self) -> Words:
        return self.script.words

    @property
    def wording(self) -> Words:
        return self.words[self.script.wording.start : self.script.wording.stop]

    @property
    def spoken(self) -> Spoken:
        return _spoken(self.clip, self.words)

    @property
    def is_chained(self) -> bool:
        """Whether the name comes again after the wording, to begin another command."""
        name, wording = self.script.name, self.script.wording
        again = self.words[wording.stop :][: len(name)] == self.words[name.start : name.stop]
        return 0 < name.stop <= wording.start and again

    def named(self, count: int, like: Script | None = None) -> "AlignedUtterance":
        """Take the first words as a name, and the rest as a wording, perhaps another script's."""
        spans = range(count), range(count, len(self.words))
        script = Script(self.words, *spans, *(like.topic, like.action) if like else ())
        return replace(self, script=script)

    def _with_power(
        self, change: Callable[[Power], Power], starts: Iterable[int]
    ) -> "AlignedUtterance":
        power = np.stack([change(self.clip.power(version)) for version in range(_VERSIONS)])
        return replace(self, clip=clips.from_power(power), starts=(*starts,))

    def paused(self, word: int, frames: int) -> "AlignedUtterance":
        """With so much silence before a word."""
        cut = self.starts[word] + 1
        return self._with_power(
            lambda power: np.concatenate([effects.faded(power[:cut], frames), power[cut:]]),
            (start + frames * (at >= word) for at, start in enumerate(self.starts)),
        )

    def shortened(self, length: float) -> "AlignedUtterance":
        """Said faster, in this share of the time. The quiet after it stays as long."""
        spoken = max(len(self.clip) - TAIL_FRAMES, 1)
        frames = np.r_[np.arange(0, spoken, 1 / length).astype(int), spoken : len(self.clip)]
        return self._with_power(
            lambda power: power[frames], (int(at * length) for at in self.starts)
        )

    def part(self, first: int, end: int) -> "AlignedUtterance":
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
        return AlignedUtterance(clip, Script(self.words[first:end]), tuple(starts), self.source)

    def then(self, other: "AlignedUtterance", quiet_frames: int) -> "AlignedUtterance":
        """Both at one level, with `quiet_frames` of the quiet that they would have between them."""
        dropped = LEAD_FRAMES + TAIL_FRAMES - quiet_frames
        start = max(len(self.clip) - dropped, 0)
        power = np.zeros((_VERSIONS, start + len(other.clip) + max(dropped, 0), BANDS), np.float32)
        for version in range(_VERSIONS):
            for at, clip in (0, self.clip), (start, other.clip):
                power[version, at : at + len(clip)] += effects.levelled(clip.power(version))
        starts = start + LEAD_FRAMES, *(start + at for at in other.starts[1:])
        clip = clips.from_power(power[:, : start + len(other.clip)])
        return AlignedUtterance(
            clip, Script(self.words + other.words), self.starts + starts, other.source
        )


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


def located(
    spoken: Spoken,
    alignment: Alignment,
    source: str,
    script: Script | None = None,
    worst_cost: float = _WORST_COST,
) -> AlignedUtterance | None:
    """Returns None if the text does not fit, or has a word that would have to be guessed."""
    words = tuple(spoken.text.split())
    if alignment.cost > worst_cost or not all(word in pronounce.dictionary() for word in words):
        return None
    counts = [len(labels(said)) for said in accumulate(spoken.words[:-1])]
    gaps = (word_gap(spoken.clip, alignment, count) for count in counts)
    return AlignedUtterance(
        spoken.clip, script or Script(words), (0, *accumulate(gaps, max)), source
    )


def made_up(
    asked: Sequence[Script],
    sounds: Sequence[Clip | None],
    aligner: Aligner,
    source: str,
    sounded: Sequence[bytes] = (),
) -> list[AlignedUtterance]:
    """`sounded` has the labels that each clip was made from, if an accent has changed them."""
    made = [(at, clip) for at, clip in enumerate(sounds) if clip]
    outputs = aligner.listen([clip for _, clip in made])
    fitted = []
    for (at, clip), heard in zip(made, outputs, strict=True):
        spoken = _spoken(clip, asked[at].words)
        alignment = aligner.align(heard, spoken.labels or b"")
        own = aligner.align(heard, sounded[at]) if sounded else alignment
        fitted.append((own.cost, spoken, alignment, asked[at]))
    costs = sorted(cost for cost, *_ in fitted if cost < np.inf) or [0]
    limit = max(_WORST_MADE_UP_COST, costs[int(_LEAST_KEPT_SHARE * len(costs))])
    found = (
        located(spoken, alignment, source, script, max(limit, _WORST_COST))
        for cost, spoken, alignment, script in fitted
        if cost <= limit
    )
    return [*filter(None, found)]
