"""Whether a lamp with a typed name does what real people ask of it, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.accuracy.actions import Play, Tally, play
from benchmarks.data import command_sets
from benchmarks.data.command_sets import CommandSet
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import AS_NEGATIVES, Data
from benchmarks.data.utterances import Utterances
from benchmarks.engines.detectors import untuned
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model

CONDITIONS = (*AS_NEGATIVES, Condition.TALKER)
POOLED = "Odessa and Accents"


@dataclass(frozen=True)
class Result:
    title: str  # of the set
    commands: Tally
    must_do_nothing: Tally
    by_kind: dict[str, dict[str, Tally]]  # and then by condition, or "all"


def _by_condition(plays: Sequence[Play]) -> dict[str, Tally]:
    return {
        one: Tally.of([played for played in plays if one in (played.condition, "all")])
        for one in (*CONDITIONS, "all")
    }


def _result(title: str, plays: Sequence[Play]) -> Result:
    kinds = dict.fromkeys(one.clip.kind for one in plays)
    return Result(
        title,
        Tally.of([one for one in plays if one.clip.wanted]),
        Tally.of([one for one in plays if not one.clip.wanted]),
        {kind: _by_condition([one for one in plays if one.clip.kind == kind]) for kind in kinds},
    )


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play real people's whole commands to a lamp with a typed name, at the default settings."""

    def plays(one: CommandSet) -> list[Play]:
        streams = [Utterances.of(data, condition, one.clips) for condition in CONDITIONS]
        return [*play(assemble(one.settings, untuned(model)), streams)]

    sets = command_sets.odessa(data), command_sets.accents(data), command_sets.words(data)
    odessa, accents, words = map(plays, sets)
    yield _result(POOLED, odessa + accents)
    yield from map(_result, (one.title for one in sets), (odessa, accents, words))
