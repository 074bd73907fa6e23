"""WakeForge's score is the logit of a probability, which keeps those near 1 apart.

Its plugin needs OpenVoiceOS, so this runs the plugin's models as it does by default: every 80 ms,
on the last 1.5 s alone.
"""

from collections.abc import Iterator
from importlib.metadata import distribution

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wakelamp.engine.frontend import Samples

PACKAGE = "ovos-ww-plugin-wakeforge"
_HOP, _WINDOW, _BATCH = 1280, 24000, 16


def scores(samples: Samples) -> Iterator[tuple[int, str, float]]:
    from onnxruntime import InferenceSession, SessionOptions

    folder, options = distribution(PACKAGE).locate_file(PACKAGE.replace("-", "_")), SessionOptions()
    options.intra_op_num_threads = 1
    featurizer, head = (
        InferenceSession(f"{folder}/{name}.onnx", options)
        for name in ("featurizers/wakehubert-tiny/wakehubert", "models/alexa")
    )
    windows = sliding_window_view(np.pad(samples, (_WINDOW - _HOP, 0)), _WINDOW)[::_HOP]
    for first in range(0, len(windows), _BATCH):
        waveforms = np.divide(windows[first : first + _BATCH], 32768, dtype=np.float32)
        [features] = featurizer.run(["features"], {"waveform": waveforms})
        [logits] = head.run(None, {"features": features})
        for count, logit in enumerate(logits, first + 1):
            yield count * _HOP, "alexa", logit
