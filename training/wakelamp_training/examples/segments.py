"""Cuts sentences at their pauses, into the short utterances that a lamp hears."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np
from numpy.typing import NDArray

from wakelamp.audio.endpoints import speech_energy
from wakelamp.language.phrases import labels
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.features.rendering import LEAD_FRAMES, TAIL_FRAMES
from wakelamp_training.models.alignment import LAG_FRAMES, Aligner

_PAUSE_FRAMES = 13  # a stop's closure is shorter
_QUIET = 10 ** (-27 / 10)  # of the loudest frame's energy
# In nats a label. A transcript that fits worse is likely to be wrong, if a model made it.
_WORST_COST, _WORST_MODEL_LABELLED_COST = 3.5, 1.8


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
        first_frame = max(start - LEAD_FRAMES, 0)
        yield replace(
            spoken,
            clip=spoken.clip.cut(first_frame, end + kept),
            first_frame=first_frame,
            text=" ".join(spoken.text.split()[first:last]),
            labels=labels(tuple(chain(*words))),
            words=words,
            lost_frames=TAIL_FRAMES - kept,
        )


def segments(speech: Sequence[Spoken], aligner: Aligner) -> list[Spoken]:
    """Return the pieces of every utterance whose transcript fits it."""
    found: list[Spoken] = []
    for spoken, outputs in zip(speech, aligner.listen([one.clip for one in speech]), strict=True):
        if spoken.labels:
            alignment = aligner.align(outputs, spoken.labels)
            doubtful = spoken.source and spoken.source.model_labelled
            if alignment.cost < (_WORST_MODEL_LABELLED_COST if doubtful else _WORST_COST):
                found += cut(spoken, np.maximum(alignment.frames - LAG_FRAMES, 0))
            elif not doubtful and alignment.cost < np.inf:
                found.append(spoken)  # it is hard, and its alignment is no guide
    return found
