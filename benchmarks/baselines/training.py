"""Trains each baseline for one phrase, on the scenes that our own head learns from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from benchmarks.baselines.models import Baseline
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import Power
from wakelamp.engine.layers import read_network
from wakelamp.image import pack
from wakelamp.lamp import model as models
from wakelamp.language.phrases import Head, Phrase
from wakelamp_training.augment import streams
from wakelamp_training.augment.scenes import SceneMaker
from wakelamp_training.backends import backend
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.models import export, networks, weights
from wakelamp_training.models.ctc import phoneme_loss
from wakelamp_training.models.networks import Stack, as_float
from wakelamp_training.soundtracks.targets import ones_after
from wakelamp_training.tensors import Batch, Losses, Tensor
from wakelamp_training.train import loop, tuning

_RATE = 4e-3
_POSITIVE_WEIGHT = 5.0
_TRANSCRIBED_FRAMES = 2500
_PIECE_STEPS, _CONTEXT_STEPS = 4800, 192  # of a long stream; both are whole rows and strides

Scores = NDArray[np.float32]
Scorer = Callable[[Power], Scores]  # gives one score for each step


@dataclass(frozen=True)
class Task:
    """A phrase, and the data that a model learns it from."""

    phrase: Phrase
    examples: TrainingSet
    maker: SceneMaker
    seed: int

    def batch(self, step: int, index: int) -> Batch:
        rng = np.random.default_rng([self.seed, step, index])
        return tuning.batch(self.examples, self.maker, 1, rng)


def _fit(
    layer: keras.layers.Layer,
    losses: Callable[..., Losses],
    batch_of: Callable[[int, int], Batch],
    steps: int,
) -> None:
    schedule = loop.Schedule.brief(steps)
    with TemporaryDirectory() as folder:
        loop.fit(layer, losses, batch_of, schedule, Path(folder, "checkpoint"), rate=_RATE)


def _in_float(logits_of: Callable[[Tensor], Tensor], stride: int = 1) -> Scorer:
    run = backend.compiled(logits_of)

    def score(power: Power) -> Scores:
        features, pieces = frontend.network_inputs(power), []
        for at in range(0, len(features), _PIECE_STEPS):
            start = max(at - _CONTEXT_STEPS, 0)
            logits = np.asarray(run(features[start : at + _PIECE_STEPS]))
            pieces.append(logits.repeat(stride)[at - start :])
        return np.concatenate(pieces)[: len(features)]

    return score


def _in_engine(encoder: Stack, head: Stack, task: Task, base: Path | None = None) -> Scorer:
    """An encoder that is not a `base` model's gets the verifier that reads the logits alone."""
    calibration = np.concatenate([task.batch(0, index)[0] for index in range(3)])
    evidence = weights.load(base, "evidence") if base else None
    network = read_network(export.to_tflite(encoder, head, calibration, evidence))
    if evidence and base:
        verifier = models.load(base).network.verifier
    else:
        with np.load(models.ANY_ENCODER.path) as stored:
            verifier = dict(stored)
    phrase = replace(task.phrase, head=Head(0, may_lower=True))
    image = pack(replace(network, verifier=verifier), [phrase])
    return lambda power: Engine(image).feed_power(power).scores[:, 0]


# Each of these trains a model, and returns the function that readies it for the test.


def textbook(kind: type[Baseline], task: Task, steps: int) -> Callable[[], Scorer]:
    """Weighted cross-entropy, against a label that is 1 for a short run after the phrase."""
    model = kind()

    def batch(step: int, index: int) -> Batch:
        features, targets, quiet = task.batch(step, index)
        labels = ones_after(targets[:, 0], len(features)).astype(np.float32)
        counts = np.where(labels, _POSITIVE_WEIGHT, quiet[:, 0]).astype(np.float32)
        return features, labels[:: kind.stride], counts[:: kind.stride]

    def losses(features: Tensor, labels: Tensor, counts: Tensor) -> Losses:
        errors = ops.binary_crossentropy(labels, model(features, training=True), from_logits=True)
        return {"labels": ops.mean(errors * counts)}

    _fit(model, losses, batch, steps)
    return lambda: _in_float(model, kind.stride)


def pretrained(base: Path, task: Task, steps: int) -> Callable[[], Scorer]:
    """As `wakelamp train --encoder-steps 0` does it."""
    encoder = networks.Stack(weights.load(base, "encoder"))
    head = networks.new_head(encoder, 1, seed=task.seed)
    with TemporaryDirectory() as folder:
        tuning.tune(
            encoder,
            head,
            task.examples,
            task.maker,
            steps=steps,
            checkpoint=Path(folder, "checkpoint"),
            seed=task.seed,
        )
    return lambda: _in_engine(encoder, head, task, base)


def from_scratch(task: Task, steps: int, *, phonemes: bool) -> Callable[[], Scorer]:
    """Our encoder and head, trained together. With no phonemes, there is no search either."""
    both = keras.layers.Layer()
    both.encoder = encoder = networks.new_encoder(seed=task.seed)
    both.head = head = networks.new_head(encoder, 1, seed=task.seed)
    encoder.named["exit.kernel"].trainable = encoder.named["exit.bias"].trainable = phonemes
    transcribed = [spoken for spoken in task.examples.speech if spoken.labels]

    def encode(features: Tensor, *, training: bool) -> tuple[Tensor, Tensor]:
        return encoder(as_float(features), training=training)

    def batch(step: int, index: int) -> Batch:
        if not phonemes:
            return task.batch(step, index)
        stream, rng = streams.Stream(), np.random.default_rng([task.seed, step, index, 1])
        task.maker.add_speech(
            stream, _TRANSCRIBED_FRAMES, transcribed, rng, noise_probability=step / steps
        )
        return *task.batch(step, index), stream.inputs(), *stream.targets()

    def losses(features: Tensor, targets: Tensor, quiet: Tensor, *speech: Tensor) -> Losses:
        steps = ops.shape(features)[0]
        embedding, logits = encode(ops.concatenate([features, *speech[:1]], 0), training=True)
        found = tuning.trigger_loss(head(embedding[:steps], training=True)[1], targets, quiet)
        return found | ({"phonemes": phoneme_loss(logits[steps:], *speech[1:])} if speech else {})

    _fit(both, losses, batch, steps)
    if phonemes:
        return lambda: _in_engine(encoder, head, task)
    return lambda: _in_float(lambda features: head(encode(features, training=False)[0])[1][:, 0])
