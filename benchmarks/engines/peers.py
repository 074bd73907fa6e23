"""The other engines. They are in the `peers` extra, and each is imported only when it runs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.signal import find_peaks

from benchmarks.accuracy.scoring import PEAK, Peaks, Times
from benchmarks.data import store
from benchmarks.data.streams import Stream
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError

# Whenever a peer has a score: the samples heard so far, the phrase, and the score.
Scores = Iterator[tuple[int, str, float]]

_TICKS_A_SECOND = 100  # scores are laid out on this grid
_TICK = SAMPLE_RATE // _TICKS_A_SECOND
_NO_SCORE = -2.0  # below every peer's scores
_PORCUPINE_PHRASES = ("alexa", "jarvis", "smart mirror")
_SENSITIVITIES = [step / 20 for step in range(20, -1, -1)]


def _frames(samples: Samples, length: int) -> Iterator[tuple[int, Samples]]:
    return ((end, samples[end - length : end]) for end in range(length, len(samples) + 1, length))


def _porcupine(samples: Samples) -> Scores:
    """Porcupine has no score, so it listens at every sensitivity at once.

    It follows each keyword by itself, and of those that fire in one frame reports the last in its
    list. That is the least sensitive here, and its negated sensitivity serves as the score.
    """
    import pvporcupine

    pairs = [(phrase, level) for level in _SENSITIVITIES for phrase in _PORCUPINE_PHRASES]
    keywords, sensitivities = zip(*pairs, strict=True)
    engine = pvporcupine.create(keywords=keywords, sensitivities=sensitivities)
    for end, frame in _frames(samples, engine.frame_length):
        if (index := engine.process(frame.tolist())) >= 0:
            yield end, keywords[index], -sensitivities[index]
    engine.delete()


def _micro_wake_word(samples: Samples) -> Scores:
    from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model

    front_end, engine = MicroWakeWordFeatures(), MicroWakeWord.from_builtin(Model.ALEXA)
    for end, frame in _frames(samples, 160):
        for features in front_end.process_streaming(frame.tobytes()):
            if score := engine.process_streaming_prob(features):
                yield end, "alexa", score


def _open_wake_word(samples: Samples) -> Scores:
    """Its three models can take 30 s at once, which is 30 times faster than step by step."""
    from ai_edge_litert.interpreter import Interpreter

    folder = files("pyopen_wakeword") / "models"
    names = "melspectrogram", "embedding_model", "alexa"
    models = [Interpreter(str(folder / f"{name}.tflite"), num_threads=1) for name in names]

    def run(stage: int, values: NDArray[np.floating]) -> NDArray[np.float32]:
        model = models[stage]
        [source], [result] = model.get_input_details(), model.get_output_details()
        if tuple(source["shape"]) != values.shape:
            model.resize_tensor_input(source["index"], values.shape)
            model.allocate_tensors()
        model.set_tensor(source["index"], values)
        model.invoke()
        return np.asarray(model.get_tensor(result["index"]))

    hop, reach, block = 1280, 31712, 375 * 1280  # a score every `hop` samples, from `reach` of them
    padded = np.pad(samples, (reach, block))
    for start in range(0, len(samples), block):
        mels = run(0, padded[None, start : start + reach + block - hop].astype(np.float32))
        embeddings = run(1, mels.reshape(1, -1, 32, 1) / 10 + 2).reshape(-1, 96)
        scores = run(2, sliding_window_view(embeddings, 16, axis=0).swapaxes(1, 2).copy())
        for end, score in zip(range(start, len(samples), hop), scores.ravel(), strict=False):
            yield end, "alexa", float(score)


@dataclass(frozen=True)
class Peer:
    title: str
    package: str
    phrases: Sequence[str]
    threshold: float  # its maker's default
    run: Callable[[Samples], Scores]

    @property
    def name(self) -> str:
        try:
            return f"{self.title} ({self.package} {version(self.package)})"
        except PackageNotFoundError as error:
            raise InputError(
                f"{self.title} is not installed. Run: pip install -c constraints.txt -e '.[peers]'"
            ) from error

    def _listen(self, stream: Stream) -> store.Arrays:
        samples, _ = stream.mix()
        ticks = len(samples) // _TICK + 1
        grids = {phrase: np.full(ticks, _NO_SCORE, np.float32) for phrase in self.phrases}
        for end, phrase, score in self.run(samples):
            grids[phrase][end // _TICK] = score
        return grids

    def _scores(self, stream: Stream, phrase: str) -> NDArray[np.float32]:
        path = store.stored(self.package, self.name.encode(), stream, lambda: self._listen(stream))
        return store.load(path, phrase)

    def peaks(self, stream: Stream, phrase: str) -> Peaks:
        scores = self._scores(stream, phrase)
        ticks, _ = find_peaks(scores, distance=_TICKS_A_SECOND)
        return np.array([(tick / _TICKS_A_SECOND, scores[tick]) for tick in ticks], PEAK)

    def detections(self, stream: Stream, phrase: str) -> Times:
        """It fires on reaching its threshold after a second below it."""
        ticks = np.flatnonzero(self._scores(stream, phrase) >= self.threshold)
        return np.divide(ticks[np.diff(ticks, prepend=-np.inf) > _TICKS_A_SECOND], _TICKS_A_SECOND)


PEERS = {
    "porcupine": Peer("Porcupine", "pvporcupine", _PORCUPINE_PHRASES, -0.5, _porcupine),
    "microwakeword": Peer("microWakeWord", "pymicro-wakeword", ["alexa"], 0.9, _micro_wake_word),
    "openwakeword": Peer("openWakeWord", "pyopen-wakeword", ["alexa"], 0.5, _open_wake_word),
}
