"""Counts what a lamp would act on, in each switch position, in audio that holds no command."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.data import store
from benchmarks.data.streams import Stream
from benchmarks.engines.listeners import Wakelamp
from wakelamp.lamp.definition import Lamp


@dataclass(frozen=True)
class FalseSwitch:
    position: int
    phrase: str
    file: str  # within the data folder
    time_s: float  # from the start of that file
    condition: str


def find(lamp: Lamp, streams: Sequence[Stream]) -> Iterator[FalseSwitch]:
    """Yield every detection, even one that would leave the relay as it was."""
    listener = Wakelamp("Wakelamp", lamp)
    for stream in streams:
        starts = store.spans(stream)["start"]
        for phrase, times in listener.at_every_position(stream):
            for time_s, clip in zip(times, np.searchsorted(starts, times) - 1, strict=True):
                file = stream.files[clip].relative_to(stream.data.root).as_posix()
                within_s = round(float(time_s - starts[clip] - stream.padding_s), 2)
                yield FalseSwitch(phrase.position, phrase.text, file, within_s, stream.condition)
