import keras
import numpy as np
import pytest

from benchmarks.baselines import __main__ as baselines
from benchmarks.baselines import tasks, training
from benchmarks.baselines.models import StepGru, WindowClassifier
from benchmarks.data.streams import Data
from tests.support.noises import synthetic_noise
from wakelamp.engine import frontend
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp_training.corpora import recordings, speech
from wakelamp_training.synthesis.scripts import Quota
from wakelamp_training.train.recipe import TuningConfig

pytestmark = pytest.mark.usefixtures("cache")


@pytest.mark.parametrize("kind", [WindowClassifier, StepGru])
def test_a_baseline_sees_nothing_of_the_future(kind):
    baseline = kind()
    features = np.random.default_rng(0).integers(-50, 50, (333, 200), np.int8)
    changed = np.where(np.arange(333)[:, None] >= 200, -features, features)
    differs = baseline(features).numpy() != baseline(changed).numpy()
    assert np.flatnonzero(differs)[0] * kind.stride == 200


def test_ten_seconds_hold_thirty_whole_windows():
    assert len(range(100, 334, WindowClassifier.stride)) == 30


def test_a_baseline_learns_to_fire_after_the_phrase(corpus, recorded, said):
    keras.utils.set_random_seed(0)
    [phrase] = definition.wanted_phrases(Settings(), ["garden window"])
    own, config = recordings.load(recorded, [], [phrase]), TuningConfig(0, [], Quota(2, 2, 2))
    prepared = tasks.prepare(
        phrase, own, speech.load(corpus), synthetic_noise(), model.load(), config=config
    )
    score = training.textbook(WindowClassifier, prepared.recorded, 50)()
    words = [np.pad(said(text), 32000) for text in ("garden window", "nobody answered")]
    hiss = np.random.default_rng(0).normal(0, 30, sum(map(len, words))).astype(np.int16)
    best_s = score(frontend.mel_power(np.concatenate(words) + hiss)).argmax() * frontend.STEP_S
    assert best_s == pytest.approx(len(words[0]) / 16000 - 2, abs=0.6)


def test_no_clip_is_both_trained_and_tested_on(tmp_path):
    for name in ("phrases/alexa/2.wav", "phrases/alexa/10.wav", "librispeech/1.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    trained, test_set = baselines.divide(Data(tmp_path), "alexa", 1)
    assert [path.stem for path in trained] == ["2"]
    assert {path.stem for stream in test_set.positives.values() for path in stream.files} == {"10"}
