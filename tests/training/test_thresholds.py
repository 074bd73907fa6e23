import numpy as np
import pytest

from wakelamp import model
from wakelamp.phrases import Action, Phrase
from wakelamp_training import thresholds
from wakelamp_training.examples import Example
from wakelamp_training.material import Material


def hours_of_peaks(hours, seed):
    """A peak every 3 s, whose height is exponential: one in N is over ln N."""
    scores = np.full((hours * 1200, 100), -1, np.float32)
    scores[:, 50] = np.random.default_rng(seed).exponential(size=len(scores))
    return scores.ravel()


def test_a_few_hours_foretell_the_level_that_days_would_reach():
    found = [thresholds.quiet_threshold(hours_of_peaks(4, seed), 1) for seed in range(30)]
    expected = np.log(thresholds.HOURS_A_FALSE_ALARM * 1200)
    assert np.mean(found) == pytest.approx(expected, abs=0.6)


def test_one_true_saying_in_the_background_does_not_move_the_threshold():
    scores = hours_of_peaks(4, 0)
    before = thresholds.quiet_threshold(scores, 1)
    scores[scores.argmax()] = 100
    assert thresholds.quiet_threshold(scores, 1) == before


@pytest.mark.parametrize(("action", "expected"), [(Action.NONE, 3), (Action.ON, 9)])
def test_only_a_phrase_that_moves_no_relay_gives_up_quiet_to_be_heard(
    monkeypatch, action, expected
):
    monkeypatch.setattr(thresholds, "background", lambda *_: np.zeros((9, 46), np.int8))
    monkeypatch.setattr(thresholds, "quiet_threshold", lambda _, slope: 9 if slope else 1)
    monkeypatch.setattr(
        thresholds, "_example_scores", lambda some, *_: np.c_[[2, 3, 4][: len(some)]]
    )
    phrase = Phrase("cat", (("K", "AE", "T"),), 0, action=action)
    held_back = Material([[Example(None, 0)] * 3], [[]], [])
    result = thresholds.calibrate(model.load().network, [phrase], held_back, None, 0)
    assert result.phrases[0].threshold == expected
