"""Runs a trained int8 network over clips, and finds when each of their phonemes is heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numba
import numpy as np
from numpy.typing import NDArray

from wakelamp.engine import frontend, verifier
from wakelamp.engine.binding import Engine, Outputs
from wakelamp.engine.decoding import DEFAULT_DECODING
from wakelamp.engine.frontend import STEP_FRAMES, Power
from wakelamp.engine.layers import Network
from wakelamp.image import pack
from wakelamp.support.cache import cached_array
from wakelamp_training import parallel
from wakelamp_training.features.clips import Clip

_GROUP_CLIPS = 250
# From the middle of a phoneme to its label, in a trained encoder: see `segments.label_lag`.
LAG_FRAMES = 21


@dataclass(frozen=True)
class Alignment:
    frames: NDArray[np.int64]  # for each label, the frame at which the encoder first gives it
    cost: float  # nats a label, beside the likeliest reading of the clip


@numba.njit(nogil=True)
def _best_path(
    costs: NDArray[np.float32], labels: NDArray[np.uint8]
) -> tuple[NDArray[np.int64], float]:
    """Viterbi over the labels, with a blank around each."""
    count = 2 * len(labels) + 1
    totals = np.full(count, np.inf)
    totals[0] = 0
    moves = np.zeros((len(costs), count), np.int8)
    for step in range(len(costs)):
        for state in range(count - 1, -1, -1):
            for move in range(1, min(state, 1 + state % 2) + 1):
                if totals[state - move] < totals[state]:
                    totals[state], moves[step, state] = totals[state - move], move
            totals[state] += costs[step, labels[state // 2] if state % 2 else 0]
    state = count - 1 if totals[-1] < totals[-2] else count - 2
    total = totals[state]
    steps = np.zeros(len(labels), np.int64)
    for step in range(len(costs) - 1, -1, -1):
        if state % 2:
            steps[state // 2] = step
        state -= moves[step, state]
    return steps, total


def word_gap(clip: Clip, alignment: Alignment, labels_before: int) -> int:
    """Return the quietest frame between two labels, which is where their words part."""
    around = alignment.frames[max(labels_before - 1, 0) : labels_before + 1][[0, -1]]
    start, stop = np.clip(around - LAG_FRAMES, 0, len(clip) - 1).tolist()
    # A phoneme's middle is no edge, however quiet a stop is.
    start, stop = start + (stop - start) // 4, stop - (stop - start) // 4
    return int(start + clip.cut(start, stop + 1).power().sum(axis=1).argmin())


def align(logits: NDArray[np.float32], labels: bytes) -> Alignment:
    """The cost is infinite if the clip is too short for the labels."""
    costs = logits.max(axis=1, keepdims=True) - logits
    steps, total = _best_path(costs, np.frombuffer(labels, np.uint8))
    return Alignment((steps + 1) * STEP_FRAMES - 1, total / len(labels))


class Aligner:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.accents = (network.verifier or verifier.untrained(network.logits.size))["accents"]
        # The logits are the same with any verifier, and so is their key in the cache.
        self._image = pack(replace(network, verifier=None, decoding=DEFAULT_DECODING), [])

    def outputs(self, streams: Sequence[Power]) -> list[Outputs]:
        engine = Engine(self._image)
        return [engine.network_outputs(frontend.network_inputs(power)) for power in streams]

    def _cached(self, sounds: Sequence[Clip]) -> list[Outputs]:
        def compute() -> Outputs:
            outputs = np.concatenate(self.outputs([clip.power() for clip in sounds]))
            return outputs[:, : self.network.logits.size]

        outputs = cached_array("heard", (self._image, [clip.packed[0] for clip in sounds]), compute)
        ends = np.cumsum([len(clip) // STEP_FRAMES for clip in sounds])
        return np.split(outputs, ends[:-1])

    def listen(self, sounds: Sequence[Clip]) -> list[Outputs]:
        """Return the logits for hours of clips, from the cache where it has them."""
        groups = parallel.each(self._cached, parallel.in_groups(sounds, _GROUP_CLIPS), "Listening")
        return [outputs for group in groups for outputs in group]

    def align(self, outputs: Outputs, labels: bytes) -> Alignment:
        logits = self.network.logits
        return align(outputs[:, : logits.size] * np.float32(logits.scale), labels)
