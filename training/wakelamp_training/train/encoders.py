"""Trains the encoder: on all English by CTC, and then for the lamp's own commands."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp_training.augment import streams
from wakelamp_training.augment.effects import Augmenter
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.models.ctc import competitor_loss, phoneme_loss
from wakelamp_training.models.networks import INPUT_SCALE, Stack
from wakelamp_training.models.weights import Weights
from wakelamp_training.train import loop

EASY_STEPS = 800  # noise and rooms come in gradually, or CTC is slow to find its alignments
_RATE, _RESUMED_RATE, _TUNING_RATE, _WEIGHT_DECAY = 4e-3, 1.5e-3, 2e-4, 0.04
_STREAM_FRAMES = 5400
_COMPETITORS_WEIGHT = 6
# Of CTC and of distillation, on the corpus's stream and on the commands'. Without distillation,
# tuning costs other words their accuracy.
_TUNING_WEIGHTS = np.array([[0.2, 3], [0.5, 0]], np.float32)

Batches = Callable[[int, int], loop.Batch]


def batches(speech: Sequence[Spoken], noise: Noise, easy_steps: int, seed: int) -> Batches:
    # Talkers say what the speakers do, or the words alone would tell whom to listen to.
    augmenter = Augmenter(noise, [spoken.clip for spoken in speech])

    def batch(step: int, index: int) -> loop.Batch:
        rng = np.random.default_rng([seed, step, index])
        stream = streams.Stream()
        chance = min((step + 1) / (easy_steps + 1), 1)
        streams.add_speech(stream, _STREAM_FRAMES, speech, augmenter, rng, noise_probability=chance)
        inputs = stream.inputs()
        padded = np.pad(inputs, ((0, -len(inputs) % loop.LENGTH_UNIT), (0, 0)))
        return padded, *stream.targets(), *stream.nbest_lists()

    return batch


def _logits(encoder: Stack, features: tf.Tensor, *, training: bool = False) -> tf.Tensor:
    return encoder(tf.cast(features, tf.float32) * INPUT_SCALE, training=training)[1]


def fit(
    encoder: Stack, batch: Batches, schedule: loop.Schedule, checkpoint: Path, *, is_new: bool
) -> None:
    def losses(
        features: tf.Tensor, spans: tf.Tensor, labels: tf.Tensor, *_: tf.Tensor
    ) -> loop.Losses:
        return {"phonemes": phoneme_loss(_logits(encoder, features, training=True), spans, labels)}

    rate = _RATE if is_new else _RESUMED_RATE
    loop.fit(encoder, losses, batch, schedule, checkpoint, rate=rate, weight_decay=_WEIGHT_DECAY)


def _divergence(teachers: tf.Tensor, students: tf.Tensor) -> tf.Tensor:
    """The Kullback-Leibler divergence of two streams of logits, summed over their steps."""
    taught = tf.nn.log_softmax(teachers)
    return tf.reduce_sum(tf.exp(taught) * (taught - tf.nn.log_softmax(students)))


def tune(
    encoder: Stack, corpus: Batches, commands: Batches, schedule: loop.Schedule, checkpoint: Path
) -> None:
    """Learn the commands, and on the corpus stay close to what the encoder gave before."""
    teacher = Stack(encoder.arrays())

    def batch(step: int, index: int) -> loop.Batch:
        return _TUNING_WEIGHTS[index % 2], *(corpus, commands)[index % 2](step, index)

    def losses(
        weights: tf.Tensor,
        features: tf.Tensor,
        spans: tf.Tensor,
        labels: tf.Tensor,
        *nbest: tf.Tensor,
    ) -> loop.Losses:
        logits = _logits(encoder, features, training=True)
        count = tf.cast(tf.size(labels) + 1, tf.float32)
        taught = tf.cond(
            weights[1] > 0,
            lambda: tf.stop_gradient(_logits(teacher, features)),
            lambda: tf.stop_gradient(logits),
        )
        return {
            "command phonemes": weights[0] * phoneme_loss(logits, spans, labels),
            "competitors": _COMPETITORS_WEIGHT * competitor_loss(logits, *nbest) / count,
            "distillation": weights[1] * _divergence(taught, logits) / count,
        }

    loop.fit(encoder, losses, batch, schedule, checkpoint, rate=_TUNING_RATE, weight_decay=0)


def carried_over(
    evidence: Weights, before: Stack, after: Stack, inputs: NDArray[np.int8]
) -> Weights:
    """Refit the layer so that a tuned encoder gives the evidence that its verifier knows."""
    old, new = (one(inputs * np.float32(INPUT_SCALE))[0].numpy() for one in (before, after))
    # Only the change is fitted, so a channel that these inputs leave silent keeps its weights.
    drift = (old - new) @ evidence["kernel"]
    change = np.linalg.lstsq(np.c_[new, np.ones(len(new), np.float32)], drift, rcond=1e-3)[0]
    return {"kernel": evidence["kernel"] + change[:-1], "bias": evidence["bias"] + change[-1]}
