"""Counts what a lamp would act on, in each switch position, in audio that holds no command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.data.streams import Stream
from benchmarks.engines.detectors import Wakelamp
from wakelamp.lamp.definition import Lamp
from wakelamp.support.spans import indices_within


@dataclass(frozen=True)
class FalseSwitch:
    position: int
    phrase: str
    file: str  # within the data folder
    time_s: float  # from the start of that file
    condition: str


def find(lamp: Lamp, streams: Sequence[Stream]) -> Iterator[FalseSwitch]:
    """Yield every detection, even one that would leave the relay as it was."""
    detector = Wakelamp("Wakelamp", lamp)
    for stream in streams:
        starts = stream.spans["start"]
        for phrase, times in detector.at_every_position(stream):
            clips = indices_within(starts, np.append(starts[1:], np.inf), times)
            for path, start_s, within in zip(stream.files, starts, clips, strict=True):
                for time_s in times[within] - start_s - stream.condition.padding_s:
                    file = path.relative_to(stream.data.root).as_posix()
                    yield FalseSwitch(
                        phrase.position, phrase.text, file, round(time_s, 2), stream.condition
                    )
