import numpy as np
import pytest

from benchmarks.data.conditions import Condition
from benchmarks.engines.detectors import Wakelamp
from benchmarks.engines.in_float import InFloat
from tests.benchmarks.conftest import LENA
from wakelamp import audio
from wakelamp.engine.binding import LEAST_SCORE, Engine
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.model import SHIPPED, load


@pytest.fixture
def stream(data):
    audio.write(data.root / "words/on/0.wav", audio.read(LENA))
    return data.stream("words/on", Condition.CLEAN)


def test_each_phrase_scores_as_in_a_streaming_lamp_of_its_own(stream):
    detector = Wakelamp(load(), phrases=["lena turn", "lena turn on"])
    for phrase in detector.phrases:
        heard = Engine(resolve(None, [phrase]).image).feed(stream.samples())
        expected = np.where(heard.scores == LEAST_SCORE, -np.inf, heard.scores)[:, 0]
        assert np.isfinite(expected).any()
        np.testing.assert_array_equal(detector.scores(stream, phrase), expected)
        assert detector.detections(stream, phrase).tolist() == [d.time_s for d in heard.detections]


@pytest.mark.parametrize("phrase", ["lena turn on", "turn off"])
def test_float_weights_score_nearly_as_int8_does(stream, phrase):
    int8 = Wakelamp(load()).scores(stream, phrase)
    in_float = InFloat(load(), folder=SHIPPED).scores(stream, phrase)
    assert in_float.max() == pytest.approx(int8.max(), abs=1)
    assert (in_float != int8).any()
