import numpy as np
import pytest

from benchmarks.development import conditions, scoring
from wakelamp.lamp import model
from wakelamp_training.augment.streams import Stream
from wakelamp_training.corpora import speech
from wakelamp_training.features import rooms
from wakelamp_training.models import networks, weights


def test_phoneme_errors_are_edits_for_each_label():
    stream = Stream()
    stream.add(np.ones((18, 40), np.float32), bytes([1, 2, 3]))
    stream.add(np.ones((18, 40), np.float32), bytes([4]))
    logits = np.eye(40, dtype=np.float32)[[1, 1, 0, 3, 0, 0, 0, 4, 0, 5, 0, 0]]
    assert scoring.phoneme_errors(stream, logits) == 50


@pytest.mark.usefixtures("cache")
def test_the_shipped_encoder_beats_an_untrained_one_and_does_best_in_quiet(corpus, tmp_path):
    rng = np.random.default_rng(0)
    noises, room = [rng.normal(size=16000).astype(np.float32)], rooms.simulated(rng)
    development = conditions.render(speech.load(corpus).held_out, noises, [room])
    weights.save(tmp_path, {"encoder": weights.load(model.SHIPPED, "encoder")})
    shipped, in_float, untrained = (
        scoring.figures(development, encoder)
        for encoder in (
            scoring.encoder_in(model.SHIPPED),
            scoring.encoder_in(tmp_path),
            scoring.in_float(networks.new_encoder(networks.Shape(8, 1, 3))),
        )
    )
    assert in_float["loss"] != shipped["loss"] == pytest.approx(in_float["loss"], rel=0.1)
    clean, noise, far, *_ = shipped["loss"]
    assert clean < noise < far
    for name, (figure, *_) in shipped.items():
        assert figure < untrained[name][0] / 2
