"""The matcher, on logits that the tests make up."""

from dataclasses import replace
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from scipy.special import logsumexp

from wakelamp.engine.binding import Engine
from wakelamp.engine.decoding import Decoding, Matching
from wakelamp.image import pack
from wakelamp.language.phrases import PHONEMES, Phrase, labels

STEP_COST, BLANK_COST, NO_PAUSE_COST = 12 / 256, 0.6, 3
PAUSE = [0] * 5
CAT = Phrase("cat", (("K", "AE", "T"),), -5)
K, AE, T = labels(CAT.pronunciations[0])


@pytest.fixture
def network(shipped):
    """One int8 step is a quarter of a nat in the phoneme logits, and half of one in the heads."""
    logits = replace(shipped.network.logits, scale=0.25)
    heads = replace(shipped.network.heads, scale=0.5, zero=-10)
    return replace(shipped.network, logits=logits, heads=heads, decoding=Decoding())


@pytest.fixture
def match(network):
    def scores(logits, phrase=CAT, **decoding):
        decoded = replace(network, decoding=Decoding(**decoding))
        outputs = np.pad(np.array(logits, np.int8), ((0, 0), (0, network.heads.size)))
        return Engine(pack(decoded, [phrase])).match(outputs)[:, 0]

    return scores


def surely(*said):
    return 40 * np.eye(40, dtype=np.int8)[list(said)]


def alone(*said):
    """Each label for a step, with a blank between, and a pause after."""
    return surely(*(label for one in said for label in (one, 0)), *PAUSE)


def about(score):
    """The engine's exponential and logarithm are a little off, and "surely" leaves some doubt."""
    return pytest.approx(score, abs=0.1)


OTHER_MATCHING = Matching(
    step_cost=0.25,
    haste_cost=2.5,
    blank_cost=-0.5,
    neighbour_cost=0.75,
    no_pause_cost=2,
    doubt_percent=20,
    fading_percent=50,
    after_steps=3,
    hold_steps=16,
)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("by", [Matching(), OTHER_MATCHING])
def test_the_score_is_that_of_the_best_of_all_paths(match, seed, by):
    logits = np.vstack([np.random.default_rng(seed).integers(-30, 30, (7, 40)), surely(*PAUSE)])
    nats = logits / 4 - by.blank_cost * (np.arange(40) == 0)
    likeliest, whole = nats.max(axis=1, keepdims=True), logsumexp(nats, axis=1, keepdims=True)
    costs = likeliest + (whole - likeliest) * by.doubt_percent / 100 - nats + by.step_cost
    speech = by.neighbour_cost * (1 - np.exp(nats - whole)[:, 0])
    best = -np.inf
    for start in range(7):
        fading = (by.fading_percent / 100) ** np.arange(start)[::-1]
        before = min(speech[:start] @ fading, by.no_pause_cost)
        for end in range(start + 3, 8):
            after = min(speech[end : end + by.after_steps].sum(), by.no_pause_cost)
            for path in product([0, K, AE, T], repeat=end - start):
                said = [label for label, _ in groupby(filter(None, path))]
                if path[0] == K and path[-1] == T and said == [K, AE, T]:
                    haste = sum(0 != one != other != 0 for one, other in pairwise(path))
                    cost = (
                        costs[range(start, end), path].sum()
                        + haste * by.haste_cost
                        + before
                        + after
                    )
                    best = max(best, -cost)
    assert match(logits, matching=by)[-1] == about(best)


@pytest.mark.parametrize("hold_steps", [6, 16])
def test_a_fit_is_held_for_as_long_as_the_model_says(match, hold_steps):
    scores = match(surely(K, 0, AE, 0, T, *[0] * 30), matching=Matching(hold_steps=hold_steps))
    assert np.flatnonzero(scores > -2)[-1] == 4 + hold_steps - 1


def test_a_model_may_order_its_phonemes_as_it_likes(match):
    backwards = alone(40 - K, 40 - AE, 40 - T)
    assert match(backwards, phonemes=PHONEMES[::-1]).max() == about(-5 * STEP_COST)
    assert match(backwards).max() < -15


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


@pytest.mark.parametrize("vowel", ["AA", "AE"])
def test_the_best_pronunciation_counts(match, vowel):
    either = replace(CAT, pronunciations=(("K", "AA", "T"), ("K", "AE", "T")))
    assert match(alone(K, *labels((vowel,)), T), either).max() == about(-5 * STEP_COST)


def test_a_shared_phoneme_may_be_said_once_or_twice(match):
    phrase = Phrase("cat tack", (("K", "AE", "T", "T", "AE", "K"),), -5)
    assert match(alone(K, AE, T, AE, K), phrase).max() == about(-9 * STEP_COST)
    assert match(alone(K, AE, T, T, AE, K), phrase).max() == about(-11 * STEP_COST)


def test_speech_before_a_phrase_fades_by_a_fifth_a_step(match):
    for silent_steps in 0, 3, 8:
        score = match(np.vstack([surely(30, *[0] * silent_steps), alone(K, AE, T)])).max()
        assert score == about(-5 * STEP_COST - 2 * 0.8**silent_steps)


def test_a_tuned_phrase_adds_its_own_heads_highest_logit_of_the_last_11_steps(network):
    logits = np.vstack([alone(K, AE, T), surely(*[0] * 20)])
    heads = np.full((len(logits), network.heads.size), -18)  # a logit of -4
    heads[:, 0] = 100  # another phrase's
    heads[7, 1] = 2  # a logit of 6
    engine = Engine(pack(network, [replace(CAT, head=1), CAT]))
    tuned, typed = engine.match(np.hstack([logits, heads]).astype(np.int8)).T
    assert (tuned - typed).tolist() == [-4] * 7 + [6] * 11 + [-4] * 13


def test_a_reset_forgets_all_that_was_heard(network):
    """Each `match` starts with one."""
    engine = Engine(pack(network, [replace(CAT, head=0)]))
    heads = (0, 0), (0, network.heads.size)
    phrase = np.pad(alone(K, AE, T), heads, constant_values=-18)
    fresh = engine.match(phrase)
    engine.match(np.pad(surely(K, 0, AE, 0, T, 30, K, AE), heads, constant_values=100))
    assert np.array_equal(engine.match(phrase), fresh)


def test_a_model_may_have_labels_that_no_phrase_uses(network):
    """Here `other` comes first, so every phoneme's label is one higher."""
    logits = replace(network.logits, size=41)
    longer = replace(network, logits=logits, decoding=Decoding(phonemes=("other", *PHONEMES)))

    def best(*said):
        outputs = 40 * np.eye(41 + network.heads.size, dtype=np.int8)[[*said, *PAUSE]]
        return Engine(pack(longer, [CAT])).match(outputs).max()

    assert best(K + 1, 0, AE + 1, 0, T + 1) == about(-5 * STEP_COST)
    assert best(40, K + 1, 0, AE + 1, 0, T + 1) == about(-5 * STEP_COST - 2)
    assert best(K + 1, 0, 1, 0, T + 1) < -9
