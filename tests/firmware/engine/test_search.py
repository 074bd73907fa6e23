"""The grammar and the search, on logits that the tests make up."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest

from tests.support.logits import LABELS, PAUSE, SCALE, clearly, phrase
from wakelamp.engine import verifier
from wakelamp.engine.binding import SCORE_ONE, Engine
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import search_only
from wakelamp.errors import InputError
from wakelamp.image import pack
from wakelamp.language import templates
from wakelamp.language.phrases import PHONEMES, Phrase, Wording

OPEN, PAUSED, CHAINED = range(3)  # the kinds of ending
STEP_COST = 1 / 16
NAME, OTHER_NAME = "R AA B ER T", "AE L IH S"
TURN_ON, THE_LIGHT, PLEASE = "T ER N AA N", "DH AH L AY T", "P L IY Z"


def command(action, template, **fields):
    wording = Wording("", (), templates.read(template))
    return replace(phrase(NAME), name="robert", action=action, wordings=(wording,), **fields)


ON, OFF = command("on", "[turn] on [the light[s]]"), command("off", "turn off")


def engine(*phrases, position=0, accents=(), beam=8, **decoding):
    weights = verifier.untrained(len(LABELS))
    for heard, meant, cost in accents:
        weights["accents"][LABELS.index(heard), LABELS.index(meant)] = cost
    decoding = Decoding(beam=beam, **decoding)
    return Engine(
        pack(replace(search_only(SCALE), decoding=decoding, verifier=weights), phrases), position
    )


def aligned(text, *phrases, **options):
    return engine(*phrases, **options).align(clearly(text + PAUSE)).alignments


def found(text, *phrases, **options):
    """Each candidate's phrase, its text, and the kind of its ending."""
    rows = aligned(text, *phrases, **options)[["phrase", "text", "ending"]].tolist()
    return [
        (number, text.decode().removeprefix("robert "), ending) for number, text, ending in rows
    ]


def viterbi(labels, costs):
    """For each step: the best score that comes to the last label then, and that came before."""
    best, results = np.full(len(labels), -np.inf), []
    for cost, before in zip(costs, [np.zeros(len(LABELS)), *costs], strict=False):
        coming = np.minimum(cost[labels], cost[0] + before[labels] + 2 * STEP_COST)
        entering = np.r_[0, best[:-1]] - coming - STEP_COST
        staying = best - np.minimum(cost[labels], cost[0]) - STEP_COST
        best = np.maximum(entering, staying)
        results.append((entering[-1], staying[-1]))
    return np.array(results).T


@pytest.mark.parametrize("seed", range(8))
def test_the_search_gives_the_scores_of_a_viterbi_through_each_pronunciation_alone(seed):
    rng = np.random.default_rng(seed)

    def words():  # of few sounds, so that they share beginnings and double up
        sounds = ["AA", "P", "T", "Z"]
        return "|".join(" ".join(rng.choice(sounds, rng.integers(3, 7))) for _ in "abc")

    phrases = [phrase(words()) for _ in range(3)]
    logits = rng.integers(-60, 60, (45, len(LABELS)), np.int8)
    costs = SCALE * (logits.max(axis=1, keepdims=True) - logits.astype(int))
    every_fit = Engine(pack(search_only(SCALE), phrases)).fits(logits).T
    for one, fits in zip(phrases, every_fit, strict=True):
        rows = ([LABELS.index(sound) for sound, _ in groupby(way)] for way in one.pronunciations)
        entering, staying = np.max([viterbi(labels, costs) for labels in rows], axis=0)
        is_new = entering > staying
        assert is_new.sum() > 5
        assert fits[is_new].tolist() == entering[is_new].tolist()
        assert (fits <= np.maximum(entering, -500)).all()


@pytest.mark.parametrize(
    ("said", "last"),
    [
        (f"{NAME} ER N AA N", (0, "turn on")),  # the T is spoken once
        (f"HH EY {NAME} {TURN_ON} {THE_LIGHT}", (0, "turn on the light")),
        (f"{NAME} {TURN_ON} {THE_LIGHT} S", (0, "turn on the lights")),
        (f"{NAME} AA N", (0, "on")),
        (f"{NAME} T ER N AO F {PLEASE}", (1, "turn off")),
        (f"{NAME} AH K UH D Y UW {PLEASE} T ER N AO F N AW TH AE NG K S", (1, "turn off")),
        (f"T ER N AO F {NAME}", (1, "turn off")),
        (f"{TURN_ON} {THE_LIGHT} {PLEASE} {NAME}", (0, "turn on the light")),
    ],
)
def test_a_sentence_of_the_grammar_is_a_candidate_with_its_own_words(said, last):
    *_, one = aligned(f"- {said}", ON, OFF)
    assert found(said, ON, OFF)[-1] == (*last, PAUSED)
    rarity = 2 * said.endswith(NAME) + 1.5 * said.startswith(f"{NAME} ER")
    assert one["path_score"] / SCORE_ONE == pytest.approx(1.375 * one["count"] - rarity, abs=0.5)


@pytest.mark.parametrize("said", [TURN_ON, NAME, f"{NAME} T ER N IY Z", f"AA N {NAME}"])
def test_part_of_a_sentence_or_one_syllable_before_the_name_is_no_candidate(said):
    assert found(said, ON, OFF) == []


@pytest.mark.parametrize("second", [NAME, OTHER_NAME])
def test_a_command_may_be_followed_at_once_by_any_name_of_the_switch(second):
    other = replace(ON, pronunciations=phrase(OTHER_NAME).pronunciations, position=1)
    assert (1, "turn off", CHAINED) in found(
        f"{NAME} T ER N AO F {second} {TURN_ON}", ON, OFF, other
    )


@pytest.mark.parametrize(("pause_s", "count"), [(3, 1), (8, 0)])
def test_only_the_history_limits_a_pause(pause_s, count):
    said = f"{NAME} {'- ' * round(pause_s / 0.03)} T ER N AO F"
    assert len(found(said, OFF, beam=20)) == count


def test_a_candidate_has_the_step_and_the_part_of_each_phoneme():
    logits = clearly(f"- - - {NAME} - - AA N {THE_LIGHT} {PLEASE} {PAUSE}")
    *_, one = engine(ON).align(logits).alignments
    steps = np.flatnonzero(logits.argmax(axis=1))
    assert (one["parts"][:16] % 128).tolist() == [0] * 5 + [1] * 7 + [2] * 4
    assert np.flatnonzero(one["parts"][:16] >= 128).tolist() == [0, 5, 7, 9, 12]  # words begin
    assert one["steps"][:16].tolist() == (steps + 1).tolist()
    assert one["labels"][:16].tolist() == logits.argmax(axis=1)[steps].tolist()


@pytest.mark.parametrize(
    ("said", "accent"), [("D ER N AO F", ("D", "T", 3)), ("T - N AO F", ("-", "ER", 3))]
)
def test_an_accents_price_stands_in_for_a_phoneme_that_is_changed_or_dropped(said, accent):
    name = phrase(OTHER_NAME).pronunciations
    off = replace(OFF, pronunciations=name)
    [right] = aligned(f"{OTHER_NAME} T ER N AO F", off)
    [accented] = aligned(f"{OTHER_NAME} {said}", off, accents=[accent])
    assert (right["path_score"] - accented["path_score"]) / SCORE_ONE == pytest.approx(3, abs=0.1)
    assert found(f"{OTHER_NAME} {said}", off) == []


@pytest.mark.parametrize(("rarity", "winner", "lead"), [(0, 1, 1.5), (2, 0, 0.5)])
def test_the_best_command_has_its_lead_over_the_next_less_any_rarity(rarity, winner, lead):
    logits = clearly(f"{NAME} T ER N AO F {PAUSE}")
    logits[18, [LABELS.index("F"), LABELS.index("L")]] = 100 - 1.5 / SCALE, 100
    [one] = engine(OFF, command("brighter", "turn all", rarity=rarity)).align(logits).alignments
    assert (one["phrase"], one["rival_lead"] / SCORE_ONE) == (winner, lead)


@pytest.mark.parametrize(
    ("said", "has_filler"),
    [
        (f"{NAME} {TURN_ON}", False),
        (f"{NAME} D OW N T {TURN_ON}", True),
        (f"{NAME} HH AE NG AA N", True),
        (f"{TURN_ON} {NAME}", False),
        (f"D OW N T {TURN_ON} {NAME}", True),
    ],
)
def test_a_filler_that_fits_better_gives_a_negative_lead(said, has_filler):
    accents = [(heard, "-", 4) for heard in PHONEMES]  # so that other words do not end a path
    accents.append(("-", "T", 3))  # as speakers drop it, and "don't turn" has only one
    *_, one = aligned(said, ON, accents=accents, beam=30)
    assert one["filler_lead"] / SCORE_ONE * (-1 if has_filler else 1) > 5


def test_a_filler_gives_way_to_a_wording_that_sounds_the_same():
    *_, one = aligned(f"{NAME} K AH M AA N", command("on", "come on"))
    assert one["filler_lead"] / SCORE_ONE > 5


def test_only_the_chosen_switch_position_is_searched():
    phrases = phrase("K AE T"), phrase("D AO G", position=1)
    heard = [found("K AE T - - - D AO G", *phrases, position=position) for position in range(4)]
    assert heard == [[(0, "K AE T", OPEN)], [(1, "D AO G", OPEN)], [], []]


def test_a_free_phrase_that_begins_another_needs_a_pause_after_it():
    assert found("K AE T", phrase("K AE T"), phrase("K AE T S")) == [(0, "K AE T", PAUSED)]


def test_of_free_phrases_that_end_together_the_longer_wins_and_the_other_is_no_rival():
    [one] = aligned("HH EY K AE T", phrase("K AE T"), phrase("HH EY K AE T"))
    assert (one["phrase"], one["rival_lead"] / SCORE_ONE) == (1, pytest.approx(32, abs=0.2))


def test_free_phrases_that_tie_have_no_lead():
    logits = clearly(f"K AE T {PAUSE}")
    logits[4, LABELS.index("P")] = 100
    [one] = engine(phrase("K AE T"), phrase("K AE P")).align(logits).alignments
    assert one["rival_lead"] == 0


def test_a_model_may_list_its_phonemes_in_any_order():
    logits = clearly("K AE T" + PAUSE)
    turned = engine(phrase("K AE T"), phonemes=PHONEMES[::-1])
    expected = engine(phrase("K AE T")).fits(logits)
    assert np.array_equal(turned.fits(np.c_[logits[:, :1], logits[:, :0:-1]]), expected)


def test_a_templates_choices_add_nodes_and_do_not_multiply_them():
    def nodes(choices):
        return engine(command("on", "(red|green|blue) " * choices)).node_count

    assert nodes(12) - nodes(8) == nodes(8) - nodes(4)


def test_more_than_the_engine_holds_is_refused():
    with pytest.raises(InputError, match="takes too long to say"):
        engine(Phrase("long", (("K", "AE") * 65,)))
    with pytest.raises(InputError, match="with one of its wordings takes too long to say"):
        engine(command("on", "on " + "[extraordinary] " * 20))
