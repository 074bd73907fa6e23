"""What the baselines learn from: recordings, synthesis, or both."""

from dataclasses import dataclass, replace

import numpy as np

from benchmarks.baselines.training import Task
from wakelamp.engine.frontend import Power
from wakelamp.lamp.model import Model
from wakelamp.language.phrases import Phrase
from wakelamp_training.augment.noise import Noise
from wakelamp_training.augment.scenes import Example, SceneMaker
from wakelamp_training.corpora.recordings import Recordings
from wakelamp_training.corpora.speech import Speech
from wakelamp_training.examples import recorded_examples
from wakelamp_training.examples.training_set import ExampleBuilder
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.train.recipe import TuningConfig


class _QuietMaker(SceneMaker):
    """Lays no room or noise over an example."""

    def scene(
        self,
        example: Example,
        rng: np.random.Generator,
        noise_probability: float = 1,
        *,
        is_followed: bool | None = None,
    ) -> tuple[Power, int]:
        return super().scene(example, rng, noise_probability * 0, is_followed=is_followed)


@dataclass(frozen=True)
class Tasks:
    both: Task
    recorded: Task
    synthesised: Task


def prepare(
    phrase: Phrase,
    own: Recordings,
    speech: Speech,
    noise: Noise,
    base: Model,
    *,
    config: TuningConfig,
    seed: int = 0,
) -> Tasks:
    """No threshold is set, so no recording is held out."""
    aligner, parts = Aligner(base.network), [*own.training, *own.held_out]
    builder = ExampleBuilder(speech.training, {}, aligner, seed)
    synthetic = builder.build([phrase], config.splices, config.voices, config.lookalikes)
    maker = SceneMaker.for_phrases(noise, synthetic.speech)
    finder = recorded_examples.Finder([phrase], {}, aligner)
    nothing = replace(synthetic, positives=[], negatives=[])
    both, recorded = (
        recorded_examples.for_training(start, parts, finder, []) for start in (synthetic, nothing)
    )
    return Tasks(
        Task(phrase, both, maker, seed),
        Task(phrase, recorded, _QuietMaker.for_phrases(noise, synthetic.speech), seed),
        Task(phrase, synthetic, maker, seed),
    )
