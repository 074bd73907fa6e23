"""Whether a lamp that is set to Spanish obeys real speakers, before it has learnt anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from benchmarks.accuracy.actions import Tally, play
from benchmarks.accuracy.scoring import percent
from benchmarks.accuracy.whole_commands import CONDITIONS
from benchmarks.data import command_sets
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Utterances
from benchmarks.engines.detectors import untuned
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model


@dataclass(frozen=True)
class Result:
    said: str
    condition: Condition
    clips: int
    right_percent: float  # just the action that was asked for, or none if none was
    right_by_speaker_percent: float  # the same, where each speaker has the same weight
    wrong_percent: float  # any other action


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play "encender" and "apagar" to a lamp with the default Spanish wordings."""
    spanish = command_sets.spanish(data)
    streams = [Utterances.of(data, condition, spanish.clips) for condition in CONDITIONS]
    plays = [*play(assemble(spanish.settings, untuned(model)), streams)]
    for kind, condition in product(dict.fromkeys(one.kind for one in spanish.clips), CONDITIONS):
        own = [one for one in plays if (one.clip.kind, one.condition) == (kind, condition)]
        right = percent([one.is_right for one in own])
        wrong = percent([not set(one.heard) <= set(one.clip.wanted) for one in own])
        yield Result(kind, condition, len(own), right, Tally.of(own).right_percent, wrong)
