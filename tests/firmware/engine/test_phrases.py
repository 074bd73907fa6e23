"""The matcher and the decision, on logits and scores that the tests make up."""

from dataclasses import replace
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from wakelamp.engine.binding import Engine
from wakelamp.image import pack
from wakelamp.language.phrases import Phrase, labels

STEP_COST, BLANK_COST, NO_PAUSE_COST = 12 / 256, 0.6, 3
PAUSE = [0] * 5
CAT = Phrase("cat", (("K", "AE", "T"),), -5)
K, AE, T = labels(CAT.pronunciations[0])


@pytest.fixture
def match(shipped):
    """Score logits of which one int8 step is a quarter of a nat."""
    network = replace(shipped.network, logits=replace(shipped.network.logits, scale=0.25))

    def scores(logits, phrase=CAT):
        outputs = np.pad(np.array(logits, np.int8), ((0, 0), (0, network.heads.size)))
        return Engine(pack(network, [phrase])).match(outputs)[:, 0]

    return scores


def surely(*said):
    return 40 * np.eye(40, dtype=np.int8)[list(said)]


def alone(*said):
    """Each label for a step, with a blank between, and a pause after."""
    return surely(*(label for one in said for label in (one, 0)), *PAUSE)


def about(score):
    """The engine's exponential and logarithm are a little off, and "surely" leaves some doubt."""
    return pytest.approx(score, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_the_score_is_that_of_the_best_of_all_paths(match, seed):
    logits = np.vstack([np.random.default_rng(seed).integers(-30, 30, (7, 40)), surely(*PAUSE)])
    nats = logits / 4 - BLANK_COST * (np.arange(40) == 0)
    likeliest, whole = nats.max(axis=1, keepdims=True), logsumexp(nats, axis=1, keepdims=True)
    costs = (likeliest + whole) / 2 - nats + STEP_COST
    speech = 2 * (1 - np.exp(nats - whole)[:, 0])
    best = -np.inf
    for start in range(7):
        before = min(speech[:start] @ 0.8 ** np.arange(start)[::-1], NO_PAUSE_COST)
        for end in range(start + 3, 8):
            after = min(speech[end : end + 4].sum(), NO_PAUSE_COST)
            for path in product([0, K, AE, T], repeat=end - start):
                said = [label for label, _ in groupby(filter(None, path))]
                if path[0] == K and path[-1] == T and said == [K, AE, T]:
                    haste = sum(0 != one != other != 0 for one, other in pairwise(path))
                    cost = costs[range(start, end), path].sum() + haste + before + after
                    best = max(best, -cost)
    assert match(logits)[-1] == about(best)


def test_a_missing_phoneme_costs_what_the_encoder_thinks_of_it(match):
    assert match(alone(K, AE, T)).max() == about(-5 * STEP_COST)
    assert match(alone(K, 0, T)).max() == about(-5 * STEP_COST - 10 + BLANK_COST)


def test_a_pause_on_each_side_counts_and_is_not_needed(match):
    cat, talk = [K, 0, AE, 0, T], [30, 31, 32, 33]
    apart = match(surely(*talk, *[0] * 40, *cat, *PAUSE, *talk)).max()
    assert apart == about(-5 * STEP_COST)
    assert match(surely(*talk, *cat, *PAUSE)).max() == about(apart - NO_PAUSE_COST)
    assert match(surely(*cat, *talk, *PAUSE)).max() == about(apart - NO_PAUSE_COST)
    assert match(surely(*talk, *cat, *talk)).max() == about(apart - 2 * NO_PAUSE_COST)


def test_a_mumble_that_could_be_anything_fits_no_phrase(match):
    assert match(np.vstack([np.zeros((9, 40)), surely(*PAUSE)])).max() < -7


def test_words_far_apart_are_no_phrase(match):
    assert match(surely(K, AE, *[0] * 400, T))[-1] < -15


def test_the_best_pronunciation_counts(match):
    either = replace(CAT, pronunciations=(("K", "AA", "T"), ("K", "AE", "T")))
    assert match(alone(K, AE, T), either).max() == about(-5 * STEP_COST)


def test_a_shared_phoneme_may_be_said_once_or_twice(match):
    phrase = Phrase("cat tack", (("K", "AE", "T", "T", "AE", "K"),), -5)
    assert match(alone(K, AE, T, AE, K), phrase).max() == about(-9 * STEP_COST)
    assert match(alone(K, AE, T, T, AE, K), phrase).max() == about(-11 * STEP_COST)


@pytest.fixture
def decide(shipped):
    """Phrases 0 and 1 are rivals, and phrase 2 is at another switch position."""

    def events(*bursts, thresholds=(0, 0, 0), position=0, head=None):
        phrases = [
            replace(CAT, threshold=threshold, position=index // 2, head=head)
            for index, threshold in enumerate(thresholds)
        ]
        scores = np.full((100, 3), -50, np.float32)
        for phrase, start, end, score in bursts:
            scores[start:end, phrase] = score
        found = Engine(pack(shipped.network, phrases), position).decide(scores)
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


def test_a_phrase_with_no_rival_fires_without_a_contest(shipped):
    scores = np.full((30, 1), -50, np.float32)
    scores[10:21] = 1
    [found] = Engine(pack(shipped.network, [CAT])).decide(scores)
    assert found.time_s == 0.36
