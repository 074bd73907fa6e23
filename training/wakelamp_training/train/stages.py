"""The numbered stages of the recipe, and the files from which a stopped run resumes."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

import numpy as np

from wakelamp.recordings.training_runs import STAGES_FOLDER
from wakelamp.support.cache import digest
from wakelamp.support.storage import atomic
from wakelamp_training.models.weights import Weights
from wakelamp_training.progress import say


class Stage(IntEnum):
    FEATURES = 1
    FIRST_ENCODER = 2
    SEGMENTS = 3
    ENCODER = 4
    COMMANDS = 5
    PROJECTION = 6
    VERIFIER = 7
    THRESHOLDS = 8


def announce(stage: Stage) -> None:
    say(f"Stage {stage:d} of {len(Stage)}: {stage.name.lower().replace('_', ' ')}.")


class StoppedError(Exception):
    """The last stage that was asked for is done."""


class Stages:
    """A stage's files are named by its settings, and by those of every stage before it."""

    def __init__(self, out: Path, last: int = Stage.THRESHOLDS) -> None:
        self.folder, self._last, self._key = out / STAGES_FOLDER, last, ""
        self.folder.mkdir(parents=True, exist_ok=True)

    def begin(self, stage: Stage, *settings: object) -> Path:
        """Announce a stage, and return its checkpoint."""
        if stage > self._last:
            say(f"Stopped after stage {self._last:d}. Leave out --last-stage to go on.")
            raise StoppedError
        announce(stage)
        self._key = digest(self._key, settings)
        return self.folder / f"{stage:d}-{stage.name.lower()}-{self._key}.npz"

    def result(self, stage: Stage, train: Callable[[Path], Weights], *settings: object) -> Weights:
        """Run `train(checkpoint)`, unless an earlier run has kept its result."""
        checkpoint = self.begin(stage, *settings)
        path = checkpoint.with_suffix(".result.npz")
        if not path.exists():
            arrays = train(checkpoint)
            with atomic(path) as file:
                np.savez(file, allow_pickle=False, **arrays)
        with np.load(path) as stored:
            return dict(stored)
