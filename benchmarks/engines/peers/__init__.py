"""The engines that Wakelamp is compared with. Each package is imported only when it runs.

A peer's module has `scores(samples)`, which yields whenever there is one: the number of samples
heard so far, the phrase, and the score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from types import ModuleType
from typing import ClassVar

import numpy as np

from benchmarks.data.streams import Arrays, Stream, Times
from benchmarks.engines.detectors import Scores
from benchmarks.engines.peers import micro_wake_word, open_wake_word, porcupine, wakeforge
from wakelamp.engine.frontend import FRAME_S, HOP
from wakelamp.errors import InputError

_REARM_S = 1


@dataclass(frozen=True)
class Peer:
    step_s: ClassVar[float] = FRAME_S

    title: str
    package: str
    phrases: Sequence[str]
    threshold: float  # its maker's default
    module: ModuleType

    @property
    def name(self) -> str:
        try:
            return f"{self.title} ({self.package} {version(self.package)})"
        except PackageNotFoundError as error:
            raise InputError(
                f"{self.title} is not installed. benchmarks/README.md says how to install it."
            ) from error

    def scores(self, stream: Stream, phrase: str) -> Scores:
        def run() -> Arrays:
            samples = stream.samples()
            series = {text: np.full(len(samples) // HOP, -np.inf, "f4") for text in self.phrases}
            for heard, text, score in self.module.scores(samples):
                series[text][heard // HOP - 1] = score
            return series

        return stream.cached(self.package, (self.name, self.module, HOP), run, phrase)

    def detections(self, stream: Stream, phrase: str) -> Times:
        """It fires on reaching its threshold after a second below it."""
        steps = np.flatnonzero(self.scores(stream, phrase) >= self.threshold)
        is_first = np.diff(steps, prepend=-np.inf) > round(_REARM_S / self.step_s)
        return np.multiply(steps[is_first] + 1, self.step_s)


PEERS = {
    "porcupine": Peer("Porcupine", "pvporcupine", porcupine.PHRASES, -0.5, porcupine),
    "microwakeword": Peer("microWakeWord", "pymicro-wakeword", ["alexa"], 0.9, micro_wake_word),
    "openwakeword": Peer("openWakeWord", "pyopen-wakeword", ["alexa"], 0.5, open_wake_word),
    "wakeforge": Peer("WakeForge", wakeforge.PACKAGE, ["alexa"], np.log(0.99 / 0.01), wakeforge),
}
