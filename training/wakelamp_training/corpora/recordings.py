"""A user's own recordings: which of them training may hear, cut at their labels.

They are kept in a file with no name, so no copy of anyone's voice outlives the run.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import numpy as np

from wakelamp import audio
from wakelamp.engine.frontend import FRAME_S, SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.evaluation.events import PHRASE_S
from wakelamp.lamp.model import Credit
from wakelamp.language.phrases import Phrase
from wakelamp.recordings import dataset, training_runs
from wakelamp.recordings.dataset import Dataset
from wakelamp.recordings.labels import Label, phrase_of
from wakelamp_training import sources
from wakelamp_training.features import clips, rendering
from wakelamp_training.features.clips import Clip
from wakelamp_training.progress import say, track

SYNTHETIC = "synthetic"  # the tag of a clip that `wakelamp synthesise` made
_BEFORE_S, _AFTER_S = 0.2, 0.4  # around a label, for a tight one and for the encoder's lag
_LONGEST_S, _SHORTEST_S = 60, 0.1
_ROOMS = 4  # for what is labelled, which is heard far more often than the rest
_HELD_OUT_SHARE, _LEAST_HELD_OUT = 0.2, 4
_LEAST_SPEAKERS, _LEAST_PHRASES = 4, 20  # with fewer, holding any back would cost too much


@dataclass(frozen=True)
class Part:
    """A labelled phrase, a labelled near miss, or a stretch of the rest."""

    clip: Clip
    source: dataset.Clip
    start_s: float
    labelled: bool
    phrase: int | None
    text: str = ""  # of its label


@dataclass(frozen=True)
class Recordings:
    training: Sequence[Part] = ()
    held_out: Sequence[Part] = ()
    credits: Sequence[Credit] = ()
    figures: Mapping[str, str | int | float] = field(default_factory=dict)  # for the run's record

    def note_run(self, model: Path, checkpoint: Path) -> None:
        """Let `wakelamp data remove` find what is about to be learnt from these recordings."""
        if heard := {part.source: None for part in (*self.training, *self.held_out)}:
            training_runs.note(
                [*heard], str(self.figures[training_runs.HASH_KEY]), model, checkpoint
            )


NONE = Recordings()


def _positives(clip: dataset.Clip, phrases: Sequence[Phrase]) -> list[Label]:
    return [label for label in clip.labels or () if phrase_of(label.text, phrases) is not None]


def _check(label: Label, place: str, phrases: Sequence[Phrase]) -> None:
    if not label.text and len(phrases) > 1:
        raise InputError(f"{place} has no words. Type which phrase is said.")
    length_s = label.end_s - label.start_s
    if length_s > _LONGEST_S / 2 and phrase_of(label.text, phrases) is not None:
        raise InputError(f"{place} lasts {length_s:.0f} s. Give each phrase a label of its own.")


def _trainable(
    folder: Path, phrases: Sequence[Phrase], *, holds_none: bool = False
) -> list[dataset.Clip]:
    """Leave out what would spoil a later test, and what may hold a phrase that has no label."""
    data = dataset.load(folder)
    own = [clip for clip in data.clips if clip.split == "train"]
    if not any(clip.split for clip in data.clips):
        own = list(data.clips)
    elif unsplit := sum(clip.split is None for clip in data.clips):
        say(f"{folder}: {unsplit} clips are in no split, and are left out. Split the set again.")
    if not own:
        raise InputError(f"{folder}: has no clips to train on. Add some, or split it again.")
    for clip in own:
        for label in clip.labels or ():
            _check(label, f"{clip.path}: the label at {label.start_s:.1f} s", phrases)

    def is_labelled(clip: dataset.Clip) -> bool:
        asked = any(phrase_of(text, phrases) is not None for text in clip.said)
        lost = clip.automatic and asked and not _positives(clip, phrases)
        return not lost and (clip.labels is not None or (holds_none and not asked))

    known = list(filter(is_labelled, own))
    if not known:
        raise InputError(f"{folder}: has no labels yet. Run `wakelamp label` on it first.")
    if len(known) < len(own):
        say(f"{folder}: {len(own) - len(known)} clips are not labelled yet, and are left out.")
    return known


def _with_phrases(
    folder: Path, phrases: Sequence[Phrase], most: int | None, seed: int
) -> list[dataset.Clip]:
    """With one seed, a smaller `most` gives some of the clips that a larger one gives."""
    chosen = _trainable(folder, phrases)
    saying = [clip for clip in chosen if _positives(clip, phrases)]
    if not saying:
        found = Counter(label.text for clip in chosen for label in clip.labels or ())
        raise InputError(
            f'--recordings {folder}: no label says "{phrases[0].text}" or another phrase to tune. '
            + (
                f'Most say "{found.most_common(1)[0][0]}": name the phrase with --phrase.'
                if found
                else "Run `wakelamp label` on it, or give audio with no phrase as --negatives."
            )
        )
    order = np.random.default_rng(seed).permutation(len(saying))
    spare = set() if most is None else {saying[at].id for at in order[most:]}
    return [clip for clip in chosen if clip.id not in spare]


def _around(label: Label) -> tuple[float, float]:
    """A point may have been put anywhere in the words."""
    reach_s = PHRASE_S if label.start_s == label.end_s else 0
    return label.start_s - _BEFORE_S - reach_s, label.end_s + _AFTER_S + reach_s


def _spans(clip: dataset.Clip, phrases: Sequence[Phrase]) -> list[tuple[float, Label | None]]:
    """Return where each part starts, with its label. Each ends where the next one starts."""
    said = _positives(clip, phrases)
    # Another label may describe the same stretch, as "noisy" does. The phrase has it.
    marked = sorted(
        label
        for label in clip.labels or ()
        if label in said
        or not any(one.start_s <= label.end_s and label.start_s <= one.end_s for one in said)
    )
    spans: list[tuple[float, Label | None]] = [(0, None)]
    for label, following in zip_longest(marked, marked[1:]):
        start_s, end_s = _around(label)
        if following:  # neighbours share the time between them
            fair_s = min(label.end_s + _AFTER_S, (label.end_s + following.start_s) / 2)
            end_s = min(end_s, max(fair_s, _around(following)[0]))
        start_s = max(start_s, spans[-1][0])
        spans += [(start_s, label), (max(end_s, start_s), None)]
    return spans


def _cut(blocks: Iterable[Samples], ends: Iterable[int]) -> Iterator[tuple[int, int, Samples]]:
    """Yield pieces of up to `_LONGEST_S`, each with its span's number and its first sample."""
    blocks, held, at = iter(blocks), np.empty(0, np.int16), 0
    for number, end in enumerate(ends):
        while (wanted := min(end - at, _LONGEST_S * SAMPLE_RATE)) > 0:
            while len(held) < wanted and (block := next(blocks, None)) is not None:
                held = np.concatenate([held, block])
            if not len(held):
                return
            yield number, at, held[:wanted]
            held, at = held[wanted:], at + wanted


def _parts(
    source: dataset.Clip, phrases: Sequence[Phrase], spool: clips.Spool, rng: np.random.Generator
) -> Iterator[Part]:
    starts, marks = zip(*_spans(source, phrases), strict=True)
    ends = [round(time_s * SAMPLE_RATE) for time_s in (*starts[1:], source.duration_s + 1)]
    for number, at, samples in _cut(audio.blocks(source.path), ends):
        label = marks[number]
        phrase = phrase_of(label.text, phrases) if label else None
        if phrase is not None and not samples.any():
            raise InputError(
                f"{source.path}: is silent at {at / SAMPLE_RATE:.1f} s, where a phrase is "
                "labelled. Check that the labels are this recording's."
            )
        if len(samples) >= _SHORTEST_S * SAMPLE_RATE:
            versions = rendering.whole(samples, rng, _ROOMS if label else 1)
            clip = spool.keep(clips.from_power(versions))
            yield Part(
                clip,
                source,
                at / SAMPLE_RATE,
                label is not None,
                phrase,
                label.text if label else "",
            )


def _hold_out(parts: Sequence[Part], rng: np.random.Generator) -> list[bool]:
    """Whole speakers, where enough are named. Otherwise, some of the phrases themselves."""
    said = [at for at, part in enumerate(parts) if part.phrase is not None]
    if len(said) < _LEAST_PHRASES:
        return [False] * len(parts)
    named = {parts[at].source.speaker for at in said} - {None}
    by_speaker = len(named) >= _LEAST_SPEAKERS
    owners = [(by_speaker and part.source.speaker) or at for at, part in enumerate(parts)]
    counts = list(Counter(owners[at] for at in said).items())
    held, total = set(), 0
    for owner, count in (counts[at] for at in rng.permutation(len(counts))):
        if total < _HELD_OUT_SHARE * len(said) and total + count <= len(said) / 3:
            held.add(owner)
            total += count
    return [owner in held and total >= _LEAST_HELD_OUT for owner in owners]


def load(
    folder: Path | None,
    negatives: Sequence[Path],
    phrases: Sequence[Phrase],
    *,
    most: int | None = None,
    seed: int = 0,
) -> Recordings:
    """Of the clips in `folder` that hold a phrase, at most `most` are taken."""
    found = {other: _trainable(other, phrases, holds_none=True) for other in negatives}
    if folder:
        found[folder] = _with_phrases(folder, phrases, most, seed)
    chosen = tuple(clip for some in found.values() for clip in some)
    if not chosen:
        return NONE
    credited = [one for at in found if found[at] for one in sources.of_folder(at, "Recordings")]
    rng, spool = np.random.default_rng(seed), clips.Spool()
    parts = [
        part
        for source in track(chosen, "Recordings", len(chosen))
        for part in _parts(source, phrases, spool, rng)
    ]
    pairs = list(zip(parts, _hold_out(parts, rng), strict=True))
    training = [part for part, held in pairs if not held]
    held_out = [part for part, held in pairs if held]
    said = [part for part in training if part.phrase is not None]
    rest = sum(len(part.clip) for part in training if part.phrase is None)
    figures: dict[str, str | int | float] = {
        "recordings": len(chosen),
        training_runs.HASH_KEY: Dataset(Path(), chosen).content_hash(),
        "recorded_phrases_trained_on": len(said),
        "recorded_phrases_by_synthetic_voices": sum(SYNTHETIC in part.source.tags for part in said),
        "recorded_phrases_held_back": sum(part.phrase is not None for part in held_out),
        "recorded_minutes_of_negatives": round(rest * FRAME_S / 60, 1),
    }
    return Recordings(training, held_out, credited, figures)
