"""The CTC loss over many utterances that lie end to end in one stream.

TensorFlow's own works in logarithms, and takes a quarter of a training step here. This one
rescales plain probabilities at every step, and takes next to nothing.
"""

from collections.abc import Callable
from itertools import pairwise

import numba
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy.special import log_softmax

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
    loss_and_gradient: Callable[..., object], logits: tf.Tensor, *targets: tf.Tensor
) -> tf.Tensor:
    @tf.custom_gradient
    def loss_of(values: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        arguments = [tf.nn.softmax(values), *targets]
        loss, gradient = tf.numpy_function(
            loss_and_gradient, arguments, [tf.float64, tf.float32], stateful=False
        )
        gradient.set_shape(values.shape)
        return tf.cast(tf.reshape(loss, []), tf.float32), lambda above: above * gradient

    return loss_of(logits)


def ctc_loss(logits: tf.Tensor, spans: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """Sum the loss over `spans`, whose rows are a first step, an end and a number of labels.

    `logits` is `[step, label]`, with the blank first. `labels` holds the spans' labels end to end.
    No label follows itself within a span, and no span has more labels than steps.
    """
    return _in_graph(_loss_and_gradient, logits, spans, labels)


def competitor_loss(logits: tf.Tensor, spans: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """Maximum mutual information: the cross-entropy of each right text among its competitors.

    A span has a fourth column, which is 0 for a right text and counts its competitors after it.
    """
    return _in_graph(_competitor_loss_and_gradient, logits, spans, labels)


def phoneme_loss(logits: tf.Tensor, spans: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    """The CTC loss for each phoneme."""
    return ctc_loss(logits, spans, labels) / tf.cast(tf.size(labels) + 1, tf.float32)
