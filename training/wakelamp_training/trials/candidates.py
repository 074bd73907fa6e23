"""Runs the search over a stream, and keeps its candidates with what each really is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from wakelamp._engine import lib

from wakelamp.engine.binding import SCORE_ONE, Aligned
from wakelamp_training.trials import lamps, scripts
from wakelamp_training.trials.cases import Case, Cases, Trial
from wakelamp_training.trials.costs import SAID, Kind
from wakelamp_training.trials.lamps import Lamp
from wakelamp_training.trials.runner import Decoders, Played
from wakelamp_training.trials.utterances import variants

_WRONG_KEPT = 2  # of the candidates in one trial
# In nats, for judging which false candidates are hard.
_MOST_NEIGHBOUR_COST, _TEMPERATURE = 3.0, 3.0
_KEPT_PHRASES, _KEPT_NAMES = 40, 10  # of each pass through a stream
_AROUND_NAME_STEPS = 100, 170  # before a false name's end and after it, in which a command may lie
_LONG_NAMES, _KEPT_OF_LONG_NAME = 3, 20  # of each stream
_PASSES_A_NAMELESS_LAMP = 9
_LATER_PHONEMES = 8
_NO_RIVAL = 255 / lib.WL_COST_ONE

Chosen = tuple[int, Kind, float]  # a candidate, what it is, and how many it stands for


@dataclass(frozen=True)
class Candidates:
    """Those of one stream. Their phonemes' rows lie end to end."""

    rows: NDArray[np.int8]
    row_steps: NDArray[np.int32]
    row_pools: NDArray[np.int32]  # the candidate's number times `WL_PARTS`, plus the row's part
    contexts: NDArray[np.int8]
    leads: NDArray[np.float32]  # over the best filler, and over the best rival
    kinds: NDArray[np.int32]
    weights: NDArray[np.float32]
    tried: NDArray[np.float64]  # for each kind: the trials, or for a background the hours


class Collector:
    def __init__(self) -> None:
        self.tried = np.zeros(len(Kind))
        self._kept: list[tuple[NDArray[np.generic], ...]] = []

    def keep(self, found: Aligned, chosen: Iterable[Chosen], first_step: int = 0) -> None:
        ends = np.cumsum(found.alignments["count"], dtype=int)
        for at, kind, weight in chosen:
            own = found.alignments[at]
            count = int(own["count"])
            parts = own["parts"][:count].astype(np.int32) % lib.WL_BEGINS_WORD
            context, rival = found.contexts[at : at + 1].copy(), own["rival_lead"] / SCORE_ONE
            if kind is Kind.PHRASE_BACKGROUND:  # each phrase of a pass would have a lamp to itself
                context[0, lib.WL_CONTEXT_LEADS + 1], rival = 127, _NO_RIVAL
            self._kept.append(
                (
                    found.rows[ends[at] - count : ends[at]].copy(),
                    own["steps"][:count].astype(np.int32) + (first_step - 1),
                    parts + lib.WL_PARTS * len(self._kept),
                    context,
                    np.array([[own["filler_lead"] / SCORE_ONE, rival]], np.float32),
                    np.array([kind], np.int32),
                    np.array([weight], np.float32),
                )
            )

    def candidates(self) -> Candidates:
        rows, steps, pools, contexts, leads, kinds, weights = map(
            np.concatenate, zip(*self._kept, strict=True)
        )
        return Candidates(rows, steps, pools, contexts, leads, kinds, weights, self.tried)


def _only_begins(candidate: np.void, whole: np.void) -> bool:
    """As "turn off" does a timer, which would correct it. To count that as a wrong action would
    teach the verifier to refuse "turn off" whenever someone else is talking."""
    shift = int(candidate["steps"][0]) - int(whole["steps"][0])
    is_shorter = candidate["count"] + _LATER_PHONEMES <= whole["count"]
    return bool(is_shorter and abs(shift) <= lib.WL_PAUSE_STEPS)


def _of_trial(found: Aligned, case: Case, trial: Trial) -> Iterator[Chosen]:
    """Of a command that was said, the candidate that explains the most is the command itself."""
    alignments = found.alignments
    merits = alignments["path_score"] / SCORE_ONE + alignments["count"]

    def best(chosen: NDArray[np.bool_], count: int) -> list[int]:
        listed = chosen & (alignments["is_unlisted"] == 0)
        return sorted(np.flatnonzero(listed).tolist(), key=lambda at: -merits[at])[:count]

    if trial.kind not in SAID:
        yield from ((at, trial.kind, 1) for at in best(merits > -np.inf, _WRONG_KEPT))
        return
    is_right = alignments["phrase"] == trial.right
    if case.heard.is_chained:  # the second command may be any other
        is_right &= alignments["ending"] == lib.WL_ENDING_CHAINED
    elif not case.is_corrected:
        wrong = best(~is_right, _WRONG_KEPT)
        for right in alignments[best(is_right, 1)]:
            wrong = [at for at in wrong if not _only_begins(alignments[at], right)]
        yield from ((at, Kind.OTHER_COMMAND, 1) for at in wrong)
    yield from ((at, trial.kind, trial.weight) for at in best(is_right, 1))


def _hardest(found: Aligned, count: int, rng: np.random.Generator) -> Iterator[tuple[int, float]]:
    """Most false candidates are easy. Priority sampling keeps the hard ones, and is unbiased."""
    windows = found.contexts[:, lib.WL_CONTEXT_GAPS : lib.WL_CONTEXT_LEVELS : 2] / lib.WL_COST_ONE
    neighbours = windows[:, 2:4].sum(axis=1), windows[:, 4:].sum(axis=1)
    merits = found.alignments["path_score"] / SCORE_ONE
    sizes = np.exp((merits - np.minimum(neighbours, _MOST_NEIGHBOUR_COST).sum(0)) / _TEMPERATURE)
    priorities = sizes / rng.random(len(sizes))
    order = np.argsort(-priorities)
    least = priorities[order[count]] if len(order) > count else 0
    listed = (at for at in order[:count] if not found.alignments["is_unlisted"][at])
    return ((at, max(least / sizes[at], 1)) for at in listed)


def collect_long_name(
    collector: Collector, played: Played, decoders: Decoders, names: float, rng: np.random.Generator
) -> None:
    """Let a whole lamp hear all the background, and stand for so many with a long name.

    Such a name fits too badly to be found alone, yet a command's words can carry it over the beam.
    """
    name = variants(scripts.any_name(rng, long_share=1))
    if played.lacks(name):
        found = decoders(lamps.default(name)).align(played.background)
        hard = _hardest(found, _KEPT_OF_LONG_NAME, rng)
        chosen = ((at, Kind.BACKGROUND, names * weight) for at, weight in hard)
        collector.keep(found, chosen, played.background_start)


def nameless_lamp(played: Played, cases: Cases, rng: np.random.Generator) -> Lamp:
    """Intents of which none is said in the stream."""
    unsaid = (one for one in cases.any_intents(rng) if played.lacks(variants(one)))
    return lamps.custom(lamps.NO_NAME, *map(lamps.words_of, unsaid))


def collect(
    played: Played, cases: Cases, decoders: Decoders, passes: int, rng: np.random.Generator
) -> Candidates:
    """Each pass listens for as many unrelated texts as the engine takes, as phrases and as names.

    A whole lamp is slow to run, so it hears only the moments at which its name nearly comes.
    """
    collector, outputs, start = Collector(), played.outputs, played.background_start
    for case, span in played.cases:
        for trial in case.trials:
            found = decoders(trial.lamp).align(outputs[span])
            chosen = _of_trial(found, case, trial)
            collector.keep(found, chosen, span.start)
            collector.tried[trial.kind] += 1
    collector.tried[Kind.OTHER_COMMAND] = collector.tried[Kind.COMMAND]
    for number in range(passes):
        kind = Kind.BACKGROUND if number % 2 == 0 else Kind.PHRASE_BACKGROUND
        draw = cases.any_name if kind is Kind.BACKGROUND else cases.any_phrase
        texts = [
            *filter(played.lacks, dict.fromkeys(draw(rng) for _ in range(lamps.TEXTS_AT_ONCE)))
        ]
        found = decoders(lamps.free(*texts)).align(played.background)
        collector.tried[kind] += played.background_hours * len(texts)
        if kind is Kind.PHRASE_BACKGROUND:
            hard = _hardest(found, _KEPT_PHRASES, rng)
            collector.keep(found, ((at, kind, own) for at, own in hard), start)
            continue
        for at, weight in _hardest(found, _KEPT_NAMES, rng):
            name = found.alignments[at]
            end = start + int(name["steps"][name["count"] - 1])
            first = max(end - _AROUND_NAME_STEPS[0], start)
            lamp = cases.any_lamp(texts[name["phrase"]], rng)
            near = decoders(lamp).align(outputs[first : end + _AROUND_NAME_STEPS[1]])
            hard = _hardest(near, _WRONG_KEPT, rng)
            collector.keep(near, ((one, kind, weight * own) for one, own in hard), first)
    for _ in range(-(-passes // _PASSES_A_NAMELESS_LAMP)):
        found = decoders(nameless_lamp(played, cases, rng)).align(played.background)
        hard = _hardest(found, _KEPT_PHRASES, rng)
        collector.keep(found, ((at, Kind.NAMELESS_BACKGROUND, own) for at, own in hard), start)
        collector.tried[Kind.NAMELESS_BACKGROUND] += played.background_hours
    long_names = scripts.LONG_NAME_SHARE * lamps.TEXTS_AT_ONCE * passes / 2
    for _ in range(_LONG_NAMES if passes else 0):
        collect_long_name(collector, played, decoders, long_names / _LONG_NAMES, rng)
    return collector.candidates()
