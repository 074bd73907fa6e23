"""Trains the trigger head, and the encoder more gently, to tell the phrases from all else."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from wakelamp.frontend import STEP_FRAMES
from wakelamp_training import examples, loop, scenes, streams
from wakelamp_training.ctc import phoneme_loss
from wakelamp_training.examples import Example
from wakelamp_training.material import Material
from wakelamp_training.networks import INPUT_SCALE, Stack
from wakelamp_training.scenes import Stage

HEAD_RATE, ENCODER_RATE = 4e-3, 3e-4
_POSITIVES, _NEGATIVES, _SPEECH_FRAMES = 7, 9, 700  # in one stream
# In steps from the encoder's last phoneme: the head must fire in the first span, may in the second.
_MUST_FIRE, _MAY_FIRE = range(-1, 4), range(-5, 16)
_CHUNK_STEPS = 32  # a wrong output counts once in each of these, by its highest step


def _any_of(sources: Sequence[Sequence[Example]], rng: np.random.Generator) -> Example:
    """A source with few clips is drawn from less often, so that they are not learnt by heart."""
    shares = np.cumsum([len(source) ** 0.25 for source in sources])
    source = sources[int(np.searchsorted(shares, rng.random() * shares[-1], side="right"))]
    return source[rng.integers(len(source))]


def _rival(material: Material, stage: Stage, rng: np.random.Generator) -> Example:
    kind = rng.random()
    if kind < 0.12:
        return examples.part_of(_any_of(material.positives, rng), rng)
    if kind < 0.24:
        return Example(scenes.piece(stage.speech, rng))
    return _any_of(material.negatives, rng)


def batch(material: Material, stage: Stage, phrases: int, rng: np.random.Generator) -> loop.Batch:
    """Return `Stream.arrays`, each positive's step and phrase, and where a head must stay low."""
    chosen = [_any_of(material.positives, rng) for _ in range(_POSITIVES)]
    chosen += [_rival(material, stage, rng) for _ in range(_NEGATIVES)]
    stream = streams.Stream()
    targets = []
    for index in rng.permutation(len(chosen)):
        scene, end = stage.scene(chosen[index], rng)
        if chosen[index].phrase is not None:
            targets.append(((stream.frames + end) // STEP_FRAMES, chosen[index].phrase))
        stream.add(scene)
    streams.add_speech(stream, _SPEECH_FRAMES, material.speech, stage.surroundings, rng)

    quiet = np.ones((stream.frames // STEP_FRAMES, phrases), bool)
    for step, phrase in targets:
        quiet[max(step + _MAY_FIRE.start, 0) : step + _MAY_FIRE.stop, phrase] = False
    return *stream.arrays(), np.array(targets, np.int32), quiet


def trigger_loss(logits: tf.Tensor, targets: tf.Tensor, quiet: tf.Tensor) -> loop.Losses:
    windows = tf.gather(logits, targets[:, :1] + list(_MUST_FIRE))
    own = tf.gather(tf.reduce_max(windows, axis=1), targets[:, 1], batch_dims=1)
    masked = tf.where(quiet, logits, -100.0)
    padded = tf.pad(
        masked, [[0, -tf.shape(masked)[0] % _CHUNK_STEPS], [0, 0]], constant_values=-100
    )
    wrong = tf.reduce_max(tf.reshape(padded, [-1, _CHUNK_STEPS, logits.shape[1]]), axis=1)
    return {
        "misses": tf.reduce_mean(tf.nn.softplus(-own)),
        "false alarms": tf.reduce_sum(tf.nn.softplus(wrong)) / _POSITIVES,
    }


def tune(
    encoder: Stack,
    head: Stack,
    material: Material,
    stage: Stage,
    *,
    steps: int,
    checkpoint: Path,
    seed: int,
) -> None:
    def batch_of(step: int, index: int) -> loop.Batch:
        return batch(material, stage, head.exit.units, np.random.default_rng([seed, step, index]))

    def losses(
        features: tf.Tensor,
        spans: tf.Tensor,
        labels: tf.Tensor,
        targets: tf.Tensor,
        quiet: tf.Tensor,
    ) -> loop.Losses:
        # The encoder's norms stay as real speech set them, and CTC keeps its phonemes honest.
        embedding, phonemes = encoder(tf.cast(features, tf.float32) * INPUT_SCALE, training=False)
        _, logits = head(embedding, training=True)
        return trigger_loss(logits, targets, quiet) | {
            "phonemes": phoneme_loss(phonemes, spans, labels)
        }

    learners = [loop.Learner(head, HEAD_RATE), loop.Learner(encoder, ENCODER_RATE)][
        : 2 if ENCODER_RATE else 1
    ]
    schedule = loop.Schedule(steps, max(steps * 2 // 3, 1), warm_up_steps=steps // 30 + 1)
    loop.fit(learners, losses, batch_of, schedule, checkpoint)
