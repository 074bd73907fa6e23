"""The lamp's own phrases and their near misses, in voices that training never heard."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import scoring
from benchmarks.accuracy.scoring import Delay, percent
from benchmarks.data import script
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import AS_NEGATIVES, Data
from benchmarks.engines.detectors import Wakelamp
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings

PLAYS = 4  # of each clip in noise and from afar, each time with other noise in another room
ALL_NEAR_MISSES = "all near misses"

# One row each time that a clip is played.
_OUTCOME = np.dtype([("wanted", bool), ("wrong", bool), ("other_name", bool), ("delay_s", float)])


@dataclass(frozen=True)
class Result:
    text: str
    condition: Condition
    plays: int
    right_percent: float | None  # None for a near miss, which should fire nothing
    wrong_percent: float  # its name's lamp did the opposite, or did anything on a near miss
    other_name_percent: float  # either of the other two lamps did anything
    delay: Delay | None


def _outcomes(
    detector: Wakelamp, line: script.Line, data: Data, condition: Condition
) -> NDArray[np.void]:
    stream = data.stream(line.folder, condition)
    if condition is not Condition.CLEAN:
        stream = replace(stream, files=stream.files * PLAYS)
    outcomes = np.zeros(len(stream.spans), _OUTCOME)
    for phrase, times in detector.at_every_position(stream):
        if phrase.text == line.wanted:
            column = "wanted"
            outcomes["delay_s"] = scoring.delays_s(stream.spans, times)
        else:
            name = detector.lamp.names[phrase.position]
            column = "wrong" if line.name in (None, name) else "other_name"
        outcomes[column] |= scoring.detected(stream.spans, times)
    return outcomes


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play the default lamp its commands and near misses, as `synthesise` recorded them."""
    detector = Wakelamp("Wakelamp", assemble(Settings(), model))
    lines = sorted(script.lines(), key=lambda line: (not line.wanted, "NAME" in line.kind))
    commands = {line.kind for line in lines if line.wanted}
    for condition in AS_NEGATIVES:
        kinds: dict[str, list[NDArray[np.void]]] = defaultdict(list)
        for line in lines:
            kinds[line.kind].append(_outcomes(detector, line, data, condition))
        kinds[ALL_NEAR_MISSES] = [
            part for kind in kinds if kind not in commands for part in kinds[kind]
        ]
        for kind, parts in kinds.items():
            outcomes = np.concatenate(parts)
            right = outcomes["wanted"] & ~outcomes["wrong"]
            yield Result(
                kind,
                condition,
                len(outcomes),
                percent(right) if kind in commands else None,
                percent(outcomes["wrong"]),
                percent(outcomes["other_name"]),
                Delay.of(outcomes["delay_s"][right]),
            )
