"""Tunes a model for some phrases, from their text and any recordings, by one recipe."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from itertools import chain
from pathlib import Path

import keras
import numpy as np

from wakelamp.engine.layers import read_network
from wakelamp.grammar import wordings_hash
from wakelamp.lamp import model as models
from wakelamp.lamp.model import Description
from wakelamp.language import word_graph
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Lexicon, pronunciations, words
from wakelamp.recordings.training_runs import ENCODER_HASHES_KEY, HASH_KEY, note_base
from wakelamp_training.augment.noise import Noise
from wakelamp_training.augment.scenes import Batches, SceneMaker
from wakelamp_training.calibration import thresholds
from wakelamp_training.corpora import recordings
from wakelamp_training.corpora.speech import Speech, hours
from wakelamp_training.examples import own_speech, recorded_examples
from wakelamp_training.examples.segments import segments
from wakelamp_training.examples.training_set import ExampleBuilder, TrainingSet, by_name
from wakelamp_training.models import export, model_folder, networks, weights
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.synthesis.scripts import Quota
from wakelamp_training.synthesis.voices import Flite, Kokoro, Piper, Voices
from wakelamp_training.train import cluster, encoders, loop, tuning

# A clip of Kokoro costs as much as 12 of Piper, 30 of flite or 300 splices.
_VOICES = (Kokoro, Quota(16, 3, 3)), (Piper, Quota(60, 50, 40)), (Flite, Quota(60, 80, 80))
# The chance of noise in the batches that set the int8 ranges. A clear command overflows the others.
_RANGE_SCENES = (0, 0, 1) * 4


@dataclass(frozen=True)
class TuningConfig:
    steps: int  # of the head
    voices: Sequence[tuple[type[Voices], Quota]] = _VOICES
    splices: Quota = field(default=Quota(1400, 840, 560))
    held_out_splices: Quota = field(default=Quota(500, 400, 0))
    held_out_flite: Quota = field(default=Quota(0, 120, 0))
    lookalikes: int = 1500
    encoder_steps: int = 0
    # Whole sentences of any wordings, from each kind of voice and spliced.
    sentences: Sequence[tuple[type[Voices] | None, int]] = (Piper, 100), (Flite, 100), (None, 4000)


def _as_said(phrases: Sequence[Phrase], lexicon: Lexicon) -> tuple[list[Phrase], Lexicon]:
    """A name whose lower-case words would be misread, as "LED lamp" would, becomes one new word.

    A wording's word such as "LED" gets its own pronunciation.
    """
    said, own = [], dict(lexicon)
    for phrase in phrases:
        spelt = words(phrase.name)
        if not spelt or pronunciations(" ".join(spelt), lexicon) == phrase.pronunciations:
            said.append(phrase)
        else:
            said.append(replace(phrase, name="".join(spelt)))
            own["".join(spelt)] = phrase.pronunciations
    wordings = (word_graph.vocabulary(way.graph) for one in phrases for way in one.wordings)
    for word in chain(*wordings, (one.group for one in phrases if one.group)):
        spelt = words(word.text)
        if len(spelt) == 1 and word.pronunciations[0] not in pronunciations(spelt[0], own):
            own[spelt[0]] = word.pronunciations
    return said, own


def _identity(phrases: Sequence[Phrase]) -> list[tuple[Phrase, int]]:
    """A graph's `repr` spells out every sentence, and a template may have millions."""
    return [(replace(one, wordings=()), wordings_hash(one.wordings)) for one in phrases]


def _for_the_encoder(
    encoder: networks.Stack,
    examples: TrainingSet,
    phrases: Sequence[Phrase],
    builder: ExampleBuilder,
    config: TuningConfig,
) -> TrainingSet:
    """Add whole sentences to what the head learns from, and cut the speech into segments."""
    sentences = [
        builder.said(own_speech.scripts(phrases, count, builder.seed), voices)
        for voices, count in config.sentences
    ]
    speech = segments(builder.speech, encoder.listener())
    return TrainingSet(examples.positives + sentences, examples.negatives, speech)


def _command(phrases: Sequence[Phrase], config: TuningConfig, seed: int) -> str:
    free = (f"--phrase={phrase.text}" for phrase in phrases if not phrase.wordings)
    steps = f"--steps {max(config.steps, 1)} --encoder-steps {config.encoder_steps}"
    return f"{shlex.join(['wakelamp', 'train', *free])} {steps} --seed {seed}"


def _recordings_record(
    own: recordings.Recordings,
    triggers: Sequence[recorded_examples.Trigger],
    earlier: Description,
    config: TuningConfig,
) -> dict[str, str | int]:
    hashes = f"{earlier.training.get(ENCODER_HASHES_KEY, '')} {own.figures[HASH_KEY]}".strip()
    return {
        "false_triggers_fed_back": sum(one.margin >= 0 for one in triggers),
        "near_triggers_fed_back": sum(one.margin < 0 for one in triggers),
        **({ENCODER_HASHES_KEY: hashes} if config.encoder_steps else {}),
    }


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

    The encoder is tuned for the whole sentences. Then each name or free phrase gets a head.
    """
    keras.utils.set_random_seed(seed)
    earlier, names = models.load(base), by_name(phrases)
    encoder = networks.Stack(before := weights.load(base, "encoder"))
    aligner, (said, lexicon) = Aligner(earlier.network), _as_said(phrases, lexicon)
    builder = ExampleBuilder(speech.training, lexicon, aligner, seed)
    training = builder.build(by_name(said), config.splices, config.voices, config.lookalikes)
    # Another seed, so that the voices say new takes.
    held_out = ExampleBuilder(speech.held_out, lexicon, aligner, seed + 1).build(
        by_name(said), config.held_out_splices, [(Flite, config.held_out_flite)]
    )
    labelled = names or phrases  # what the recordings' labels are matched with
    triggers = recorded_examples.false_triggers(own.training, names, earlier) if names else []
    finder = recorded_examples.Finder(labelled, lexicon, aligner)
    training = recorded_examples.for_training(training, own.training, finder, triggers)
    held_out = recorded_examples.for_thresholds(held_out, own.held_out, finder)

    machine, machines = cluster.place()
    record: dict[str, str | int | float] = {
        "wakelamp_version": version("wakelamp"),
        "tuning_command": _command(phrases, config, seed),
        "tuning_steps": config.steps,
        "tuning_seed": seed,
        "tuning_machines": machines,
        "tuning_hours_of_speech": round(hours(training.speech), 1),
        "held_back_hours_of_speech": round(hours(held_out.speech), 1),
        "base_sha256": earlier.description.network_sha256,
        "corpus_sha256": speech.sha256,
        "noise_sha256": noise.sha256,
        **own.figures,
        **(_recordings_record(own, triggers, earlier.description, config) if own.training else {}),
    }
    identity = out.resolve(), _identity(phrases), lexicon, record, encoders.BRIEF
    checkpoints: list[Path] = []

    def checkpoint_for(part: str) -> Path:
        checkpoints.append(loop.checkpoint_for(part, *identity))
        own.note_run(out, checkpoints[-1])
        note_base(earlier.description, out, checkpoints[-1])
        return checkpoints[-1]

    heard = []  # streams that set the int8 ranges
    if config.encoder_steps:
        examples = _for_the_encoder(encoder, training, said, builder, config)
        corpus = Batches(examples.speech, noise, seed)
        wanted = replace(corpus, speech=own_speech.mixture(examples, seed))
        schedule = loop.Schedule(config.encoder_steps, config.encoder_steps)
        checkpoint = checkpoint_for("encoder")
        encoders.tune(encoder, corpus, wanted, schedule, checkpoint, tuning=encoders.BRIEF)
        heard += [(corpus, wanted)[at % 2](0, at)[0] for at in range(len(_RANGE_SCENES))]
    head = (
        networks.new_head(encoder, len(names), seed=seed) if names else networks.idle_head(encoder)
    )
    if names:
        maker, rng = SceneMaker.for_phrases(noise, training.speech), np.random.default_rng(seed)
        drawn, checkpoint = seed + machine, checkpoint_for("head")  # each makes other batches
        tuning.tune(
            encoder, head, training, maker, steps=config.steps, checkpoint=checkpoint, seed=drawn
        )
        heard += [tuning.batch(training, maker, len(names), rng, one)[0] for one in _RANGE_SCENES]
    cluster.only_the_leader()

    inputs, evidence = np.concatenate(heard), weights.load(base, "evidence")
    if evidence and config.encoder_steps:
        evidence = encoders.carried_over(evidence, before, encoder, inputs)
    flatbuffer = export.to_tflite(encoder, head, inputs, evidence)
    verifier = earlier.network.verifier or {}
    network = replace(read_network(flatbuffer, earlier.network.decoding), verifier=verifier)
    if config.encoder_steps:
        network = thresholds.as_quiet_as(
            earlier.network, network, phrases, held_out, noise, seed=seed
        )
    result = thresholds.calibrate(
        network, names, held_out, noise, seed, may_lower=bool(own.training)
    )
    inherited = earlier.description.training.items()
    losses = (pair for one in checkpoints for pair in loop.last_losses(one).items())
    description = model_folder.write(
        out,
        flatbuffer,
        {"encoder": encoder.arrays(), "head": head.arrays(), "evidence": evidence},
        verifier=verifier,
        decoding=network.decoding,
        phrases=result.phrases,
        credited=[
            *earlier.description.credits,
            *speech.credits,
            *noise.credits,
            *own.credits,
            *(voices.credit for voices, _ in (*config.voices, *config.sentences) if voices),
        ],
        training={
            **{key: one for key, one in inherited if key.startswith(("encoder_", "verifier_"))},
            **record,
            **{f"tuning_{key}": loss for key, loss in losses},
            **result.figures,
        },
    )
    for checkpoint in checkpoints:
        checkpoint.unlink()
    return description
