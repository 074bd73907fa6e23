"""The grammar and the search, on logits that the tests make up."""

from itertools import groupby, product

import numpy as np
import pytest

from tests.support.logits import LABELS, PAUSE, SCALE, clearly, phrase
from wakelamp.engine.binding import Engine
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import search_only
from wakelamp.errors import InputError
from wakelamp.image import pack
from wakelamp.language.phrases import PHONEMES, Phrase

ANY, PAUSED, CHAINED = range(3)  # what may follow
STEP_COST = 12 / 256
NAME = "R AA B ER T"
ON = phrase(NAME, "T ER N AA N", "T ER N AA N DH AH L AY T", "L AY T S AA N", action="on")
OFF = phrase(NAME, "T ER N AO F", action="off")


def engine(*phrases, position=0, beam_a_phoneme=0, **decoding):
    network = search_only(SCALE, Decoding(beam=8, beam_a_phoneme=beam_a_phoneme, **decoding))
    return Engine(pack(network, phrases), position)


def found(text, *phrases, **options):
    """Each candidate's wording, counted through all the phrases, and what may follow it."""
    alignments = engine(*phrases, **options).align(clearly(text + PAUSE)).alignments
    return alignments[["wording", "follower"]].tolist()


def sentences(one):
    """Every row of labels that a phrase may be said as, written out."""
    said = [way for wording in one.wordings for way in wording.pronunciations]
    tails = [(), ("P", "L", "IY", "Z"), *one.pronunciations]
    rows = product(one.pronunciations, said, tails) if said else product(one.pronunciations)
    return [[LABELS.index(sound) for sound, _ in groupby(sum(row, ()))] for row in rows]


def viterbi(labels, costs):
    """For each step: the best fit that comes to the last label then, and that came before."""
    best, results = np.full(len(labels), -np.inf), []
    for cost in costs + STEP_COST:
        entering = np.r_[0, best[:-1]] - cost[labels]
        staying = best - np.minimum(cost[labels], cost[0])
        best = np.maximum(entering, staying)
        results.append((entering[-1], staying[-1]))
    return np.array(results).T


@pytest.mark.parametrize("seed", range(8))
def test_the_search_gives_the_fits_of_a_viterbi_through_each_sentence_alone(seed):
    rng = np.random.default_rng(seed)

    def words():  # of few sounds, so that they share beginnings and double up at their joins
        sounds = ["AA", "P", "T", "Z"]
        return "|".join(" ".join(rng.permutation(sounds)[: rng.integers(2, 5)]) for _ in "ab")

    name = words()
    phrases = [phrase(name, words(), words()), phrase(name, words()), phrase(words())]
    logits = rng.integers(-60, 60, (45, len(LABELS)), np.int8)
    costs = SCALE * (logits.max(axis=1, keepdims=True) - logits.astype(int))
    for one, fits in zip(phrases, engine(*phrases).fits(logits).T, strict=True):
        entering, staying = np.max([viterbi(labels, costs) for labels in sentences(one)], axis=0)
        is_new = entering > staying
        assert is_new.sum() > 5
        assert fits[is_new].tolist() == entering[is_new].tolist()
        assert (fits <= np.maximum(entering, -1000)).all()


@pytest.mark.parametrize(
    ("said", "candidates"),
    [
        ("ER N AA N", [(0, PAUSED)]),  # the T is spoken once
        ("T ER N AA N", [(0, PAUSED)]),
        ("T ER N AA N DH AH L AY T", [(0, PAUSED), (1, PAUSED)]),  # the verifier tells which
        ("L AY T S AA N", [(2, PAUSED)]),
        ("T ER N AO F P L IY Z", [(3, PAUSED), (3, PAUSED)]),
        ("T ER N AH P", []),
        ("", []),
    ],
)
def test_a_name_with_any_wording_is_a_candidate_of_that_wording(said, candidates):
    assert found(f"HH EY {NAME} {said}", ON, OFF) == candidates


def test_a_command_with_no_name_is_no_candidate():
    assert found("T ER N AA N", ON, OFF) == []


def test_a_command_may_be_followed_at_once_by_another():
    said = f"{NAME} T ER N AO F {NAME} T ER N AA N"
    assert found(said, ON, OFF)[-2:] == [(3, CHAINED), (0, PAUSED)]


@pytest.mark.parametrize(("pause_s", "chains"), [(0.3, 1), (0.6, 0), (1.2, 0)])
def test_a_command_is_not_joined_to_the_name_of_a_later_one(pause_s, chains):
    said = f"{NAME} T ER N AO F {'- ' * round(pause_s / 0.03)} {NAME}"
    assert found(said, OFF) == [(0, PAUSED)] + [(0, CHAINED)] * chains


@pytest.mark.parametrize(("phoneme_s", "count"), [(0.27, 1), (0.45, 0)])
def test_a_wording_may_be_slow_but_is_not_gathered_from_seconds_of_noise(phoneme_s, count):
    waits = " -" * (round(phoneme_s / 0.03) - 2)
    assert len(found(f"{NAME} " + f"{waits} ".join(["L", "AY", "T", "S", "AA", "N"]), ON)) == count


@pytest.mark.parametrize(("pause_s", "count"), [(0.7, 1), (2, 0)])
def test_a_pause_after_the_name_may_be_short(pause_s, count):
    assert len(found(f"{NAME} {'- ' * round(pause_s / 0.03)} L AY T S AA N", ON)) == count


def test_a_candidate_has_the_step_and_the_slot_of_each_phoneme():
    logits = clearly(f"- - - {NAME} - - L AY T S AA N P L IY Z {PAUSE}")
    *_, one = engine(ON).align(logits).alignments
    steps = np.flatnonzero(logits.argmax(axis=1))
    assert one["slot_ends"].tolist() == [5, 11, 15]
    assert one["steps"][:15].tolist() == (steps + 1).tolist()
    assert one["labels"][:15].tolist() == logits.argmax(axis=1)[steps].tolist()


def test_the_beam_grows_with_the_length_of_a_sentence():
    said = f"{NAME} T ER N AO N"  # one wrong phoneme in nine, at 25 nats
    assert [len(found(said, ON, beam_a_phoneme=beam)) for beam in (1.5, 2.5)] == [0, 1]


def test_only_the_chosen_switch_position_is_searched():
    phrases = phrase("K AE T"), phrase("D AO G", position=1)
    heard = [found("K AE T D AO G", *phrases, position=position) for position in range(4)]
    assert heard == [[(0, ANY)], [(1, ANY)], [], []]


def test_a_free_phrase_that_begins_another_needs_a_pause_after_it():
    assert found("K AE T", phrase("K AE T"), phrase("D AO G")) == [(0, ANY)]
    assert found("K AE T", phrase("K AE T"), phrase("K AE T S")) == [(0, PAUSED)]


def test_a_model_may_list_its_phonemes_in_any_order():
    logits = clearly("K AE T" + PAUSE)
    turned = engine(phrase("K AE T"), phonemes=PHONEMES[::-1])
    expected = engine(phrase("K AE T")).fits(logits)
    assert np.array_equal(turned.fits(np.c_[logits[:, :1], logits[:, :0:-1]]), expected)


def test_the_costs_of_a_names_pronunciations_and_of_its_wordings_add():
    def nodes(name, count):
        wordings = [f"{first} AA N" for first in PHONEMES[1 : count + 1]]
        return engine(phrase(name, *wordings)).node_count

    one, three = "L IY N Z", "L IY N Z|L EY N S|Y EH L V"
    assert nodes(three, 20) - nodes(one, 20) == nodes(three, 1) - nodes(one, 1)


def test_more_than_the_engine_holds_is_refused():
    with pytest.raises(InputError, match="takes too long to say"):
        engine(Phrase("long", (("K", "AE") * 49,)))
    with pytest.raises(InputError, match="280 wordings in all"):
        engine(*[phrase("K AE T", *["AA N"] * 40)] * 7)
