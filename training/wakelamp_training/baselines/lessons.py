"""What the rivals learn from: recordings, synthesis, or both."""

from dataclasses import dataclass, replace

import numpy as np

from wakelamp.engine.frontend import Power
from wakelamp.lamp.model import Model
from wakelamp.language.phrases import Phrase
from wakelamp_training.augment.noise import Noise
from wakelamp_training.baselines.training import Lesson
from wakelamp_training.corpora.recordings import Recordings
from wakelamp_training.corpora.speech import Speech
from wakelamp_training.examples import recorded_examples
from wakelamp_training.examples.labelling import Example
from wakelamp_training.examples.scenes import Stage
from wakelamp_training.examples.training_set import Gatherer
from wakelamp_training.models.alignment import Listener
from wakelamp_training.train.recipe import Effort


class _QuietStage(Stage):
    """Lays no room or noise over an example."""

    def scene(
        self, example: Example, rng: np.random.Generator, harshness: float = 1
    ) -> tuple[Power, int]:
        return super().scene(example, rng, harshness * 0)


@dataclass(frozen=True)
class Lessons:
    both: Lesson
    recorded: Lesson
    synthesised: Lesson


def prepare(
    phrase: Phrase,
    own: Recordings,
    speech: Speech,
    noise: Noise,
    base: Model,
    *,
    effort: Effort,
    seed: int = 0,
) -> Lessons:
    """No threshold is set, so no recording is held back."""
    listener, parts = Listener(base.network), [*own.training, *own.held_back]
    gatherer = Gatherer([phrase], {}, listener, seed)
    made = gatherer.gather(speech.training, effort.splices, effort.voices, effort.lookalikes)
    stage = Stage(noise, made.speech)
    nothing = replace(made, positives=[], negatives=[])
    both, recorded = (
        recorded_examples.for_training(start, parts, [phrase], listener, [])
        for start in (made, nothing)
    )
    return Lessons(
        Lesson(phrase, both, stage, seed),
        Lesson(phrase, recorded, _QuietStage(noise, made.speech), seed),
        Lesson(phrase, made, stage, seed),
    )
