import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wakelamp.lamp.streaming import find_peaks
from wakelamp.support.peaks import peak_steps


def peaks(scores, cuts=()):
    pieces = np.split(np.array(scores, np.float32), sorted(cuts))
    return [(peak.time_s, peak.phrase, peak.score) for peak in find_peaks(pieces)]


def test_a_peak_is_the_start_of_the_highest_plateau_nearby():
    scores = np.full((100, 1), -50.0)
    scores[9:20], scores[20:25], scores[98:] = -7, -8, -15
    assert peaks(scores) == [(0.3, 0, -7), (2.97, 0, -15)]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 999), st.lists(st.integers(0, 300), max_size=8))
def test_peaks_are_a_second_apart_wherever_the_stream_is_cut(seed, cuts):
    scores = np.random.default_rng(seed).integers(-40, 0, (300, 2))
    found = peaks(scores, cuts)
    assert found == peaks(scores)
    for phrase in range(2):
        times, _, heights = np.array([peak for peak in found if peak[1] == phrase]).T
        assert (np.diff(times) > 1).all()
        assert heights.max() == scores[:, phrase].max()


def test_a_long_series_has_the_peaks_that_the_definition_gives():
    scores = np.random.default_rng(0).integers(0, 50, 10_000).astype(np.float32)
    expected = [
        step
        for step, score in enumerate(scores)
        if (scores[max(step - 7, 0) : step] < score).all()
        and (scores[step : step + 8] <= score).all()
    ]
    assert peak_steps(scores, 7).tolist() == expected
