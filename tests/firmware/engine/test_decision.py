"""The decision, on scores that the tests make up."""

from dataclasses import replace

import numpy as np
import pytest

from wakelamp.engine.binding import Engine
from wakelamp.engine.decoding import Deciding, Decoding
from wakelamp.image import pack
from wakelamp.language.phrases import Phrase

CAT = Phrase("cat", (("K", "AE", "T"),), -5)


@pytest.fixture
def decide(shipped):
    """Phrases 0 and 1 are competitors, and phrase 2 is at another switch position."""

    def events(*bursts, thresholds=(0, 0, 0), position=0, head=None, **deciding):
        phrases = [
            replace(CAT, threshold=threshold, position=index // 2, head=head)
            for index, threshold in enumerate(thresholds)
        ]
        scores = np.full((100, 3), -50, np.float32)
        for phrase, start, end, score in bursts:
            scores[start:end, phrase] = score
        network = replace(shipped.network, decoding=Decoding(deciding=Deciding(**deciding)))
        found = Engine(pack(network, phrases), position).decide(scores)
        return [(detection.phrase, detection.score) for detection in found]

    return events


def test_a_phrase_gives_one_event_however_long_its_score_stays_up(decide):
    assert decide((0, 10, 60, 3)) == [(0, 3)]
    assert decide((0, 10, 21, 3), (0, 25, 36, 4)) == [(0, 3)]


def test_on_and_then_off_a_second_later_gives_both(decide):
    assert decide((0, 10, 25, 3), (1, 43, 58, 2)) == [(0, 3), (1, 2)]


def test_off_overtakes_an_on_that_passed_its_threshold_first(decide):
    assert decide((0, 10, 21, 1), (1, 13, 24, 5)) == [(1, 5)]


def test_an_on_that_barely_passes_waits_for_the_end_of_a_slow_off(decide):
    assert decide((0, 10, 21, 2), (1, 18, 29, 4)) == [(1, 4)]
    assert decide((0, 10, 21, 5), (1, 18, 29, 6)) == [(0, 5)]


def test_a_sure_on_waits_for_an_off_that_is_close_behind(decide):
    assert decide((0, 10, 21, 5), (1, 10, 16, 3), (1, 16, 27, 8)) == [(1, 8)]


def test_a_tie_between_on_and_off_does_nothing(decide):
    assert decide((0, 10, 21, 3), (1, 10, 21, 3.25)) == []
    assert decide((0, 10, 21, 3), (1, 10, 21, 4.75)) == [(1, 4.75)]
    assert decide((0, 10, 21, 3), (1, 10, 21, 4.75), head=0) == []


def test_a_strict_threshold_does_not_hand_the_phrase_to_its_opposite(decide):
    assert decide((0, 10, 21, 1), (1, 10, 21, 4), thresholds=(0, 5, 0)) == []


def test_only_the_chosen_switch_position_is_heard(decide):
    assert decide((2, 10, 21, 3)) == []
    assert decide((2, 10, 21, 3), (0, 10, 21, 9), position=1) == [(2, 3)]


@pytest.mark.parametrize(
    ("bursts", "deciding", "events"),
    [
        ([(0, 10, 21, 3), (0, 25, 36, 4)], {"rest_steps": 2}, [(0, 3), (0, 4)]),
        ([(0, 10, 21, 2), (1, 18, 29, 4)], {"longest_contest_steps": 8}, [(0, 2)]),
        ([(0, 10, 21, 5), (1, 18, 29, 6)], {"shortest_contest_steps": 9}, [(1, 6)]),
        ([(0, 10, 21, 5), (1, 18, 29, 6)], {"sure_lead": 6}, [(1, 6)]),
        ([(0, 10, 21, 3), (1, 10, 21, 3.25)], {"typed_lead": 0.25}, [(1, 3.25)]),
        ([(0, 10, 21, 3), (1, 10, 21, 4.75)], {"tuned_lead": 1, "head": 0}, [(1, 4.75)]),
    ],
)
def test_a_model_sets_the_decisions_lags_and_leads(decide, bursts, deciding, events):
    assert decide(*bursts, **deciding) == events


@pytest.mark.parametrize(("steps", "time_s"), [(2, 0.36), (5, 0.45)])
def test_a_phrase_with_no_competitor_fires_without_a_contest(shipped, steps, time_s):
    scores = np.full((30, 1), -50, np.float32)
    scores[10:21] = 1
    network = replace(shipped.network, decoding=Decoding(deciding=Deciding(unopposed_steps=steps)))
    [found] = Engine(pack(network, [CAT])).decide(scores)
    assert found.time_s == time_s
