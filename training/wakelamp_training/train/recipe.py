"""Tunes a model for some phrases, from their text and any recordings, by one recipe."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path

import keras
import numpy as np

from wakelamp.engine.layers import read_network
from wakelamp.lamp import model as models
from wakelamp.lamp.model import Description
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Lexicon, pronunciations, words
from wakelamp_training.augment.noise import Noise
from wakelamp_training.calibration import thresholds
from wakelamp_training.corpora import recordings
from wakelamp_training.corpora.speech import Speech, hours
from wakelamp_training.examples import recorded_examples, training_set
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.models import export, model_folder, networks, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.scripts import Quota
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper, Voices
from wakelamp_training.train import cluster, loop, tuning

# A clip of Kokoro costs as much as 12 of Piper, 30 of flite or 300 splices.
_VOICES = (Kokoro, Quota(16, 3, 3)), (Piper, Quota(60, 50, 40)), (Flite, Quota(60, 80, 80))
# The chance of noise in the batches that set the int8 ranges. A clear command overflows the others.
_RANGE_SCENES = (0, 0, 1) * 4


@dataclass(frozen=True)
class TuningConfig:
    steps: int
    voices: Sequence[tuple[type[Voices], Quota]] = _VOICES
    splices: Quota = field(default=Quota(1400, 840, 560))
    held_back_splices: Quota = field(default=Quota(500, 400, 0))
    held_back_flite: Quota = field(default=Quota(0, 120, 0))
    lookalikes: int = 1500


def _as_said(phrases: Sequence[Phrase], lexicon: Lexicon) -> tuple[list[Phrase], Lexicon]:
    """A name whose lower-case words would be misread, as "LED lamp" would, becomes one new word."""
    said, own = [], dict(lexicon)
    for phrase in phrases:
        spelt = words(phrase.name)
        if pronunciations(" ".join(spelt), lexicon) == phrase.pronunciations:
            said.append(phrase)
        else:
            said.append(replace(phrase, name="".join(spelt)))
            own["".join(spelt)] = phrase.pronunciations
    return said, own


def _without_graphs(phrases: Sequence[Phrase]) -> list[Phrase]:
    """A graph's `repr` spells out every sentence, and a template may have millions."""
    return [
        replace(one, wordings=tuple(replace(wording, words=None) for wording in one.wordings))
        for one in phrases
    ]


def tune(
    out: Path,
    phrases: Sequence[Phrase],
    speech: Speech,
    noise: Noise,
    config: TuningConfig,
    *,
    lexicon: Lexicon,
    base: Path = models.SHIPPED,
    own: recordings.Recordings = recordings.NONE,
    seed: int = 0,
) -> Description:
    """Write a model folder. A run that is killed goes on from its last checkpoint.

    Each phrase gets a head, which for a phrase with wordings learns only the name.
    """
    keras.utils.set_random_seed(seed)
    earlier = models.load(base)
    encoder = networks.Stack(weights.load(base, "encoder"))
    head = networks.new_head(encoder, len(phrases), seed=seed)
    aligner = Aligner(earlier.network)
    builder = training_set.ExampleBuilder(*_as_said(phrases, lexicon), aligner, seed)
    training = builder.build(speech.training, config.splices, config.voices, config.lookalikes)
    held_back = replace(builder, seed=seed + 1).build(  # so that the voices say new takes
        speech.held_back, config.held_back_splices, [(Flite, config.held_back_flite)]
    )
    triggers = recorded_examples.false_triggers(own.training, phrases, earlier)
    training = recorded_examples.for_training(training, own.training, phrases, aligner, triggers)
    held_back = recorded_examples.for_thresholds(held_back, own.held_back, phrases, aligner)

    mixer = SceneMixer(noise, training.speech)
    machine, machines = cluster.place()
    record: dict[str, str | int | float] = {
        "wakelamp_version": version("wakelamp"),
        "tuning_steps": config.steps,
        "tuning_seed": seed,
        "tuning_machines": machines,
        "base_sha256": earlier.description.network_sha256,
        "corpus_sha256": speech.sha256,
        "noise_sha256": noise.sha256,
        **own.figures,
    }
    if own.training:
        record["false_triggers_fed_back"] = sum(one.margin >= 0 for one in triggers)
        record["near_triggers_fed_back"] = sum(one.margin < 0 for one in triggers)
    checkpoint = loop.checkpoint_for(out.resolve(), _without_graphs(phrases), record)
    own.note_run(out, checkpoint)
    drawn = seed + machine  # so that each machine makes other batches
    tuning.tune(
        encoder, head, training, mixer, steps=config.steps, checkpoint=checkpoint, seed=drawn
    )
    record |= {f"tuning_{key}": loss for key, loss in loop.last_losses(checkpoint).items()}
    rng = np.random.default_rng(seed)
    heard = [tuning.batch(training, mixer, len(phrases), rng, one)[0] for one in _RANGE_SCENES]
    evidence = weights.load(base, "evidence")
    flatbuffer = export.to_tflite(encoder, head, np.concatenate(heard), evidence)

    decoding, verifier = earlier.description.decoding, earlier.network.verifier or {}
    network = replace(read_network(flatbuffer, decoding), verifier=verifier)
    result = thresholds.calibrate(
        network, phrases, held_back, noise, seed, may_lower=bool(own.training)
    )
    free = (phrase.text for phrase in phrases if not phrase.wordings)
    command = ["wakelamp", "train", *(f"--phrase={text}" for text in free)]
    inherited = earlier.description.training.items()
    description = model_folder.write(
        out,
        flatbuffer,
        {"encoder": encoder.arrays(), "head": head.arrays(), "evidence": evidence},
        verifier=verifier,
        decoding=decoding,
        phrases=result.phrases,
        credited=[
            *earlier.description.credits,
            *speech.credits,
            *noise.credits,
            *own.credits,
            *(voices.credit for voices, _ in config.voices),
        ],
        training={
            key: value for key, value in inherited if key.startswith(("encoder_", "verifier_"))
        }
        | {
            "tuning_command": f"{shlex.join(command)} --steps {config.steps} --seed {seed}",
            "tuning_hours_of_speech": round(hours(training.speech), 1),
            "held_back_hours_of_speech": round(hours(held_back.speech), 1),
            **record,
            **result.figures,
        },
    )
    checkpoint.unlink()
    return description
