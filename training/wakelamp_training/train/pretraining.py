"""Teaches a model English: the encoder its phonemes, by CTC, and then the verifier."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import keras
import numpy as np

from wakelamp.engine.decoding import DEFAULT_DECODING, Decoding
from wakelamp.engine.frontend import FRAME_S
from wakelamp.engine.layers import read_network
from wakelamp.lamp import model as models
from wakelamp.lamp.model import Description
from wakelamp_training import sources
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora.speech import Speech, Spoken, hours
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.examples.segments import segments
from wakelamp_training.features.clips import Clip
from wakelamp_training.models import export, model_folder, networks, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper
from wakelamp_training.train import cluster, command_speech, encoders, loop, verifying
from wakelamp_training.trials.runner import Runner, excerpts
from wakelamp_training.trials.scripts import number_scripts
from wakelamp_training.trials.sources import Quotas, gather, voiced

_RANGE_STREAMS = 24  # that set the int8 ranges


@dataclass(frozen=True)
class PretrainingConfig:
    schedule: loop.Schedule  # of the encoder
    verifier: verifying.Effort = field(default=verifying.Effort())
    quotas: Quotas = field(default=Quotas())
    held_back_quotas: Quotas = field(
        default=Quotas(spliced=3000, voices=((Kokoro, 100), (Piper, 200), (Flite, 150)))
    )
    number_quotas: Quotas = field(
        default=Quotas(voices=((Kokoro, 400), (Piper, 1200), (Flite, 800)))
    )
    for_commands: bool = False  # the steps tune a trained encoder for the default commands

    def command(self, seed: int) -> str:
        steps = f"--steps {self.schedule.steps} --decay-steps {self.schedule.decay_steps}"
        return f"wakelamp pretrain {steps}{' --for-commands' * self.for_commands} --seed {seed}"


def _tune(
    encoder: networks.Stack,
    runner: Runner,
    config: PretrainingConfig,
    checkpoint: Path,
    seed: int,
) -> None:
    numbers = [*voiced(number_scripts, Aligner(runner.network), config.number_quotas, seed)]
    mixture = command_speech.mixture(runner.speech, runner.cases.made_up, numbers)
    noise = runner.mixer.augmenter.noise
    corpus, commands = (encoders.batches(part, noise, 0, seed) for part in mixture)
    encoders.tune(encoder, corpus, commands, config.schedule, checkpoint)


def _calibrated(
    runner: Runner,
    held_back: Sequence[Spoken],
    background: Sequence[Clip],
    aligner: Aligner,
    config: PretrainingConfig,
    *,
    seed: int,
) -> tuple[Decoding, dict[str, float]]:
    """Return the thresholds for the runner's network, and its figures on held-back speakers."""
    speech = segments(held_back, aligner)
    cases = gather(speech, aligner, config.held_back_quotas, seed)
    mixer = SceneMixer(runner.mixer.augmenter.noise, speech)
    unheard = Runner(cases, speech, mixer, runner.network, excerpts(background))
    outcomes = verifying.develop(unheard, config.verifier, seed)
    hours_heard = round(sum(map(len, background)) * FRAME_S / 3600, 1)
    return (
        runner.network.decoding.model_copy(update={"offsets": outcomes.offsets()}),
        outcomes.figures() | {"verifier_background_hours": hours_heard},
    )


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

    With no steps, a network that has its evidence is kept as it is, with any tuned names. Tuning
    for the commands changes an encoder little, so it keeps its verifier and gets new thresholds.
    """
    keras.utils.set_random_seed(seed)
    schedule = config.schedule
    base = models.load(start) if isinstance(start, Path) else None
    earlier = base.description if base else None
    if isinstance(start, Path):
        encoder = networks.Stack(weights.load(start, "encoder"))
    else:
        encoder = networks.new_encoder(start, seed)
    aligner = Aligner(models.load().network)
    transcribed = segments(speech.training, aligner)

    @cache
    def trials() -> Runner:
        cases = gather(transcribed, aligner, config.quotas, seed)
        return Runner(cases, transcribed, SceneMixer(noise, transcribed), aligner.network)

    batch = encoders.batches(transcribed, noise, 0 if earlier else encoders.EASY_STEPS, seed)
    # The schedule is no part of the run's identity, so that a run can be made longer or shorter.
    identity = out.resolve(), earlier or start, hours(transcribed), config.for_commands, seed
    checkpoints = [loop.checkpoint_for(*identity, *more) for more in ((), (config, 0), (config, 1))]
    evidence = weights.load(start, "evidence") if isinstance(start, Path) else {}
    is_kept = bool(evidence) and not schedule.steps
    is_tuned = bool(evidence and schedule.steps) and config.for_commands
    before = networks.Stack(encoder.arrays())
    record = {
        key: value
        for key, value in (earlier.training.items() if earlier else ())
        if key.startswith("encoder_") or (is_kept and not key.startswith("verifier_"))
    }
    if schedule.steps and config.for_commands:
        _tune(encoder, trials(), config, checkpoints[0], seed)
    elif schedule.steps:
        encoders.fit(encoder, batch, schedule, checkpoints[0], is_new=not earlier)
    if schedule.steps:
        stages = record.get("encoder_command"), config.command(seed)
        record |= {
            "encoder_command": "; then ".join(map(str, filter(None, stages))),
            "encoder_hours_of_speech": round(hours(transcribed), 1),
            "encoder_corpus_sha256": speech.sha256,
            **{f"encoder_{key}": loss for key, loss in loop.last_losses(checkpoints[0]).items()},
        }
    with cluster.alone():
        runner = trials()
        kept = base.network.verifier if base and (is_kept or is_tuned) else None
        phrases = base.every_tuned if base and is_kept else []
        if is_kept and isinstance(start, Path):
            flatbuffer = (start / models.NETWORK_FILE).read_bytes()
            parts = {part: weights.load(start, part) for part in ("encoder", "head", "evidence")}
        else:
            ranges = np.vstack([batch(encoders.EASY_STEPS, at)[0] for at in range(_RANGE_STREAMS)])
            exported = partial(export.to_tflite, encoder, networks.idle_head(encoder), ranges)
            if is_tuned:
                evidence = encoders.carried_over(evidence, before, encoder, ranges)
            else:
                bare = replace(runner, network=read_network(exported(), DEFAULT_DECODING))
                evidence = verifying.learn_evidence(
                    encoder, bare, config.verifier, checkpoints[1], seed
                )
            flatbuffer = exported(evidence)
            parts = {"encoder": encoder.arrays(), "evidence": evidence}
        runner = replace(runner, network=read_network(flatbuffer, DEFAULT_DECODING))
        network = (
            replace(runner.network, verifier=kept)
            if is_tuned
            else verifying.train(runner, config.verifier, checkpoints[2], seed, kept)
        )
        decoding, figures = _calibrated(
            replace(runner, network=network),
            speech.held_back,
            background,
            aligner,
            config,
            seed=seed + 1,
        )
    description = model_folder.write(
        out,
        flatbuffer,
        parts,
        verifier=network.verifier or {},
        decoding=decoding,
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
