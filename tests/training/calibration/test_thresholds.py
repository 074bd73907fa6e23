import numpy as np
import pytest

from tests.support import voices
from wakelamp.image import pack
from wakelamp.lamp import definition, model
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import PHONEMES, Phrase, labels
from wakelamp_training.augment.noise import Noise
from wakelamp_training.calibration import thresholds, typed_rule
from wakelamp_training.corpora import speech
from wakelamp_training.examples.labelling import Example
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.features import clips, rendering


def hours_of_peaks(hours, seed):
    """A peak every 3 s, whose height is exponential: one in N is over ln N."""
    scores = np.full((hours * 1200, 100), -1, np.float32)
    scores[:, 50] = np.random.default_rng(seed).exponential(size=len(scores))
    return scores.ravel()


def test_a_few_hours_foretell_the_level_that_days_would_reach():
    found = [thresholds.quiet_threshold(hours_of_peaks(4, seed), 1, 2) for seed in range(30)]
    expected = np.log(2 * thresholds.HOURS_A_FALSE_ALARM * 1200)
    assert np.mean(found) == pytest.approx(expected, abs=0.6)


def test_one_true_saying_in_the_background_does_not_move_the_threshold():
    scores = hours_of_peaks(4, 0)
    before = thresholds.quiet_threshold(scores, 1, 1)
    scores[scores.argmax()] = 100
    assert thresholds.quiet_threshold(scores, 1, 1) == before


def test_pieces_count_for_their_share_of_the_day():
    network = model.load().network
    image = pack(network, [Phrase("cat", (("K", "AE", "T"),), 0)])
    silence = np.full((900, network.logits.size + network.heads.size), -128, np.int8)
    silence[:, 0] = 127
    cats = silence.copy()
    for offset, label in enumerate(labels(("K", "AE", "T"))):
        cats[10 + 3 * offset :: 100, [0, label]] = -128, 127

    def threshold(recorded, pieces):
        return thresholds.Background(recorded, pieces).thresholds(image, 2, 1)[0]

    fall = threshold(cats, cats) - threshold(silence, cats)
    assert fall == pytest.approx(2 * np.log(2100 / 330), abs=0.01)


@pytest.mark.parametrize(("positions", "together"), [([0], 1), ([0, 0], 2), ([0, 0, 1, 1], 2)])
def test_the_phrases_of_one_switch_position_share_the_days_false_alarm(
    monkeypatch, positions, together
):
    network = model.load().network
    silence = np.zeros((9, network.logits.size + network.heads.size), np.int8)
    monkeypatch.setattr(
        thresholds, "background", lambda *_: thresholds.Background(silence, silence)
    )

    def threshold(positions):
        phrases = [Phrase("cat", (("K", "AE", "T"),), 0, position=one) for one in positions]
        held_back = TrainingSet([[]], [[]], [])
        return thresholds.calibrate(network, phrases, held_back, None, 0).phrases[0].threshold

    rise = threshold(positions) - threshold([0])
    assert rise == pytest.approx(thresholds.TUNED_SLOPE * np.log(together))


@pytest.mark.usefixtures("cache")
def test_a_threshold_keeps_out_the_near_misses_and_lets_in_the_phrase(corpus):
    def said(*texts, phrase=None):
        rng = np.random.default_rng(0)
        sounds = (voices.scene(voices.said(text, "rms"))[0] for text in texts)
        powers = (rendering.trimmed(samples, rng, 1) for samples in sounds)
        return [Example(clips.from_power(power), phrase) for power in powers] * 10

    def calibrated(negatives):
        held_back = TrainingSet([said("purple giraffe", phrase=0)], [negatives], spoken)
        return thresholds.calibrate(model.load().network, phrases, held_back, noise, 0)

    phrases = definition.wanted_phrases(Settings(), ["purple giraffe"])
    spoken, noise = speech.load(corpus).held_back * 8, Noise()
    lax, strict = calibrated([]), calibrated(said("purple giraffes", "purple giraffe"))
    assert strict.phrases[0].threshold > lax.phrases[0].threshold + 1
    assert strict.figures["held_back_near_misses_heard_percent"] == 10
    heard = [one.figures["held_back_phrases_heard_percent"] for one in (strict, lax)]
    assert heard[0] < heard[1]


def test_the_typed_rule_gives_the_thresholds_that_were_measured():
    class Measured:
        """Each phoneme lowers a threshold by 2, and each S by 1 more."""

        def thresholds(self, phrases, *_, **__):
            ways = [min(map(labels, phrase.pronunciations), key=len) for phrase in phrases]
            return np.array([3 - 2 * len(way) - way.count(labels(("S",))) for way in ways])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(typed_rule, "pack", lambda _, phrases: phrases)
        rule = typed_rule.fit(None, Measured(), 0)
    each = dict(zip(PHONEMES, rule.phonemes, strict=True))
    assert (rule.base, each["N"], each["S"]) == pytest.approx((3, -2, -3), abs=0.15)
