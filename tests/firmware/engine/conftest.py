from pathlib import Path

import numpy as np
import pytest

from wakelamp import audio
from wakelamp.lamp import model

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def shipped():
    return model.load()


@pytest.fixture(scope="session")
def example():
    return lambda name: audio.read(EXAMPLES / f"{name}.flac")


@pytest.fixture(scope="session")
def speech(example):
    return np.concatenate([example(name) for name in ("robert", "lena", "alice")])
