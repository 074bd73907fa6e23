"""What the benchmark asks of an engine, and Wakelamp's int8 C engine in that shape."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from benchmarks.data.streams import Stream, Times, front_end_key
from wakelamp import _engine, image
from wakelamp.engine import frontend, layers
from wakelamp.engine.binding import LEAST_SCORE, Detection, Engine, Heard, Outputs
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings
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


def untuned(model: Model) -> Model:
    """Return a model that takes every name and phrase as typed, even one that it is tuned for."""
    return replace(model, description=model.description.model_copy(update={"phrases": []}))


def decoder(model: Model, phrases: Sequence[Phrase], position: int = 0) -> Engine:
    """Return an engine for `decode` alone. Without the network's layers, it is quick to make."""
    return Engine(image.pack(replace(model.network, layers=()), phrases), position)


def steps_of(stream: Stream) -> NDArray[np.int_]:
    """For each clip, the steps of its start, of the end of its speech, and of its end."""
    steps: NDArray[np.int_] = np.rint(np.array(stream.spans.tolist()) / frontend.STEP_S).astype(int)
    return steps


def times_of(heard: Heard, phrase: int = 0) -> Times:
    return np.array([event.time_s for event in heard.detections if event.phrase == phrase])


@dataclass(frozen=True)
class Wakelamp:
    """The network's outputs are cached, so other phrases and verifiers cost only the decoder.

    Phrases that are listened for together compete, so each is measured in a lamp of its own.
    """

    step_s: ClassVar[float] = frontend.STEP_S

    model: Model
    name: str = "Wakelamp"
    phrases: Sequence[str] = ()
    _decoders: dict[tuple[str, ...], Engine] = field(default_factory=dict, init=False)
    _alone: dict[tuple[Stream, str], tuple[Scores, Times]] = field(default_factory=dict, init=False)

    @cached_property
    def _network_key(self) -> object:
        code = _engine, frontend, layers, image
        return code, front_end_key(), self.model.description.network_sha256

    def _run_network(self, inputs: NDArray[np.int8]) -> Outputs:
        return Engine(image.pack(self.model.network, [])).network_outputs(inputs)

    def outputs(self, stream: Stream) -> Outputs:
        def run() -> dict[str, Outputs]:
            return {"outputs": self._run_network(frontend.network_inputs(stream.power()))}

        return stream.cached("network", self._network_key, run, "outputs")

    def by_clip(self, stream: Stream, engine: Engine) -> list[list[Detection]]:
        """Return each clip's detections. The search and the decision start afresh for each."""
        outputs = self.outputs(stream)
        return [engine.decode(outputs[start:end]).detections for start, _, end in steps_of(stream)]

    def _hear(self, stream: Stream, *texts: str) -> Heard:
        if texts not in self._decoders:
            phrases = assemble(Settings(), self.model, texts).phrases
            self._decoders[texts] = decoder(self.model, phrases)
        return self._decoders[texts].decode(self.outputs(stream))

    def _hear_alone(self, stream: Stream, phrase: str) -> tuple[Scores, Times]:
        if (stream, phrase) not in self._alone:
            heard = self._hear(stream, phrase)
            scores = heard.scores[:, 0]
            scores[scores == LEAST_SCORE] = -np.inf
            self._alone[stream, phrase] = scores, times_of(heard)
        return self._alone[stream, phrase]

    def scores(self, stream: Stream, phrase: str) -> Scores:
        return self._hear_alone(stream, phrase)[0]

    def detections(self, stream: Stream, phrase: str) -> Times:
        return self._hear_alone(stream, phrase)[1]

    def decide(self, stream: Stream, competitors: Sequence[str]) -> dict[str, Times]:
        """Return each phrase's detections when the engine listens for all of these."""
        heard = self._hear(stream, *competitors)
        return {text: times_of(heard, index) for index, text in enumerate(competitors)}
