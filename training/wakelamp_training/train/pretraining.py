"""Teaches the encoder English: phonemes from real speech, by CTC."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from wakelamp.engine.layers import read_network
from wakelamp.lamp import model as models
from wakelamp.lamp.model import Description
from wakelamp_training import sources
from wakelamp_training.augment import streams
from wakelamp_training.augment.effects import Augmenter
from wakelamp_training.augment.noise import Noise
from wakelamp_training.calibration import thresholds, typed_rule
from wakelamp_training.corpora.speech import Speech, hours
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.examples.segments import segments
from wakelamp_training.models import export, model_folder, networks, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.models.ctc import phoneme_loss
from wakelamp_training.train import loop

_RATE, _RESUMED_RATE, _WEIGHT_DECAY = 4e-3, 1.5e-3, 0.04
_STREAM_FRAMES = 5400
_EASY_STEPS = 800  # noise and rooms come in gradually, or CTC is slow to find its alignments


def pretrain(
    out: Path,
    speech: Speech,
    noise: Noise,
    schedule: loop.Schedule,
    *,
    start: Path | networks.Shape = networks.ENCODER,
    seed: int = 0,
) -> Description:
    """Write a model that is tuned for nothing. `start` is a model to go on from, or a new shape."""
    keras.utils.set_random_seed(seed)
    earlier = None
    if isinstance(start, Path):
        earlier = models.load(start).description
        encoder = networks.Stack(weights.load(start, "encoder"))
    else:
        encoder = networks.new_encoder(start, seed)
    transcribed = segments(speech.training, Aligner(models.load().network))
    augmenter = Augmenter(noise, [spoken.clip for spoken in speech.training])

    def batch(step: int, index: int) -> loop.Batch:
        rng = np.random.default_rng([seed, step, index])
        noise_probability = 1 if earlier else min(step / _EASY_STEPS, 1)
        stream = streams.Stream()
        streams.add_speech(
            stream, _STREAM_FRAMES, transcribed, augmenter, rng, noise_probability=noise_probability
        )
        inputs = stream.inputs()
        return np.pad(inputs, ((0, -len(inputs) % loop.LENGTH_UNIT), (0, 0))), *stream.targets()

    def losses(features: tf.Tensor, spans: tf.Tensor, labels: tf.Tensor) -> loop.Losses:
        _, logits = encoder(tf.cast(features, tf.float32) * networks.INPUT_SCALE, training=True)
        return {"phonemes": phoneme_loss(logits, spans, labels)}

    # The schedule is no part of the run's identity, so that a run can be made longer or shorter.
    checkpoint = loop.checkpoint_for(out.resolve(), earlier or start, hours(transcribed), seed)
    rate = _RESUMED_RATE if earlier else _RATE
    loop.fit(encoder, losses, batch, schedule, checkpoint, rate=rate, weight_decay=_WEIGHT_DECAY)

    calibration = np.concatenate([batch(_EASY_STEPS, index)[0] for index in range(2)])
    flatbuffer = export.to_tflite(encoder, networks.idle_head(encoder), calibration)
    network = read_network(flatbuffer)
    mixer = SceneMixer(noise, speech.held_back)
    background = thresholds.background(speech.held_back, mixer, Aligner(network), seed)
    command = (
        f"wakelamp pretrain --steps {schedule.steps} --decay-steps {schedule.decay_steps} "
        f"--seed {seed}"
    )
    description = model_folder.write(
        out,
        flatbuffer,
        {"encoder": encoder},
        phrases=[],
        typed=typed_rule.fit(network, background, seed),
        credited=[
            *(earlier.credits if earlier else []),
            *speech.credits,
            *noise.credits,
            sources.CMUDICT,
        ],
        training={
            "encoder_command": (
                f"{earlier.training['encoder_command']}; then {command}" if earlier else command
            ),
            "encoder_hours_of_speech": round(hours(transcribed), 1),
            "encoder_corpus_sha256": speech.sha256,
            **{f"encoder_{key}": loss for key, loss in loop.last_losses(checkpoint).items()},
        },
    )
    checkpoint.unlink()
    return description
