"""The int8 verifier, on made-up outputs and weights, against a float network."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.logits import LABELS, PAUSE, SCALE, clearly, phrase
from tests.support.random_models import random_verifier
from wakelamp.engine import verifier
from wakelamp.engine.binding import LEAST_SCORE, SCORE_ONE, Engine
from wakelamp.engine.decoding import Decoding, Offsets
from wakelamp.engine.layers import Tensor, evidence_size, search_only
from wakelamp.image import pack
from wakelamp.language.phrases import Head

UNIT, TOP = 1 / 32, 255 / 32  # of an activation
NAME, WORDING = "L IY N AH", "T ER N AA N"
LONG = "T ER N AA N DH AH L AY T S IH N DH AH K IH CH AH N"  # it takes the verifier several steps
EVIDENCE = Tensor(3, evidence_size(len(LABELS)), 0.05, -20)
ALTERNATIVES = "background", "name", "words", "filler", "rival"


def float_alternatives(weights, alignment, rows, context, evidence):
    rows, context = rows * UNIT, context * UNIT
    if evidence:
        for part in rows[:, 24:35], context[48:]:
            part[:] = (part / UNIT - evidence.zero) * evidence.scale
    hidden = np.clip(rows @ weights["phoneme.kernel"] + weights["phoneme.bias"], 0, TOP)
    pooled = [
        pool
        for own in (hidden[alignment["parts"][: len(rows)] % 128 == part] for part in range(3))
        for pool in (np.minimum(own.sum(axis=0) / 8, TOP), own.max(axis=0, initial=0))
    ]
    whole = (
        np.concatenate([*pooled, context]) @ weights["sentence.kernel"] + weights["sentence.bias"]
    )
    alternatives = np.clip(whole, 0, TOP) @ weights["output.kernel"] + weights["output.bias"]
    leads = np.array([alignment["filler_lead"], alignment["rival_lead"]]) / SCORE_ONE
    return alternatives - np.r_[0, 0, 0, weights["slopes"] * leads]


@pytest.mark.parametrize("evidence", [None, EVIDENCE], ids=["logits alone", "with evidence"])
@pytest.mark.parametrize("wording", ["", WORDING, f"{LONG} P L IY Z"])
def test_the_score_is_the_float_networks_log_odds_against_all_its_alternatives(wording, evidence):
    rng = np.random.default_rng(len(wording))
    scores, expected = [], []
    for _ in range(20):
        weights = random_verifier(rng)
        network = replace(
            search_only(SCALE, Decoding(beam=30)), evidence=evidence, verifier=weights
        )
        engine = Engine(pack(network, [phrase(NAME, *filter(None, [wording[: len(LONG)]]))]))
        logits = clearly(f"{PAUSE} {NAME} {wording} {PAUSE}") // 3
        logits += rng.integers(-20, 20, logits.shape, np.int8)
        more = rng.integers(-60, 20, (len(logits), evidence.size if evidence else 0), np.int8)
        outputs = np.hstack([logits, more])
        aligned, scored = engine.align(outputs), engine.decode(outputs).scored
        each = np.split(aligned.rows, np.cumsum(aligned.alignments["count"][:-1]))
        for one, *told in zip(scored, aligned.alignments, each, aligned.contexts, strict=False):
            odds = np.exp(float_alternatives(weights, *told, evidence))
            followed = 0 if wording else odds[2:4].sum()  # which a free phrase may be
            expected.append(np.log((1 + followed) / (odds.sum() - followed)))
            scores.append(one.score)
    assert len(scores) >= 20
    assert np.ptp(expected) > 1.5
    assert scores == pytest.approx(expected, abs=0.15)


def candidates(*phrases, head=0, said=f"{NAME} {WORDING}", slopes=(0, 0), **alternatives):
    """With a verifier that always gives these log-odds, and a head that peaks at the name's end."""
    biases = np.float32([alternatives.get(name, -40) for name in ALTERNATIVES])
    weights = verifier.untrained(len(LABELS)) | {
        "output.bias": biases,
        "slopes": np.float32(slopes),
    }
    decoding = Decoding(beam=8, offsets=Offsets(phrase=1, command=2))
    network = replace(search_only(SCALE, decoding), heads=Tensor(2, 2, 0.25, 4), verifier=weights)
    logits = clearly(f"{said} {PAUSE}")
    heads = np.full((len(logits), 2), -128, np.int8)
    heads[8, 1] = 4 + 4 * head
    heard = Engine(pack(network, phrases)).decode(np.c_[logits, heads])
    return heard.candidates[[one.step for one in heard.scored]]


def scores(*phrases, **options):
    return pytest.approx((candidates(*phrases, **options)["score"] / SCORE_ONE).tolist(), abs=0.02)


@pytest.mark.parametrize("alternative", ALTERNATIVES)
def test_any_alternative_alone_sets_a_commands_score_and_is_named(alternative):
    assert scores(phrase(NAME, WORDING), **{alternative: -5}) == [3]
    assert candidates(phrase(NAME, WORDING), **{alternative: -5})["alternative"] == max(
        ALTERNATIVES.index(alternative), 1
    )


def test_alternatives_add_up():
    assert scores(phrase(NAME, WORDING), name=-5, words=-5, rival=-5) == [3 - np.log(3)]
    assert scores(phrase(NAME, WORDING), name=90) == [LEAST_SCORE]


def test_a_free_phrase_has_an_offset_of_its_own_and_may_be_followed_by_words():
    assert scores(phrase(NAME), background=-5) == [4]
    assert scores(phrase(NAME), background=-5, words=0) == [4 + np.log(2)]


def test_a_lead_over_a_rival_lowers_that_alternative():
    tied = phrase(NAME, WORDING), phrase(NAME, f"{WORDING}|AO F")
    assert scores(*tied, rival=1, slopes=(0, 0.25)) == [-3]
    assert scores(tied[0], rival=1, slopes=(0, 0.25)) == [-3 + 0.25 * 255 / 8]


@pytest.mark.parametrize(("head", "score"), [(8, 2.5), (2, -0.5), (-20, -0.5)])
def test_a_head_may_raise_a_names_log_odds_half_way_to_its_own_and_no_lower(head, score):
    tuned = phrase(NAME, WORDING, head=Head(1, offset=0.5))
    assert scores(tuned, name=-2, head=head) == [score]


def test_a_head_that_has_learnt_from_recordings_may_lower_them_too():
    assert scores(phrase(NAME, WORDING, head=Head(1, may_lower=True)), name=-6, head=-4) == [-1]


def test_a_head_does_not_help_doubtful_words():
    assert scores(phrase(NAME, WORDING, head=Head(1)), name=-20, words=1, head=25) == [-3]


def test_the_verifier_is_told_of_a_wrong_phoneme_and_of_speech_that_follows():
    engine = Engine(pack(search_only(SCALE, Decoding(beam=30)), [phrase(NAME)]))
    right, wrong, followed = (
        engine.align(clearly(f"{PAUSE} {said} {PAUSE}"))
        for said in (NAME, "L EY N AH", f"{NAME} S T AA P")
    )
    assert right.rows[:4, 0].tolist() == [0, 0, 0, 0]
    assert wrong.rows[:4, 0].tolist() == [0, 127, 0, 0]
    assert right.contexts[0, 24:32:2].tolist() == [0] * 4
    assert followed.contexts[0, 24:32:2].tolist() == [127, 127, 0, 127]


def test_a_sound_that_two_words_share_is_heard_well_in_both():
    engine = Engine(pack(search_only(SCALE, Decoding(beam=8)), [phrase("K AE T", WORDING)]))
    assert engine.align(clearly(f"K AE T ER N AA N {PAUSE}")).rows[:, 0].tolist() == [0] * 8


def test_the_verifier_is_told_how_much_quieter_the_speech_that_follows_is():
    engine = Engine(pack(search_only(SCALE, Decoding(beam=8)), [phrase(NAME)]))
    logits = clearly(f"{PAUSE} {NAME} S T AA P {PAUSE}")
    last = engine.align(logits).alignments["steps"][0, 3]
    levels = np.where(np.arange(len(logits)) < last - 4, 50, 6).astype(np.int8)
    told = engine.align(np.column_stack([logits, levels])).contexts[0, 32:40]
    assert told[3:].tolist() == [0] + [-44] * 4
