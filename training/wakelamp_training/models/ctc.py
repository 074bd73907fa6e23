"""The CTC loss over many utterances that lie end to end in one stream.

The backends' own work in logarithms, and take a quarter of a training step here. This one
rescales plain probabilities at every step, and takes next to nothing.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numba
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy.special import log_softmax

from wakelamp_training.backends import backend
from wakelamp_training.tensors import Tensor

# Keeps a path alive through a label that the network thinks impossible.
_LEAST_PROBABILITY = 1e-12
# CTC is surer than it should be, and the right text is to win by some nats.
_ACOUSTIC_SCALE, _MARGIN = 0.7, 1.0


@numba.njit(nogil=True)
def _sweep(
    emitted: NDArray[np.float64], states: NDArray[np.int64]
) -> tuple[NDArray[np.float64], float]:
    """Return each state's chance on arrival at each step, and the whole's log-likelihood."""
    steps, count = len(emitted), len(states)
    arriving = np.zeros((steps, count))
    arriving[0, :2] = 1
    row = np.zeros(count)
    total = 0.0
    for step in range(steps):
        # A state too far from the end can never finish, and would only swamp those that can.
        first = max(count - 2 * (steps - step), 0)
        row[:first] = 0
        for state in range(first, count):
            row[state] = arriving[step, state] * emitted[step, states[state]]
        mass = row.sum()
        total += np.log(mass)
        row *= 1 / mass
        if step + 1 < steps:
            arriving[step + 1, 0] = row[0]
            for state in range(1, count):
                skipped = row[state - 2] if state % 2 == 1 and state > 1 else 0.0
                arriving[step + 1, state] = row[state] + row[state - 1] + skipped
    return arriving, total


@numba.njit(nogil=True)
def _loss_and_gradient(
    probabilities: NDArray[np.float32], spans: NDArray[np.int32], labels: NDArray[np.uint8]
) -> tuple[float, NDArray[np.float32]]:
    gradient = np.zeros_like(probabilities)
    loss, used = 0.0, 0
    for start, end, count in spans:
        states = np.zeros(2 * count + 1, np.int64)
        states[1::2] = labels[used : used + count]
        used += count
        emitted = probabilities[start:end].astype(np.float64) + _LEAST_PROBABILITY
        forward, likelihood = _sweep(emitted, states)
        backward = _sweep(emitted[::-1].copy(), states[::-1].copy())[0][::-1, ::-1]
        loss -= likelihood
        for step in range(end - start):
            shares = np.zeros(emitted.shape[1])
            for state in range(len(states)):
                shares[states[state]] += forward[step, state] * backward[step, state]
            shares *= emitted[step]
            if shares.sum() > 0:
                gradient[start + step] = emitted[step] - shares / shares.sum()
    return loss, gradient


def _competitor_loss_and_gradient(
    probabilities: NDArray[np.float32], spans: NDArray[np.int32], labels: NDArray[np.uint8]
) -> tuple[float, NDArray[np.float32]]:
    loss, gradient = 0.0, np.zeros_like(probabilities)
    texts = np.split(labels, np.cumsum(spans[:, 2]))
    for first, stop in pairwise([*np.flatnonzero(spans[:, 3] == 0), len(spans)]):
        steps = slice(*spans[first, :2])
        heard = probabilities[steps]
        each = [
            _loss_and_gradient(heard, np.array([[0, len(heard), len(text)]], np.int32), text)
            for text in texts[first:stop]
        ]
        is_right = np.arange(len(each)) == 0
        shares = log_softmax([-_ACOUSTIC_SCALE * cost for cost, _ in each] - _MARGIN * is_right)
        loss -= shares[0]
        slopes = _ACOUSTIC_SCALE * (is_right - np.exp(shares))
        gradient[steps] = np.tensordot(slopes, [slope for _, slope in each], 1)
    return loss, gradient


def _in_graph(
    loss_and_gradient: Callable[..., tuple[float, NDArray[np.float32]]],
    logits: Tensor,
    spans: Tensor,
    labels: Tensor,
) -> Tensor:
    def on_host(*arrays: NDArray[Any]) -> tuple[np.float32, NDArray[np.float32]]:
        probabilities, rows, said = arrays
        loss, gradient = loss_and_gradient(probabilities, rows[rows[:, 1] > 0], said)
        return np.float32(loss), gradient

    fixed = ops.stop_gradient(logits)
    loss, gradient = backend.on_host(on_host, ops.softmax(fixed), spans, labels)
    # The second term is zero, and has that gradient.
    return loss + ops.sum((logits - fixed) * ops.stop_gradient(gradient))


def label_count(spans: Tensor) -> Tensor:
    """It is never zero, so that a loss can be divided by it."""
    return ops.cast(ops.sum(spans[:, 2]) + 1, "float32")


def ctc_loss(logits: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
    """Sum the loss over `spans`, whose rows are a first step, an end and a number of labels.

    `logits` is `[step, label]`, with the blank first. `labels` holds the spans' labels end to end.
    No label follows itself within a span, and no span has more labels than steps. Both arrays may
    be padded with zeros.
    """
    return _in_graph(_loss_and_gradient, logits, spans, labels)


def competitor_loss(logits: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
    """Maximum mutual information: the cross-entropy of each right text among its competitors.

    A span has a fourth column, which is 0 for a right text and counts its competitors after it.
    """
    return _in_graph(_competitor_loss_and_gradient, logits, spans, labels)


def phoneme_loss(logits: Tensor, spans: Tensor, labels: Tensor) -> Tensor:
    """The CTC loss for each phoneme."""
    return ctc_loss(logits, spans, labels) / label_count(spans)
