"""The decision, on candidates that the tests make up."""

import numpy as np
import pytest
from wakelamp._engine import lib

from tests.support.logits import SCALE, clearly, phrase
from wakelamp.engine.binding import SCORE_ONE, Engine
from wakelamp.engine.layers import search_only
from wakelamp.image import pack

ON, OFF, NAME_ALONE = range(3)


def lamp(off_threshold=0):
    phrases = phrase("K AE T", "AA N"), phrase("K AE T", "AO F", threshold=off_threshold)
    return Engine(pack(search_only(SCALE), phrases))


def stream(*candidates):
    """Each is a phrase, its score, and the steps at which it starts and ends."""
    steps = lamp().decode(clearly("- " * 700)).candidates
    for number, score, start, end in candidates:
        fields = ["phrase", "score", "start_age", "end_age", "is_name_alone", "text"]
        steps[fields][end + 8] = (
            number % 2,
            score * SCORE_ONE,
            end + 8 - start,
            8,
            number // 2,
            b"said",
        )
    return steps


def events(*candidates, **options):
    return [
        (one.phrase, one.score) for one in lamp(**options).decide(stream(*candidates)).detections
    ]


@pytest.mark.parametrize(("score", "expected"), [(2, [(OFF, 2)]), (1.75, [])])
def test_a_candidate_fires_from_its_threshold_up(score, expected):
    assert events((OFF, score, 10, 40), off_threshold=2) == expected


def test_an_event_comes_at_once_with_the_candidates_text():
    [found] = lamp().decide(stream((ON, 3, 10, 41))).detections
    assert (found.time_s, found.text) == (1.5, "said")


@pytest.mark.parametrize("second", [ON, OFF])
def test_an_event_uses_up_its_audio(second):
    assert events((OFF, 3, 10, 40), (second, 9, 40, 75)) == [(OFF, 3)]


def test_a_near_miss_uses_up_nothing():
    assert events((ON, -1, 10, 40), (ON, 2, 10, 55)) == [(ON, 2)]


@pytest.mark.parametrize("start", [41, 74, 600])
def test_a_command_that_starts_after_another_is_heard_too(start):
    assert events((OFF, 3, 10, 40), (ON, 2, start, start + 30)) == [(OFF, 3), (ON, 2)]


def test_two_near_misses_of_one_command_add_up():
    assert events((ON, -1, 10, 40), (ON, -1.5, 110, 140)) == [(ON, 0.5)]


@pytest.mark.parametrize(
    "candidates",
    [
        [(ON, -1, 10, 40), (OFF, -0.5, 110, 140)],
        [(ON, -1, 10, 40), (ON, -0.5, 10, 55)],
        [(ON, -1, 10, 40), (ON, -0.5, 250, 280)],
        [(ON, -3.25, 10, 40), (ON, -0.25, 110, 140)],
        [(ON, -2, 10, 40), (ON, -2, 70, 100), (ON, -2, 130, 160), (ON, -2, 190, 220)],
    ],
    ids=["another command", "the same audio", "too late", "no near miss", "many weak tries"],
)
def test_what_is_no_second_try_gains_nothing(candidates):
    assert events(*candidates) == []


def test_a_second_try_keeps_its_credit_through_a_candidate_of_its_own_first_words():
    assert events((ON, -1, 10, 40), (ON, -4, 110, 125), (ON, -1, 110, 140)) == [(ON, 1)]


def test_a_first_try_helps_only_one_event():
    assert events((ON, -1, 10, 40), (ON, -1, 70, 100), (ON, -1, 130, 160)) == [(ON, 1)]


def test_a_name_alone_is_an_event_of_its_own_and_uses_up_nothing():
    heard = lamp().decide(
        stream((NAME_ALONE, 1, 10, 20), (ON, 2, 10, 90), (NAME_ALONE, -1, 200, 210))
    )
    kinds = heard.events["kind"]
    assert kinds[kinds > 0].tolist() == [lib.WL_EVENT_NAME, lib.WL_EVENT_DETECTION]
    assert [one.score for one in heard.scored] == [2]


def test_each_shift_of_the_thresholds_is_a_stream_of_its_own_however_it_is_cut():
    engine, found = lamp(), {0: [], 2: [], 4: []}
    candidates = stream((ON, 3, 10, 40), (OFF, 1, 100, 130))
    for piece in np.split(candidates, [49, 139]):
        for shift, kept in found.items():
            kept += [(one.time_s, one.score) for one in engine.decide(piece, shift).detections]
    assert found == {0: [(1.47, 3), (4.17, 1)], 2: [(1.47, 3)], 4: []}
    assert engine.sweep(candidates, np.array([*found]) * SCORE_ONE) == [[ON, OFF], [ON], []]


def with_slots(steps, *ends, gain=1):
    steps["path_score"][np.add(ends, 8)] = gain
    steps["slot_count"][np.add(ends, 8)] = 1
    return steps


def test_the_same_sentence_with_a_slot_after_a_pause_corrects_its_first_words():
    steps = with_slots(stream((OFF, 3, 10, 40), (ON, 2, 11, 100), (ON, 2, 11, 120)), 100, 120)
    found = lamp().decide(steps).detections
    assert [(one.phrase, one.is_correction) for one in found] == [(OFF, False), (ON, True)]


def test_a_sentence_that_only_overlaps_an_event_corrects_nothing():
    steps = with_slots(stream((OFF, 3, 10, 40), (ON, 2, 30, 100)), 100)
    assert len(lamp().decide(steps).detections) == 1


def test_further_words_that_fit_no_better_than_noise_correct_nothing():
    steps = with_slots(stream((OFF, 3, 10, 40), (ON, 2, 10, 100)), 100, gain=-1)
    assert len(lamp().decide(steps).detections) == 1


def feedback(steps):
    return [(one.kind, one.time_s) for one in lamp().decide(steps).with_feedback]


def test_a_number_that_is_not_listed_is_not_understood_and_uses_up_its_audio():
    steps = stream((ON, 3, 10, 40), (ON, 3, 10, 60))
    steps["is_unlisted"][48] = 1
    assert feedback(steps) == [("not_understood", 1.47)]


@pytest.mark.parametrize(("last_sound", "time_s"), [(20, 3.87), (60, 3.18), (600, 6.39)])
def test_a_name_with_no_command_is_not_understood_once_the_speaker_has_had_time(last_sound, time_s):
    steps = stream((NAME_ALONE, 1, 10, 20))
    steps["quiet_steps"] = np.maximum(np.arange(len(steps)) - last_sound, 0)
    assert feedback(steps) == [("heard_name", 0.87), ("not_understood", time_s)]
