"""Tunes a model for some phrases, from their text alone. One recipe serves every phrase."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import keras
import numpy as np

from wakelamp import model as models
from wakelamp.layers import read_network
from wakelamp.model import Description
from wakelamp.phrases import Phrase
from wakelamp.pronounce import Lexicon
from wakelamp_training import (
    export,
    loop,
    material,
    model_folder,
    networks,
    thresholds,
    tuning,
    weights,
)
from wakelamp_training.listening import Listener
from wakelamp_training.noise import Noise
from wakelamp_training.scenes import Stage
from wakelamp_training.scripts import Quota
from wakelamp_training.speech import Speech, hours
from wakelamp_training.voices import Flite, Kokoro, Piper, Voices

_VOICES = (Kokoro, Quota(80, 24, 30)), (Piper, Quota(120, 120, 150)), (Flite, Quota(80, 100, 200))


@dataclass(frozen=True)
class Effort:
    steps: int
    voices: Sequence[tuple[type[Voices], Quota]] = _VOICES
    splices: Quota = field(default=Quota(2000, 1200, 800))
    held_back_splices: Quota = field(default=Quota(200, 500, 0))
    lookalikes: int = 1500


def tune(
    out: Path,
    phrases: Sequence[Phrase],
    speech: Speech,
    noise: Noise,
    effort: Effort,
    *,
    lexicon: Lexicon,
    base: Path = models.SHIPPED,
    seed: int = 0,
) -> Description:
    """Write a model folder. A run that is killed goes on from its last checkpoint."""
    keras.utils.set_random_seed(seed)
    earlier = models.load(base)
    encoder = networks.from_arrays(weights.load(base, "encoder"))
    head = networks.new_head(encoder, len(phrases))
    gatherer = material.Gatherer(phrases, lexicon, Listener(earlier.network), seed)
    training = gatherer.gather(speech.training, effort.splices, effort.voices, effort.lookalikes)
    held_back = gatherer.gather(speech.held_back, effort.held_back_splices)

    stage = Stage(noise, training.speech)
    identity = earlier.description, phrases, hours(speech.training), noise.credits, effort.steps
    checkpoint = loop.checkpoint_for(out.resolve(), *identity, seed)
    tuning.tune(
        encoder, head, training, stage, steps=effort.steps, checkpoint=checkpoint, seed=seed
    )
    rng = np.random.default_rng(seed)
    calibration = [tuning.batch(training, stage, len(phrases), rng)[0] for _ in range(3)]
    flatbuffer = export.to_tflite(encoder, head, np.concatenate(calibration))

    tuned = [replace(phrase, head=index) for index, phrase in enumerate(phrases)]
    result = thresholds.calibrate(read_network(flatbuffer), tuned, held_back, noise, seed)
    command = ["wakelamp", "train", *(f"--phrase={phrase.text}" for phrase in phrases)]
    inherited = earlier.description.training.items()
    description = model_folder.write(
        out,
        flatbuffer,
        {"encoder": encoder, "head": head},
        phrases=result.phrases,
        typed=earlier.description.typed,
        credited=[
            *earlier.description.credits,
            *speech.credits,
            *noise.credits,
            *(voices.credit for voices, _ in effort.voices),
        ],
        training={key: value for key, value in inherited if key.startswith("encoder_")}
        | {
            "tuning_command": f"{shlex.join(command)} --steps {effort.steps} --seed {seed}",
            "tuning_hours_of_speech": round(hours(training.speech), 1),
            "held_back_hours_of_speech": round(hours(held_back.speech), 1),
            **result.figures,
        },
    )
    checkpoint.unlink()
    return description
