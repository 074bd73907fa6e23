"""openWakeWord's score is a probability.

Its three models can take 30 s at once, which is 30 times faster than step by step.
"""

from collections.abc import Callable, Iterator
from importlib.resources import files

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wakelamp.engine.frontend import Samples

_HOP, _WINDOW = 1280, 31712  # a score every so many samples, from so many
_BLOCK = 375 * _HOP


def scores(samples: Samples) -> Iterator[tuple[int, str, float]]:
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

    padded = np.pad(samples, (_WINDOW - _HOP, _BLOCK))
    for start in range(0, len(samples), _BLOCK):
        mels = run(0, padded[None, start : start + _WINDOW + _BLOCK - _HOP].astype(np.float32))
        embeddings = run(1, mels.reshape(1, -1, 32, 1) / 10 + 2).reshape(-1, 96)
        found = run(2, sliding_window_view(embeddings, 16, axis=0).swapaxes(1, 2).copy())
        ends = range(start + _HOP, len(samples) + 1, _HOP)
        for end, score in zip(ends, found.ravel(), strict=False):
            yield end, "alexa", float(score)


def listener() -> Callable[[bytes], list[float]]:
    """Return a function that scores a live stream's next chunk, with the library's own calls."""
    from pyopen_wakeword import Model, OpenWakeWord, OpenWakeWordFeatures

    features, word = OpenWakeWordFeatures.from_builtin(), OpenWakeWord.from_builtin(Model.ALEXA)
    return lambda chunk: [
        score
        for embedding in features.process_streaming(chunk)
        for score in word.process_streaming(embedding)
    ]
