"""Teaches a model English: the encoder its phonemes, by CTC, and then the verifier."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from wakelamp.engine.decoding import DEFAULT_DECODING
from wakelamp.engine.frontend import FRAME_S
from wakelamp.engine.layers import read_network
from wakelamp.lamp import model as models
from wakelamp.lamp.model import Description
from wakelamp_training import sources
from wakelamp_training.augment import streams
from wakelamp_training.augment.effects import Augmenter
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora.speech import Speech, Spoken, hours
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.examples.segments import segments
from wakelamp_training.features.clips import Clip
from wakelamp_training.models import export, model_folder, networks, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.models.ctc import competitor_loss, phoneme_loss
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper
from wakelamp_training.train import cluster, command_speech, loop, verifying
from wakelamp_training.trials.runner import Runner, excerpts
from wakelamp_training.trials.sources import Quotas, gather

_RATE, _RESUMED_RATE, _WEIGHT_DECAY = 4e-3, 1.5e-3, 0.04
# Tuning for the commands costs other words some accuracy, most of which an average of the weights
# with those from before wins back.
_TUNING_RATE, _TUNED_SHARE = 3e-4, 0.7
_COMPETITORS_WEIGHT = 6
_STREAM_FRAMES = 5400
_EASY_STEPS = 800  # noise and rooms come in gradually, or CTC is slow to find its alignments


@dataclass(frozen=True)
class PretrainingConfig:
    schedule: loop.Schedule  # of the encoder
    verifier: verifying.Effort = field(default=verifying.Effort())
    quotas: Quotas = field(default=Quotas())
    held_back_quotas: Quotas = field(
        default=Quotas(spliced=3000, voices=((Kokoro, 100), (Piper, 200), (Flite, 150)))
    )
    for_commands: bool = False  # the steps tune a trained encoder for the default commands


def _batches(
    speech: Sequence[Spoken], noise: Noise, easy_steps: int, seed: int
) -> Callable[[int, int], loop.Batch]:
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


def _losses(encoder: networks.Stack, *, for_commands: bool) -> Callable[..., loop.Losses]:
    def losses(
        features: tf.Tensor, spans: tf.Tensor, labels: tf.Tensor, *nbest: tf.Tensor
    ) -> loop.Losses:
        _, logits = encoder(tf.cast(features, tf.float32) * networks.INPUT_SCALE, training=True)
        phonemes = phoneme_loss(logits, spans, labels)
        if not for_commands:
            return {"phonemes": phonemes}
        weight = _COMPETITORS_WEIGHT / tf.cast(tf.size(labels) + 1, tf.float32)
        return {
            "command phonemes": phonemes,
            "competitors": weight * competitor_loss(logits, *nbest),
        }

    return losses


def fit_encoder(
    encoder: networks.Stack,
    batch: Callable[[int, int], loop.Batch],
    config: PretrainingConfig,
    checkpoint: Path,
    *,
    is_new: bool,
) -> None:
    before = encoder.arrays()
    rate = _TUNING_RATE if config.for_commands else _RATE if is_new else _RESUMED_RATE
    losses = _losses(encoder, for_commands=config.for_commands)
    loop.fit(
        encoder, losses, batch, config.schedule, checkpoint, rate=rate, weight_decay=_WEIGHT_DECAY
    )
    if config.for_commands:
        for name, variable in encoder.named.items():
            variable.assign(_TUNED_SHARE * variable + (1 - _TUNED_SHARE) * before[name])


def pretrain(
    out: Path,
    speech: Speech,
    noise: Noise,
    config: PretrainingConfig,
    *,
    start: Path | networks.Shape = networks.ENCODER,
    background: Sequence[Clip] = (),
    seed: int = 0,
) -> Description:
    """Write a model. `start` is a model to go on from, or a new shape.

    With no steps, a network that has its evidence is kept as it is, with any tuned names.
    """
    keras.utils.set_random_seed(seed)
    earlier, schedule = None, config.schedule
    if isinstance(start, Path):
        earlier = models.load(start).description
        encoder = networks.Stack(weights.load(start, "encoder"))
    else:
        encoder = networks.new_encoder(start, seed)
    aligner = Aligner(models.load().network)
    transcribed = segments(speech.training, aligner)
    cases = cache(lambda: gather(transcribed, aligner, config.quotas, seed))
    taught = transcribed
    if config.for_commands:
        taught = command_speech.mixture(transcribed, cases().made_up)
    batch = _batches(taught, noise, 0 if earlier else _EASY_STEPS, seed)
    # The schedule is no part of the run's identity, so that a run can be made longer or shorter.
    identity = out.resolve(), earlier or start, hours(transcribed), config.for_commands, seed
    checkpoints = [loop.checkpoint_for(*identity)]
    checkpoints += [loop.checkpoint_for(*identity, config, stage) for stage in range(2)]
    is_kept = (
        isinstance(start, Path) and not schedule.steps and bool(weights.load(start, "evidence"))
    )
    record = {
        key: value
        for key, value in (earlier.training.items() if earlier else ())
        if key.startswith("encoder_") or (is_kept and not key.startswith("verifier_"))
    }
    if schedule.steps:
        fit_encoder(encoder, batch, config, checkpoints[0], is_new=not earlier)
        command = f"wakelamp pretrain --steps {schedule.steps} --decay-steps {schedule.decay_steps}"
        command += " --for-commands" * config.for_commands
        commands = record.get("encoder_command"), f"{command} --seed {seed}"
        record |= {
            "encoder_command": "; then ".join(map(str, filter(None, commands))),
            "encoder_hours_of_speech": round(hours(transcribed), 1),
            "encoder_corpus_sha256": speech.sha256,
            **{f"encoder_{key}": loss for key, loss in loop.last_losses(checkpoints[0]).items()},
        }
    with cluster.alone():
        runner = Runner(cases(), transcribed, SceneMixer(noise, transcribed), aligner.network)
        if is_kept and isinstance(start, Path):
            flatbuffer = (start / models.NETWORK_FILE).read_bytes()
            parts = {part: weights.load(start, part) for part in ("encoder", "head", "evidence")}
            phrases, kept = models.load(start).every_tuned, models.load(start).network.verifier
        else:
            ranges = np.concatenate([batch(_EASY_STEPS, index)[0] for index in range(2)])
            exported = partial(export.to_tflite, encoder, networks.idle_head(encoder), ranges)
            bare = replace(runner, network=read_network(exported(), DEFAULT_DECODING))
            evidence = verifying.learn_evidence(
                encoder, bare, config.verifier, checkpoints[1], seed
            )
            flatbuffer, phrases, kept = exported(evidence), [], None
            parts = {"encoder": encoder.arrays(), "evidence": evidence}
        runner = replace(runner, network=read_network(flatbuffer, DEFAULT_DECODING))
        network = verifying.train(runner, config.verifier, checkpoints[2], seed, kept)
        held_back = segments(speech.held_back, aligner)
        unheard = gather(held_back, aligner, config.held_back_quotas, seed + 1)
        mixer = SceneMixer(noise, held_back)
        runner = Runner(unheard, held_back, mixer, network, excerpts(background))
        outcomes = verifying.develop(runner, config.verifier, seed + 1)
    figures = outcomes.figures()
    figures["verifier_background_hours"] = round(sum(map(len, background)) * FRAME_S / 3600, 1)
    description = model_folder.write(
        out,
        flatbuffer,
        parts,
        verifier=network.verifier or {},
        decoding=network.decoding.model_copy(update={"offsets": outcomes.offsets()}),
        phrases=phrases,
        credited=[
            *(earlier.credits if earlier else []),
            *speech.credits,
            *noise.credits,
            *(voices.credit for voices, _ in config.quotas.voices),
            sources.CMUDICT,
        ],
        training=record | figures,
    )
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
    return description
