"""What the benchmark asks of an engine, and Wakelamp's int8 C engine in that shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from benchmarks.data.streams import Stream, Times, front_end_key
from wakelamp import _engine
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.image import pack
from wakelamp.lamp.definition import Lamp
from wakelamp.language.phrases import Phrase

Scores = NDArray[np.float32]


class Detector(Protocol):
    step_s: ClassVar[float]

    @property
    def name(self) -> str: ...

    @property
    def phrases(self) -> Sequence[str]: ...

    def scores(self, stream: Stream, phrase: str) -> Scores:
        """Return a phrase's score at the end of each step, or minus infinity if it has none."""

    def detections(self, stream: Stream, phrase: str) -> Times:
        """Return when it detects the phrase at its default threshold."""


@dataclass(frozen=True)
class Wakelamp:
    """The network's outputs are cached, so other phrases and thresholds cost only the matcher."""

    step_s: ClassVar[float] = frontend.STEP_S

    name: str
    lamp: Lamp
    _matched: dict[Stream, Scores] = field(default_factory=dict, init=False)

    @property
    def phrases(self) -> list[str]:
        return [phrase.text for phrase in self.lamp.phrases]

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.lamp.image)

    @cached_property
    def _network_key(self) -> object:
        return _engine, frontend, front_end_key(), pack(self.lamp.model.network, [])

    def _network_outputs(self, inputs: NDArray[np.int8]) -> NDArray[np.int8]:
        return self._engine.network_outputs(inputs)

    def _scores(self, stream: Stream, phrases: Sequence[str]) -> Scores:
        def run() -> dict[str, NDArray[np.int8]]:
            return {"outputs": self._network_outputs(frontend.network_inputs(stream.power()))}

        if stream not in self._matched:
            outputs = stream.cached("network", self._network_key, run, "outputs")
            self._matched[stream] = self._engine.match(outputs)
        return self._matched[stream][:, [self.phrases.index(phrase) for phrase in phrases]]

    def scores(self, stream: Stream, phrase: str) -> Scores:
        return self._scores(stream, [phrase])[:, 0]

    def decide(self, stream: Stream, competitors: Sequence[str]) -> dict[str, Times]:
        """Return each phrase's detections when the engine listens for just these."""
        phrases = [self.lamp.phrases[self.phrases.index(text)] for text in competitors]
        engine = Engine(pack(self.lamp.model.network, phrases), phrases[0].position)
        found = engine.decide(self._scores(stream, competitors))
        return {
            text: np.array([event.time_s for event in found if event.phrase == index])
            for index, text in enumerate(competitors)
        }

    def detections(self, stream: Stream, phrase: str) -> Times:
        return self.decide(stream, [phrase])[phrase]

    def at_every_position(self, stream: Stream) -> Iterator[tuple[Phrase, Times]]:
        """Yield each phrase's detections with the name switch set to it."""
        for position in self.lamp.positions:
            phrases = self.lamp.phrases_at(position).values()
            found = self.decide(stream, [phrase.text for phrase in phrases])
            yield from zip(phrases, found.values(), strict=True)
