"""The decision, on candidates that the tests make up."""

import numpy as np
import pytest

from tests.support.logits import SCALE, clearly, phrase
from wakelamp.engine.binding import SCORE_ONE, Engine
from wakelamp.engine.layers import search_only
from wakelamp.image import pack

ON, OTHER_ON, OFF = range(3)  # wordings


def lamp(off_threshold=0):
    phrases = phrase("K AE T", "AA N", "AH P"), phrase("K AE T", "AO F", threshold=off_threshold)
    return Engine(pack(search_only(SCALE), phrases))


def stream(*candidates):
    """Each is a wording, its score, and the steps at which it starts, ends and is scored."""
    steps = lamp().decode(clearly("- " * 700)).candidates
    for wording, score, start, end, step in candidates:
        is_contested = any(step < other[-1] <= step + 8 for other in candidates)
        steps[step] = wording, score * SCORE_ONE, step - start, step - end, is_contested
    return steps


def events(*candidates, **options):
    found = lamp(**options).decide(stream(*candidates)).detections
    return [((ON, OFF)[one.phrase] + one.wording, one.score) for one in found]


@pytest.mark.parametrize(("score", "expected"), [(0, [(OTHER_ON, 0)]), (-0.25, [])])
def test_a_candidate_fires_from_its_threshold_up_and_keeps_its_wording(score, expected):
    assert events((OTHER_ON, score, 10, 40, 48)) == expected


def test_an_event_with_no_competitor_comes_at_once():
    [found] = lamp().decide(stream((ON, 3, 10, 40, 49))).detections
    assert found.time_s == 1.5


@pytest.mark.parametrize("wording", [ON, OFF])
def test_an_event_uses_up_its_audio(wording):
    assert events((OFF, 3, 10, 40, 48), (wording, 9, 10, 75, 83)) == [(OFF, 3)]


def test_a_near_miss_uses_up_nothing():
    assert events((ON, -1, 10, 40, 48), (OTHER_ON, 2, 10, 55, 63)) == [(OTHER_ON, 2)]


@pytest.mark.parametrize("start", [41, 74, 600])
def test_a_command_that_starts_after_another_is_heard_too(start):
    later = ON, 2, start, start + 30, start + 38
    assert events((OFF, 3, 10, 40, 60), later) == [(OFF, 3), (ON, 2)]


@pytest.mark.parametrize(("first", "second"), [(48, 54), (54, 48)])
def test_on_and_off_compete_before_either_fires(first, second):
    assert events((ON, 1, 10, 40, first), (OFF, 5, 10, 40, second)) == [(OFF, 5)]


def test_a_tie_between_on_and_off_does_nothing_then_or_later():
    assert events((ON, 3, 10, 40, 48), (OFF, 3.5, 10, 40, 49), (ON, 3, 10, 50, 59)) == []


def test_a_tie_between_wordings_of_one_command_is_no_doubt():
    assert events((ON, 3, 10, 40, 48), (OTHER_ON, 3.5, 10, 41, 49)) == [(OTHER_ON, 3.5)]


def test_a_strict_threshold_does_not_hand_the_phrase_to_its_opposite():
    assert events((ON, 1, 10, 40, 48), (OFF, 4, 10, 40, 49), off_threshold=5) == []


@pytest.mark.parametrize(("first", "second"), [(48, 49), (49, 48)])
@pytest.mark.parametrize(("longer", "expected"), [(1, [(OFF, 1)]), (-1, [(ON, 6)])])
def test_a_phrase_that_ends_in_another_wins_if_it_passes(first, second, longer, expected):
    assert events((ON, 6, 25, 40, first), (OFF, longer, 10, 40, second)) == expected


def test_each_shift_of_the_thresholds_is_a_stream_of_its_own_however_it_is_cut():
    engine, found = lamp(), {0: [], 2: [], 4: []}
    for piece in np.split(stream((ON, 3, 10, 40, 48), (OFF, 1, 100, 130, 138)), [49, 139]):
        for shift, kept in found.items():
            kept += [(one.time_s, one.score) for one in engine.decide(piece, shift).detections]
    assert found == {0: [(1.47, 3), (4.17, 1)], 2: [(1.47, 3)], 4: []}


def test_a_phrase_that_is_longer_by_one_short_word_wins():
    assert events((ON, 4.5, 12, 40, 48), (OFF, 4, 10, 40, 49)) == [(OFF, 4)]


@pytest.mark.parametrize(("score", "expected"), [(4.25, []), (4.5, [(OFF, 4.5)])])
def test_a_command_must_lead_its_opposite_by_one_and_a_half_nats(score, expected):
    assert events((ON, 3, 10, 40, 48), (OFF, score, 10, 40, 49)) == expected
