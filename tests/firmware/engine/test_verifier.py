"""The int8 verifier, on made-up outputs and weights, against training's float network."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.logits import LABELS, PAUSE, SCALE, clearly, phrase
from tests.support.random_models import random_verifier
from wakelamp.engine import verifier
from wakelamp.engine.binding import LEAST_SCORE, Engine
from wakelamp.engine.decoding import Decoding, Offsets
from wakelamp.engine.layers import Tensor, evidence_size, search_only
from wakelamp.image import pack
from wakelamp.language.phrases import Head

UNIT, TOP = 1 / 32, 255 / 32  # of an activation
NAME, WORDING = "L IY N AH", "T ER N AA N"
LONG = "T ER N AA N DH AH L AY T S IH N DH AH K IH CH AH N"  # it takes the verifier two steps
EVIDENCE = Tensor(3, evidence_size(len(LABELS)), 0.05, -20)


def float_log_odds(weights, rows, context, in_name, evidence):
    rows, context = rows * UNIT, context * UNIT
    if evidence:
        for part in rows[:, 13:24], context[48:]:
            part[:] = (part / UNIT - evidence.zero) * evidence.scale
    hidden = np.clip(rows @ weights["phoneme.kernel"] + weights["phoneme.bias"], 0, TOP)
    pooled = [
        pool
        for slot in (hidden[:in_name], hidden[in_name:])
        for pool in (np.minimum(slot.sum(axis=0) / 8, TOP), slot.max(axis=0, initial=0))
    ]
    whole = np.concatenate([*pooled, context]) @ weights["whole.kernel"] + weights["whole.bias"]
    return np.clip(whole, 0, TOP) @ weights["exit.kernel"] + weights["exit.bias"]


@pytest.mark.parametrize("evidence", [None, EVIDENCE], ids=["logits alone", "with evidence"])
@pytest.mark.parametrize("wording", ["", WORDING, LONG])
def test_the_score_is_the_float_networks_weaker_log_odds(wording, evidence):
    rng = np.random.default_rng(len(wording))
    scores, expected = [], []
    for _ in range(20):
        weights = random_verifier(rng)
        network = replace(search_only(SCALE), evidence=evidence, verifier=weights)
        engine = Engine(pack(network, [phrase(NAME, *filter(None, [wording]))]))
        logits = clearly(f"{PAUSE} {NAME} {wording} {PAUSE}") // 4
        logits += rng.integers(-30, 30, logits.shape, np.int8)
        more = rng.integers(-60, 20, (len(logits), evidence.size if evidence else 0), np.int8)
        outputs = np.hstack([logits, more])
        aligned, scored = engine.align(outputs), engine.decode(outputs).scored
        ends = aligned.alignments["slot_ends"]
        each = np.split(aligned.rows, np.cumsum(ends[:-1, -1]))
        for one, rows, context, end in zip(scored, each, aligned.contexts, ends, strict=False):
            both = float_log_odds(weights, rows, context, end[0], evidence)
            expected.append(both[:2].min() if wording else both[0])
            scores.append(one.score)
    assert len(scores) >= 20
    assert np.ptp(expected) > 2
    assert scores == pytest.approx(expected, abs=0.1)


def scores(one, name, command, head=None, said=NAME):
    """With a verifier that always gives these log-odds, and a head that peaks at the name's end."""
    weights = verifier.untrained(len(LABELS)) | {"exit.bias": np.float32([name, command, 0])}
    decoding = Decoding(beam=8, beam_a_phoneme=0, offsets=Offsets(phrase=1, name=2, command=3))
    network = replace(search_only(SCALE, decoding), heads=Tensor(2, 2, 0.25, 4), verifier=weights)
    logits = clearly(f"{said} {WORDING} {PAUSE}")
    heads = np.full((len(logits), 2), -128, np.int8)
    heads[8, 1] = 4 + 4 * (head or 0)
    return [x.score for x in Engine(pack(network, [one])).decode(np.c_[logits, heads]).scored]


@pytest.mark.parametrize(
    ("name", "command", "score"), [(9, 1, -2), (1, 9, -1), (9, 9, 6), (-90, 9, LEAST_SCORE)]
)
def test_a_clear_name_never_pays_for_a_doubtful_command_nor_the_reverse(name, command, score):
    assert scores(phrase(NAME, WORDING), name, command) == [score]


def test_a_free_phrase_has_an_offset_of_its_own_and_no_command():
    assert scores(phrase(NAME), 5, -9) == [4]


def test_a_tuned_names_head_is_averaged_with_the_name_and_leaves_the_command_alone():
    tuned = phrase(NAME, WORDING, head=Head(1, offset=0.5))
    assert scores(tuned, 2, 20, head=8) == [4.5]
    assert scores(tuned, 2, 1, head=8) == [-2]


@pytest.mark.parametrize(("blanks", "score"), [(3, -12), (4, 8.5)])
def test_a_silent_head_does_not_count_against_a_name_that_is_drawn_out(blanks, score):
    tuned = phrase(NAME, WORDING, head=Head(1, offset=0.5))
    said = NAME.replace(" ", " -" * blanks + " ")
    assert scores(tuned, 9, 20, head=-32, said=said) == [pytest.approx(score, abs=0.5)]


def test_the_verifier_is_told_of_a_wrong_phoneme_and_of_speech_that_follows():
    engine = Engine(pack(search_only(SCALE, Decoding(beam=30, beam_a_phoneme=0)), [phrase(NAME)]))
    right, wrong, followed = (
        engine.align(clearly(f"{PAUSE} {said} {PAUSE}"))
        for said in (NAME, "L EY N AH", f"{NAME} S T AA P")
    )
    assert right.rows[:4, 0].tolist() == [0, 0, 0, 0]
    assert wrong.rows[:4, 0].tolist() == [0, 127, 0, 0]
    assert right.contexts[0, 16:32:2].tolist() == [0] * 8
    assert followed.contexts[0, 16:32:2].tolist() == [0] * 4 + [127, 127, 0, 127]


def test_the_verifier_is_told_how_much_quieter_the_speech_that_follows_is():
    engine = Engine(pack(search_only(SCALE, Decoding(beam=8, beam_a_phoneme=0)), [phrase(NAME)]))
    logits = clearly(f"{PAUSE} {NAME} S T AA P {PAUSE}")
    last = engine.align(logits).alignments["steps"][0, 3]
    levels = np.where(np.arange(len(logits)) < last - 4, 50, 6).astype(np.int8)
    told = engine.align(np.column_stack([logits, levels])).contexts[0, 32:40]
    assert told[3:].tolist() == [0] + [-44] * 4


def test_a_command_must_lead_the_decoys():
    def with_decoy(*words):
        decoy = tuple((tuple(word.split()),) for word in words)
        return scores(replace(phrase(NAME, WORDING), decoys=(decoy,)), 9, 9)

    assert with_decoy("K AH M", "AA N") == [6]
    assert with_decoy("T ER N", "AA N") == [-3]


def test_a_decoy_that_fits_far_better_wins_whatever_the_verifier_allows():
    weights = verifier.untrained(len(LABELS)) | {"exit.bias": np.float32([9, 9, 50])}
    network = replace(search_only(SCALE, Decoding(beam=20, beam_a_phoneme=0)), verifier=weights)
    one = replace(phrase(NAME, "AA N"), decoys=(((("AA", "M"),),),))
    logits = clearly(f"{NAME} AA M {PAUSE}")
    logits[10, LABELS.index("N")] = 100 - 6 / SCALE
    [scored] = Engine(pack(network, [one])).decode(logits).scored
    assert scored.score == 4 - 6
