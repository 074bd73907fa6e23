"""Cuts sentences at their pauses, into the short utterances that a lamp hears."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from wakelamp.audio.endpoints import speech_energy
from wakelamp.engine import frontend
from wakelamp.engine.frontend import STEP_FRAMES
from wakelamp.language.phrases import labels
from wakelamp_training import parallel
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.rendering import LEAD_FRAMES, TAIL_FRAMES
from wakelamp_training.models.alignment import Alignment, align
from wakelamp_training.progress import track
from wakelamp_training.sampling import evenly
from wakelamp_training.tensors import Listener

_PAUSE_FRAMES = 13  # a stop's closure is shorter
_QUIET = 10 ** (-27 / 10)  # of the loudest frame's energy
# In nats a label. A transcript that fits worse is likely to be wrong, if a model made it.
WORST_COST, _WORST_MODEL_LABELLED_COST = 3.5, 1.8
_GROUP_CLIPS = 16
_LAGS = np.arange(40)  # in frames


def _longest_run(quiet: NDArray[np.bool_]) -> tuple[int, int]:
    edges = np.flatnonzero(np.diff(quiet, prepend=False, append=False)).reshape(-1, 2)
    start, end = max(edges, key=lambda run: run[1] - run[0], default=(0, 0))
    return int(start), int(end)


def cut(spoken: Spoken, frames: NDArray[np.int64]) -> Iterator[Spoken]:
    """`frames` has the middle of each label. A pause counts only between two words."""
    energy = speech_energy(spoken.clip.power())
    quiet = energy < energy.max() * _QUIET
    pauses = [(0, 0, 0)]  # the words before each, its first frame and its end
    # By labels, since "a" after "sofa" has none of its own.
    counts = {
        len(labels(phonemes)): count for count, phonemes in enumerate(accumulate(spoken.words), 1)
    }
    for following, count in counts.items():
        if (
            0 < following < len(frames)
            and frames[following] - frames[following - 1] > _PAUSE_FRAMES
        ):
            first = frames[following - 1]
            start, end = _longest_run(quiet[first : frames[following]])
            if end - start >= _PAUSE_FRAMES:
                pauses.append((count, first + start, first + end))
    pauses.append((len(spoken.words), len(quiet) - TAIL_FRAMES, len(quiet)))
    for (first, _, start), (last, end, limit) in pairwise(pauses):
        words, kept = spoken.words[first:last], min(limit - end, TAIL_FRAMES)
        yield replace(
            spoken,
            clip=spoken.clip.cut(max(start - LEAD_FRAMES, 0), end + kept),
            text=" ".join(spoken.text.split()[first:last]),
            labels=labels(tuple(chain(*words))),
            words=words,
            lost_frames=TAIL_FRAMES - kept,
        )


def _alignments(speech: Sequence[Spoken], listen: Listener) -> Iterator[Alignment]:
    groups = parallel.in_groups(speech, _GROUP_CLIPS)
    for group in track(groups, "Aligning", len(groups)):
        steps = [len(one.clip) // STEP_FRAMES for one in group]
        power = [one.clip.power()[: len(one.clip) // STEP_FRAMES * STEP_FRAMES] for one in group]
        logits = listen(frontend.network_inputs(np.concatenate(power)))[1]
        for spoken, own in zip(group, np.split(logits, np.cumsum(steps)[:-1]), strict=True):
            yield align(own, spoken.labels or b"")


def label_lag(aligned: Sequence[tuple[Spoken, Alignment]]) -> int:
    """Return the frames from a phoneme to its label: the lag that puts the fewest in silence."""
    loudness = np.zeros(len(_LAGS))
    for spoken, alignment in evenly(aligned, 2000):
        energy = speech_energy(spoken.clip.power())
        levels = np.log(np.clip(energy / (energy.max() or 1), _QUIET / 10, _QUIET * 10))
        loudness += levels[np.maximum(alignment.frames[:, None] - _LAGS, 0)].sum(axis=0)
    return int(loudness.argmax())


def segments(speech: Sequence[Spoken], listen: Listener) -> list[Spoken]:
    """Return the pieces of every utterance whose transcript fits it, as an encoder hears it."""
    speech = [spoken for spoken in speech if spoken.labels]
    aligned = [*zip(speech, _alignments(speech, listen), strict=True)]
    found, lag = list[Spoken](), label_lag(aligned)
    for spoken, alignment in aligned:
        doubtful = spoken.source and spoken.source.model_labelled
        if alignment.cost < (_WORST_MODEL_LABELLED_COST if doubtful else WORST_COST):
            found += cut(spoken, np.maximum(alignment.frames - lag, 0))
        elif not doubtful and alignment.cost < np.inf:
            found.append(spoken)  # it is hard, and its alignment is no guide
    return found
