"""Counts what lamps of many names would act on, in audio that holds no command."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.data.streams import Stream
from benchmarks.engines.detectors import Wakelamp, decoder, untuned
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.lamp.settings import Settings

TYPED_NAMES = (
    "Amanda", "Barbara", "Benjamin", "Brian", "Carol", "Daniel", "David", "Edward", "Emily",
    "Helen", "Henry", "Jessica", "Kevin", "Maria", "Martin", "Michael", "Nicholas", "Rebecca",
    "Susan", "Thomas",
)  # fmt: skip


@dataclass(frozen=True)
class FalseSwitch:
    name: str
    is_typed: bool  # one of TYPED_NAMES, and not the lamp's own
    phrase: str
    score: float
    file: str  # within the data folder
    time_s: float  # from the start of that file
    condition: str


@dataclass(frozen=True)
class Total:
    """Names are pooled by adding their counts and their hours."""

    name: str
    count: int
    hours: float
    per_day: float
    upper_bound_per_day: float


def find(own: Lamp, streams: Sequence[Stream]) -> Iterator[FalseSwitch]:
    """Yield every detection, even one that would leave the relay as it was."""
    network = Wakelamp(own.model)
    typed = [assemble(Settings(names=(name,)), untuned(own.model)) for name in TYPED_NAMES]
    listeners = [
        (lamp, lamp.names[position], decoder(lamp.model, lamp.phrases, position))
        for lamp in (own, *typed)
        for position in lamp.positions
    ]
    for stream in streams:
        outputs, starts = network.outputs(stream), stream.spans["start"]
        for lamp, name, engine in listeners:
            for found in engine.decode(outputs).detections:
                at = int(np.searchsorted(starts, found.time_s, "right")) - 1
                yield FalseSwitch(
                    name,
                    lamp is not own,
                    found.text,
                    round(found.score, 2),
                    stream.files[at].relative_to(stream.data.root).as_posix(),
                    round(float(found.time_s - starts[at]) - stream.condition.padding_s, 2),
                    stream.condition,
                )


def totals(own: Lamp, found: Iterable[FalseSwitch], hours: float) -> Iterator[Total]:
    """Yield the rate of each of the lamp's names, and then the pooled rates."""
    counts = Counter((one.name, one.is_typed) for one in found)
    owns = [(own.names[position], False) for position in own.positions]
    typed = [(name, True) for name in TYPED_NAMES]
    pools = {key[0] or "Its phrases": [key] for key in owns}
    pools |= {f"Mean of {len(typed)} typed names": typed, "All names": owns + typed}
    for title, keys in pools.items():
        rate = FalseSwitchRate(sum(counts[key] for key in keys), hours * len(keys))
        yield Total(title, rate.count, rate.hours, rate.per_day, rate.upper_bound_per_day)
