from dataclasses import replace

import numpy as np
import pytest

from tests.support import voices
from tests.support.noises import synthetic_noise
from wakelamp.engine import frontend
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import Phrase
from wakelamp_training.augment.scenes import Example
from wakelamp_training.calibration import thresholds
from wakelamp_training.corpora import speech
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.features import clips, rendering
from wakelamp_training.models.alignment import Aligner


def hours_of_peaks(hours, seed):
    """A peak every 3 s, whose height is exponential: one in N is over ln N."""
    scores = np.full((hours * 1200, 100), -1, np.float32)
    scores[:, 50] = np.random.default_rng(seed).exponential(size=len(scores))
    return scores.ravel()


def test_a_few_hours_foretell_the_level_that_days_would_reach():
    found = [thresholds.quiet_threshold(hours_of_peaks(4, seed), 2) for seed in range(30)]
    peaks_a_day = 2 * 24 * 1200  # of both phrases, of which one may pass
    assert np.mean(found) == pytest.approx(np.log(peaks_a_day), abs=0.6)


def test_one_true_saying_in_the_background_does_not_move_the_threshold():
    scores = hours_of_peaks(4, 0)
    before = thresholds.quiet_threshold(scores, 1)
    scores[scores.argmax()] = 100
    assert thresholds.quiet_threshold(scores, 1) == before


def heard(*parts):
    network = model.load().network
    power = frontend.mel_power(voices.scene(*parts)[0])
    return Aligner(network).outputs([power])[0]


def test_pieces_count_for_their_share_of_the_day():
    image = pack(model.load().network, definition.wanted_phrases(Settings(), ["garden window"]))
    said = np.tile(heard(1, voices.said("garden window"), 2), (9, 1))
    silence = np.resize(heard(3)[-1:], said.shape)

    def threshold(recorded, pieces):
        return thresholds.Background(recorded, pieces).thresholds(image, 1)[0]

    fall = threshold(said, said) - threshold(silence, said)
    assert fall == pytest.approx(np.log(2100 / 330), abs=0.01)


def test_free_phrases_share_the_days_false_alarm(monkeypatch):
    silence = heard(1)
    monkeypatch.setattr(
        thresholds, "backgrounds", lambda *_: [thresholds.Background(silence, silence)]
    )

    def threshold(count):
        unheard = Phrase("", (("ZH", "OY") * 8,))
        phrases = [Phrase("cat", (("K", "AE", "T"),)), *[unheard] * (count - 1)]
        made = thresholds.calibrate(
            model.load().network, phrases, TrainingSet([[]], [[]], []), None, 0
        )
        return made.phrases[0].head.offset

    # Scores are log-odds, so each false alarm is three times rarer at ln 3 more.
    assert threshold(3) - threshold(1) == pytest.approx(np.log(3))


@pytest.mark.usefixtures("cache")
def test_a_threshold_keeps_out_the_near_misses_and_lets_in_the_phrase(corpus, monkeypatch):
    silence = heard(3)  # seconds of speech would foretell a level over any near miss
    monkeypatch.setattr(
        thresholds, "backgrounds", lambda *_: [thresholds.Background(silence, silence)]
    )

    def said(*texts, phrase=None):
        rng = np.random.default_rng(0)
        sounds = (voices.scene(voices.said(text, "rms"))[0] for text in texts)
        powers = (rendering.trimmed(samples, rng, 1) for samples in sounds)
        return [Example(clips.from_power(power), phrase) for power in powers] * 10

    def calibrated(negatives):
        held_out = TrainingSet([said("Robert", phrase=0)], [negatives], spoken)
        return thresholds.calibrate(
            model.load().network, phrases, held_out, noise, 0, may_lower=True
        )

    phrases = definition.wanted_phrases(Settings(), ["Robert"])  # which has the first head
    spoken, noise = speech.load(corpus).held_out * 8, synthetic_noise()
    lax, strict = calibrated([]), calibrated(said("Roberts", "Robert"))
    assert strict.phrases[0].head.offset > lax.phrases[0].head.offset + 1
    assert strict.figures["held_back_near_misses_heard_percent"] == 10
    found = [one.figures["held_back_phrases_heard_percent"] for one in (strict, lax)]
    assert found[0] < found[1]


@pytest.mark.usefixtures("cache")
@pytest.mark.parametrize(
    ("said", "expected"), [("they walked home", 0), ("fresh cheese please", -3)]
)
def test_a_tuned_model_that_fires_on_other_speech_gets_a_higher_threshold(corpus, said, expected):
    """The tuned one is 3 nats bolder. That is taken back only if the speech would set it off."""
    earlier = model.load().network
    offsets = earlier.decoding.offsets
    lower = offsets.model_copy(update={"nameless": offsets.nameless - 3})
    tuned = replace(earlier, decoding=earlier.decoding.model_copy(update={"offsets": lower}))
    phrases = definition.wanted_phrases(
        Settings(names=(), intents={"go": f"{said} through the snow"})
    )
    held_out = TrainingSet([], [], speech.load(corpus).held_out * 8)
    found = thresholds.as_quiet_as(earlier, tuned, phrases, held_out, synthetic_noise(), seed=0)
    assert found.decoding.offsets.nameless == pytest.approx(offsets.nameless + expected, abs=0.11)
