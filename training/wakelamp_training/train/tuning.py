"""Trains the trigger head to tell the phrases from all else. The encoder stays as it is."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import tensorflow as tf

from wakelamp.engine.frontend import STEP_FRAMES
from wakelamp_training.augment import streams
from wakelamp_training.examples import labelling, scenes
from wakelamp_training.examples.labelling import Example
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.models.networks import INPUT_SCALE, INPUT_SIZE, Stack
from wakelamp_training.sampling import pick
from wakelamp_training.train import loop

_RATE = 4e-3
_DROPOUT = 0.2  # of the embedding, or the head learns what only made-up speech has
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


def _rival(examples: TrainingSet, mixer: SceneMixer, rng: np.random.Generator) -> Example:
    kind = rng.random()
    if kind < 0.12:
        return labelling.part_of(_any_of(examples.positives, rng), rng)
    if kind < 0.24:
        return Example(scenes.piece(mixer.speech, rng))
    return _any_of(examples.negatives, rng)


def batch(
    examples: TrainingSet,
    mixer: SceneMixer,
    phrases: int,
    rng: np.random.Generator,
    noise_probability: float = 1,
) -> loop.Batch:
    """Return the inputs, each positive's step and phrase, and where a head must stay low."""
    chosen = [_any_of(examples.positives, rng) for _ in range(_POSITIVES)]
    chosen += [_rival(examples, mixer, rng) for _ in range(_NEGATIVES)]
    stream = streams.Stream()
    targets = []
    for index in rng.permutation(len(chosen)):
        scene, end = mixer.scene(chosen[index], rng, noise_probability)
        if chosen[index].phrase is not None:
            targets.append(((stream.frames + end) // STEP_FRAMES, chosen[index].phrase))
        stream.add(scene)
    streams.add_speech(stream, _SPEECH_FRAMES, examples.speech, mixer.augmenter, rng)

    steps = stream.frames // STEP_FRAMES // loop.LENGTH_UNIT * loop.LENGTH_UNIT
    quiet = np.ones((steps, phrases), bool)
    for step, phrase in targets:
        quiet[max(step + _MAY_FIRE.start, 0) : step + _MAY_FIRE.stop, phrase] = False
    return stream.inputs()[:steps], np.array(targets, np.int32), quiet


def trigger_loss(logits: tf.Tensor, targets: tf.Tensor, quiet: tf.Tensor) -> loop.Losses:
    windows = tf.gather(logits, targets[:, :1] + list(_MUST_FIRE))
    own = tf.gather(tf.reduce_max(windows, axis=1), targets[:, 1], batch_dims=1)
    masked = tf.where(quiet, logits, -100.0)
    padded = tf.pad(
        masked, [[0, -tf.shape(masked)[0] % _CHUNK_STEPS], [0, 0]], constant_values=-100
    )
    wrong = tf.reduce_max(tf.reshape(padded, [-1, _CHUNK_STEPS, logits.shape[1]]), axis=1)
    around = tf.clip_by_value(targets[:, :1] + list(_MAY_FIRE), 0, tf.shape(logits)[0] - 1)
    rivals = tf.reduce_max(tf.gather(masked, around), axis=1)
    return {
        "confusions": tf.reduce_sum(tf.nn.softplus(rivals - own[:, None] + _LEAD)) / _POSITIVES,
        "misses": tf.reduce_mean(tf.nn.softplus(-own)),
        "false alarms": tf.reduce_sum(tf.nn.softplus(wrong)) / _POSITIVES,
    }


def tune(
    encoder: Stack,
    head: Stack,
    examples: TrainingSet,
    mixer: SceneMixer,
    *,
    steps: int,
    checkpoint: Path,
    seed: int,
) -> None:
    embed = tf.function(
        lambda features: encoder(tf.cast(features, tf.float32) * INPUT_SCALE)[0],
        [tf.TensorSpec((None, INPUT_SIZE), tf.int8)],
    )

    @lru_cache(_KEPT_BATCHES)
    def embedded(number: int) -> loop.Batch:
        rng = np.random.default_rng([seed, number])
        features, targets, quiet = batch(examples, mixer, head.logits, rng)
        return embed(features).numpy(), targets, quiet

    def batch_of(step: int, index: int) -> loop.Batch:
        newest, turn = divmod(step * loop.STREAMS + index, _USES)
        age = np.random.default_rng([seed, step, index]).integers(_KEPT_BATCHES // 2)
        return embedded(newest - int(age) % (newest + 1) if turn else newest)

    def losses(embedding: tf.Tensor, targets: tf.Tensor, quiet: tf.Tensor) -> loop.Losses:
        thinned = tf.nn.dropout(embedding, _DROPOUT)
        return trigger_loss(head(thinned, training=True)[1], targets, quiet)

    schedule = loop.Schedule(steps, max(steps * 2 // 3, 1), warm_up_steps=steps // 30 + 1)
    loop.fit(head, losses, batch_of, schedule, checkpoint, rate=_RATE)
