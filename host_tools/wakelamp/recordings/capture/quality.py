"""Tells a take that holds no sound."""

import numpy as np

from wakelamp.engine.frontend import SAMPLE_RATE, Samples

_FRAME = SAMPLE_RATE // 20
_DEAD_DBFS = -72  # a whisper across a room is louder, in the lamp's microphone
_LEAST_RISE_DB = 5  # of the loudest frame over the quiet ones. Steady hiss varies by about 2.


def is_silent(samples: Samples) -> bool:
    """Whether nothing rises above a steady background, as when a microphone is muted."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    if len(frames) < 2:
        return True
    levels_dbfs = 20 * np.log10(frames.std(axis=1, dtype=np.float32) / 32768 + 1e-9)
    least_dbfs = max(_DEAD_DBFS, np.percentile(levels_dbfs, 10) + _LEAST_RISE_DB)
    return bool(levels_dbfs.max() < least_dbfs)
