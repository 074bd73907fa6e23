"""Trains the encoder: on all English by CTC, and then for a lamp's own sentences."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from keras import ops
from numpy.typing import NDArray

from wakelamp_training.augment.scenes import Batches
from wakelamp_training.backends import FAST_DTYPE, backend
from wakelamp_training.models.ctc import competitor_loss, label_count, phoneme_loss
from wakelamp_training.models.networks import Stack, as_float
from wakelamp_training.models.weights import Weights
from wakelamp_training.runtime import cores
from wakelamp_training.tensors import Batch, Losses, Tensor
from wakelamp_training.train import loop

# The network has no norms. With a higher rate or less decay, a long run diverges.
RATE, _WEIGHT_DECAY = 1.5e-3, 0.04
_COMMANDS_WEIGHT, _COMPETITORS_WEIGHT = 0.5, 6


class Tuning(NamedTuple):
    rate: float
    corpus_share: float  # of the audio
    corpus_weight: float  # of its CTC loss
    distillation: float  # the weight of staying as the encoder was, on the corpus
    frozen_share: float = 0  # of the blocks


# A brief run has a small corpus, which would only make the encoder worse at other words. The first
# blocks add next to nothing to what it learns, so it saves the time of their gradients.
BRIEF = Tuning(RATE, 1 / 4, 0.2, 1, frozen_share=1 / 2)
THOROUGH = Tuning(2e-4, 2 / 3, 1, 0)


def _logits(encoder: Stack, features: Tensor, *, training: bool = False) -> Tensor:
    return encoder(as_float(features, FAST_DTYPE), training=training)[1]


def fit(
    encoder: Stack,
    batches: Batches,
    schedule: loop.Schedule,
    checkpoint: Path,
    rate: float = RATE,
) -> None:
    def losses(features: Tensor, spans: Tensor, labels: Tensor, *_: Tensor) -> Losses:
        return {"phonemes": phoneme_loss(_logits(encoder, features, training=True), spans, labels)}

    loop.fit(
        encoder,
        losses,
        batches,
        schedule,
        checkpoint,
        rate=rate,
        weight_decay=_WEIGHT_DECAY,
        processes=cores() - 1 if backend.has_gpu() else 0,
    )


def _divergence(teachers: Tensor, students: Tensor) -> Tensor:
    """The Kullback-Leibler divergence of two streams of logits, summed over their steps."""
    taught = ops.log_softmax(ops.stop_gradient(teachers))
    return ops.sum(ops.exp(taught) * (taught - ops.log_softmax(students)))


def tune(
    encoder: Stack,
    corpus: Batches,
    commands: Batches,
    schedule: loop.Schedule,
    checkpoint: Path,
    *,
    tuning: Tuning,
) -> None:
    """Learn the commands. Each step also has some of the corpus, so that other words stay."""
    teacher = Stack(encoder.arrays())
    if frozen := int(tuning.frozen_share * len(encoder.blocks)):
        encoder.freeze(frozen)
    by_stream = np.array([[tuning.corpus_weight, tuning.distillation], [_COMMANDS_WEIGHT, 0]], "f")
    frames = corpus.frames + commands.frames
    part = round(frames * tuning.corpus_share)
    makers = replace(corpus, frames=part), replace(commands, frames=frames - part)

    def batch(step: int, index: int) -> Batch:
        return by_stream[index % 2], *makers[index % 2](step, index)

    def losses(
        weights: Tensor, features: Tensor, spans: Tensor, labels: Tensor, *nbest: Tensor
    ) -> Losses:
        logits, count = _logits(encoder, features, training=True), label_count(spans)
        own = ops.stop_gradient(logits)
        taught = ops.cond(weights[1] > 0, lambda: _logits(teacher, features), lambda: own)
        return {
            "command phonemes": weights[0] * phoneme_loss(logits, spans, labels),
            "competitors": _COMPETITORS_WEIGHT * competitor_loss(logits, *nbest) / count,
            "distillation": weights[1] * _divergence(taught, logits) / count,
        }

    loop.fit(encoder, losses, batch, schedule, checkpoint, rate=tuning.rate, weight_decay=0)


def carried_over(
    evidence: Weights, before: Weights, after: Stack, inputs: NDArray[np.int8]
) -> Weights:
    """Refit the layer so that a tuned encoder gives the evidence that its verifier knows."""
    old, new = (one.listener()(inputs)[0] for one in (Stack(before), after))
    # Only the change is fitted, so a channel that these inputs leave silent keeps its weights.
    drift = (old - new) @ evidence["kernel"]
    change = np.linalg.lstsq(np.c_[new, np.ones(len(new), np.float32)], drift, rcond=1e-3)[0]
    return {"kernel": evidence["kernel"] + change[:-1], "bias": evidence["bias"] + change[-1]}
