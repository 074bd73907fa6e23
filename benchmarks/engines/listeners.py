"""What the benchmark asks of an engine, and Wakelamp's int8 C engine in that shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.scoring import PEAK, Peaks, Times
from benchmarks.data import store
from benchmarks.data.streams import Stream
from wakelamp import _engine
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import Power
from wakelamp.image import pack
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.streaming import find_peaks
from wakelamp.language.phrases import Phrase


class Listener(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def phrases(self) -> Sequence[str]: ...

    def peaks(self, stream: Stream, phrase: str) -> Peaks:
        """Return the local maxima of a phrase's score."""

    def detections(self, stream: Stream, phrase: str) -> Times:
        """Return when it detects the phrase at the threshold that it comes with."""


@dataclass(frozen=True)
class Wakelamp:
    """One pass over a stream scores all of a lamp's phrases, at every switch position."""

    name: str
    lamp: Lamp

    @property
    def phrases(self) -> list[str]:
        return [phrase.text for phrase in self.lamp.phrases]

    @cached_property
    def _image(self) -> bytes:
        return self.lamp.image

    @cached_property
    def _version(self) -> bytes:
        """All that scores depend on. Thresholds are not among it."""
        phrases = [replace(phrase, threshold=0) for phrase in self.lamp.phrases]
        code = Path(_engine.__file__).read_bytes() + type(self).__name__.encode()
        return code + pack(self.lamp.model.network, phrases)

    def _listen(self, power: Power) -> NDArray[np.float32]:
        return Engine(self._image).feed_power(power).scores

    def _scores(self, stream: Stream, phrases: Sequence[str]) -> NDArray[np.float32]:
        def compute() -> store.Arrays:
            return {"scores": self._listen(store.power(stream))}

        scores = store.load(store.stored("scores", self._version, stream, compute), "scores")
        return scores[:, [self.phrases.index(phrase) for phrase in phrases]]

    def peaks(self, stream: Stream, phrase: str) -> Peaks:
        found = find_peaks([self._scores(stream, [phrase])])
        return np.array([(peak.time_s, peak.score) for peak in found], PEAK)

    def contest(self, stream: Stream, rivals: Sequence[str]) -> dict[str, Times]:
        """Return each phrase's detections when the engine's decision weighs just these."""
        phrases = [self.lamp.phrases[self.phrases.index(text)] for text in rivals]
        engine = Engine(pack(self.lamp.model.network, phrases), phrases[0].position)
        found = engine.decide(self._scores(stream, rivals))
        return {
            text: np.array([event.time_s for event in found if event.phrase == index])
            for index, text in enumerate(rivals)
        }

    def detections(self, stream: Stream, phrase: str) -> Times:
        return self.contest(stream, [phrase])[phrase]

    def at_every_position(self, stream: Stream) -> Iterator[tuple[Phrase, Times]]:
        """Yield each phrase's detections with the name switch set to it."""
        scores = self._scores(stream, self.phrases)
        for position in self.lamp.positions:
            found = Engine(self._image, position).decide(scores)
            for index, phrase in enumerate(self.lamp.phrases):
                if phrase.position == position:
                    yield phrase, np.array([e.time_s for e in found if e.phrase == index])
