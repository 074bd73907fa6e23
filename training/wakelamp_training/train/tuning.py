"""Trains the trigger head to tell the phrases from all else. The encoder stays as it is."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from keras import ops

from wakelamp.engine.frontend import STEP_FRAMES
from wakelamp_training.augment import scenes, streams
from wakelamp_training.augment.scenes import Example, SceneMaker
from wakelamp_training.examples import labelling
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.models.networks import Stack
from wakelamp_training.sampling import pick
from wakelamp_training.tensors import Batch, Losses, Tensor
from wakelamp_training.train import loop

_RATE = 4e-3
# Making a batch and encoding it costs more than learning from it, so each is used several times.
_USES, _KEPT_BATCHES = 5, 600
_POSITIVES, _NEGATIVES, _SPEECH_FRAMES = 7, 9, 700  # in one stream
# In steps from the encoder's last phoneme: the head must fire in the first span, may in the second.
_MUST_FIRE, _MAY_FIRE = range(-1, 4), range(-5, 16)
_LEAD = 2.0  # by which a phrase must beat the others, as "on" must beat "off"
_CHUNK_STEPS = 32  # a wrong output counts once in each of these, by its highest step


def _any_of(sources: Sequence[Sequence[Example]], rng: np.random.Generator) -> Example:
    """A source with few clips is drawn from less often, so that they are not learnt by heart."""
    shares = np.cumsum([len(source) ** 0.25 for source in sources])
    source = sources[int(np.searchsorted(shares, rng.random() * shares[-1], side="right"))]
    return pick(source, rng)


def _rival(examples: TrainingSet, maker: SceneMaker, rng: np.random.Generator) -> Example:
    kind = rng.random()
    if kind < 0.12:
        return labelling.part_of(_any_of(examples.positives, rng), rng)
    if kind < 0.24:
        return Example(scenes.piece(maker.talkers, rng))
    return _any_of(examples.negatives, rng)


def batch(
    examples: TrainingSet,
    maker: SceneMaker,
    phrases: int,
    rng: np.random.Generator,
    noise_probability: float = 1,
) -> Batch:
    """Return the inputs, each positive's step and phrase, and where a head must stay low."""
    chosen = [_any_of(examples.positives, rng) for _ in range(_POSITIVES)]
    chosen += [_rival(examples, maker, rng) for _ in range(_NEGATIVES)]
    stream = streams.Stream()
    targets = []
    for index in rng.permutation(len(chosen)):
        scene, end = maker.scene(chosen[index], rng, noise_probability)
        if chosen[index].phrase is not None:
            targets.append(((stream.frames + end) // STEP_FRAMES, chosen[index].phrase))
        stream.add(scene)
    maker.add_speech(stream, _SPEECH_FRAMES, examples.speech, rng)

    steps = stream.frames // STEP_FRAMES // _CHUNK_STEPS * _CHUNK_STEPS
    quiet = np.ones((steps, phrases), bool)
    for step, phrase in targets:
        quiet[max(step + _MAY_FIRE.start, 0) : step + _MAY_FIRE.stop, phrase] = False
    return stream.inputs()[:steps], np.array(targets, np.int32), quiet


def trigger_loss(logits: Tensor, targets: Tensor, quiet: Tensor) -> Losses:
    """The stream's length is a multiple of `_CHUNK_STEPS`."""

    def highest(values: Tensor, span: range) -> Tensor:
        steps = targets[:, :1] + np.array(span, np.int32)
        return ops.max(ops.take(values, ops.clip(steps, 0, ops.shape(logits)[0] - 1), 0), axis=1)

    phrases, masked = logits.shape[1], ops.where(quiet, logits, -100.0)
    own = ops.sum(highest(logits, _MUST_FIRE) * ops.one_hot(targets[:, 1], phrases), axis=1)
    wrong = ops.max(ops.reshape(masked, [-1, _CHUNK_STEPS, phrases]), axis=1)
    confused = highest(masked, _MAY_FIRE) - own[:, None] + _LEAD
    return {
        "confusions": ops.sum(ops.softplus(confused)) / _POSITIVES,
        "misses": ops.mean(ops.softplus(-own)),
        "false alarms": ops.sum(ops.softplus(wrong)) / _POSITIVES,
    }


def tune(
    encoder: Stack,
    head: Stack,
    examples: TrainingSet,
    maker: SceneMaker,
    *,
    steps: int,
    checkpoint: Path,
    seed: int,
) -> None:
    listen = encoder.listener()

    @lru_cache(_KEPT_BATCHES)
    def embedded(number: int) -> Batch:
        rng = np.random.default_rng([seed, number])
        features, targets, quiet = batch(examples, maker, head.logits, rng)
        return listen(features)[0], targets, quiet

    def batch_of(step: int, index: int) -> Batch:
        newest, turn = divmod(step * loop.STREAMS + index, _USES)
        age = np.random.default_rng([seed, step, index]).integers(_KEPT_BATCHES // 2)
        return embedded(newest - int(age) % (newest + 1) if turn else newest)

    def losses(embedding: Tensor, targets: Tensor, quiet: Tensor) -> Losses:
        return trigger_loss(head(embedding, training=True)[1], targets, quiet)

    loop.fit(head, losses, batch_of, loop.Schedule.brief(steps), checkpoint, rate=_RATE)
