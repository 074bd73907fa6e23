"""Learns which phonemes the encoder takes accented speakers' sounds for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from wakelamp.engine.binding import Outputs
from wakelamp.engine.frontend import STEP_FRAMES
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.models.alignment import Aligner, Alignment

Accents = NDArray[np.float32]  # [heard, meant], in nats. Label 0 is no phoneme at all.

_ACCENTED_SHARE = 0.1  # of the speech: that of the speakers whom the encoder finds hardest
_PRIOR = 0.05, 20  # sounds counted ahead: as each other label, and as the one that was meant


def _hardest(
    speech: Sequence[Spoken], aligner: Aligner
) -> Iterator[tuple[Spoken, Outputs, Alignment]]:
    by_speaker = defaultdict(list)
    for spoken, outputs in zip(speech, aligner.listen([one.clip for one in speech]), strict=True):
        is_trusted = not (spoken.source and spoken.source.model_labelled)
        if is_trusted and (found := aligner.align(outputs, spoken.labels or b"")).cost < np.inf:
            by_speaker[spoken.source and spoken.source.speaker].append((spoken, outputs, found))
    ranked = sorted(by_speaker.values(), key=lambda own: -np.mean([one[2].cost for one in own]))
    wanted = _ACCENTED_SHARE * sum(len(outputs) for _, outputs, _ in chain(*ranked))
    for one in chain(*ranked):
        yield one
        if (wanted := wanted - len(one[1])) <= 0:
            return


def estimate(speech: Sequence[Spoken], aligner: Aligner) -> Accents:
    """A cost is the log of how much rarer that label is than the right one, among all speakers.

    `speech` is labelled. Model-labelled text is left out, as its errors are no accent.
    """
    logits = aligner.network.logits
    counts = np.where(np.eye(logits.size), _PRIOR[1], _PRIOR[0])  # [meant, heard]
    for spoken, outputs, alignment in _hardest(speech, aligner):
        steps, said = alignment.frames // STEP_FRAMES, np.frombuffer(spoken.labels or b"", "u1")
        heard = softmax(outputs[:, : logits.size].astype(np.float32) * logits.scale, axis=1)
        np.add.at(counts, said, heard[steps])
        # Between two phonemes nothing is meant, though the first may still be heard.
        between = np.setdiff1d(np.arange(steps[0], steps[-1]), steps)
        heard[between, said[np.searchsorted(steps, between) - 1]] = 0
        counts[0] += heard[between].sum(axis=0)
    costs = np.log(counts.diagonal() / counts.T / _ACCENTED_SHARE)
    np.fill_diagonal(costs, 0)
    accents: Accents = np.maximum(costs, 0).astype(np.float32)
    return accents
