from pathlib import Path

import numpy as np
import pytest

from benchmarks.data.conditions import Condition
from benchmarks.engines.detectors import Wakelamp
from benchmarks.engines.in_float import InFloat
from wakelamp import audio
from wakelamp.engine.binding import Engine
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.model import SHIPPED

LENA = Path(__file__).parents[3] / "examples" / "lena.flac"


@pytest.fixture
def stream(data):
    audio.write(data.root / "words/on/0.wav", audio.read(LENA))
    return data.stream("words/on", Condition.CLEAN)


def test_scores_from_cached_outputs_are_those_of_the_streaming_engine(stream):
    lamp = resolve(None, [])
    detector = Wakelamp("int8", lamp)
    scores = np.stack([detector.scores(stream, text) for text in detector.phrases], axis=1)
    np.testing.assert_array_equal(scores, Engine(lamp.image).feed(stream.samples()).scores)


@pytest.mark.parametrize("phrase", ["lena turn on", "turn off"], ids=["tuned", "typed"])
def test_float_weights_score_nearly_as_int8_does(stream, phrase):
    lamp = resolve(None, [phrase])
    int8 = Wakelamp("int8", lamp).scores(stream, phrase)
    in_float = InFloat("float", lamp, SHIPPED).scores(stream, phrase)
    assert in_float.max() == pytest.approx(int8.max(), abs=2)
    assert (in_float != int8).any()
