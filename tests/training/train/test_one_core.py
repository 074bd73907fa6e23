"""Run as a program, this file tunes an encoder on the backend that the environment names."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from wakelamp_training.runtime import start_keras


@dataclass
class Choice:
    """A text and its competitor, in a stream so long that JAX copies it on another thread."""

    inputs: np.ndarray
    frames: int = 100

    def __call__(self, *_):
        spans = np.array([[0, 50, 2, 0], [0, 50, 2, 1]], np.int32)
        labels = np.array([1, 2, 1, 3], np.uint8)
        return self.inputs, spans[:1, :3], labels[:2], spans, labels


def tune(checkpoint):
    from wakelamp_training.models import networks
    from wakelamp_training.train import encoders, loop

    encoder = networks.new_encoder(networks.Shape(channels=16, blocks=2, taps=3, hidden=16))
    said = Choice(np.random.default_rng(0).integers(-60, 60, (4000, networks.INPUT_SIZE), np.int8))
    encoders.tune(encoder, said, said, loop.Schedule(20, 1), checkpoint, tuning=encoders.BRIEF)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can pin a process to a core.")
def test_tuning_on_jax_ends_on_one_core_with_the_losses_of_tensorflow(tmp_path):
    from wakelamp_training.train import loop

    tune(tmp_path / "tensorflow")
    core = str(min(os.sched_getaffinity(0)))
    command = "taskset", "-c", core, sys.executable, __file__, tmp_path / "jax"
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    del environment["PJRT_NPROC"]
    subprocess.run(command, env=environment, check=True, timeout=120)
    expected = pytest.approx(loop.last_losses(tmp_path / "tensorflow"), rel=0.02, abs=0.01)
    assert loop.last_losses(tmp_path / "jax") == expected


if __name__ == "__main__":
    start_keras()
    tune(Path(sys.argv[1]))
