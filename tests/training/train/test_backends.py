"""Run as a program, this file trains on JAX, as a machine with a GPU and no TensorFlow would."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wakelamp.cli import main
from wakelamp.lamp import model
from wakelamp_training.models import weights

pytestmark = pytest.mark.usefixtures("cache")


def one_step(patch, corpus, out):
    from wakelamp_training.train import encoders, loop

    for module in encoders, loop:
        patch.setattr(module, "FAST_DTYPE", "float32")
    options = "--steps", 1, "--batch-seconds", 10, "--last-stage", 4, "--base", model.SHIPPED
    assert main(["pretrain", *map(str, ("--out", out, "--corpus", corpus, *options))]) == 0


def test_a_step_on_jax_changes_the_weights_as_one_on_tensorflow_does(corpus, tmp_path, monkeypatch):
    one_step(monkeypatch, corpus, tmp_path / "tensorflow")
    command = sys.executable, __file__, corpus, tmp_path / "jax"
    subprocess.run(command, env=os.environ | {"KERAS_BACKEND": "jax"}, check=True)
    before = weights.load(model.SHIPPED, "encoder")
    first, second = (
        weights.load(tmp_path / one / "stages", "encoder") for one in ("tensorflow", "jax")
    )
    for name, array in before.items():
        change = np.linalg.norm(first[name] - array)
        assert np.linalg.norm(second[name] - first[name]) < change / 20, name


if __name__ == "__main__":
    sys.modules["tensorflow"] = None
    from wakelamp_training.train import encoders

    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(encoders.backend, "has_gpu", lambda: True)
        patched.setattr(encoders, "cores", lambda: 2)
        one_step(patched, *map(Path, sys.argv[1:]))
