"""Whether a lamp with a typed name does what real people ask of it, and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks.accuracy.actions import Play, Tally, play
from benchmarks.data import command_sets
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import AS_NEGATIVES, Data
from benchmarks.data.utterances import Utterances
from benchmarks.engines.detectors import untuned
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model

CONDITIONS = (*AS_NEGATIVES, Condition.TALKER)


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


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play real people's whole commands to a lamp with a typed name, at the default settings."""
    for one in command_sets.odessa(data), command_sets.words(data):
        streams = [Utterances.of(data, condition, one.clips) for condition in CONDITIONS]
        plays = [*play(assemble(one.settings, untuned(model)), streams)]
        yield Result(
            one.title,
            Tally.of([played for played in plays if played.clip.wanted]),
            Tally.of([played for played in plays if not played.clip.wanted]),
            {
                kind: _by_condition([played for played in plays if played.clip.kind == kind])
                for kind in dict.fromkeys(clip.kind for clip in one.clips)
            },
        )
