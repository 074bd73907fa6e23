"""Porcupine has no score, so it listens at every sensitivity at once.

It follows each keyword by itself, and of those that fire in one frame reports the last in its
list. That is the least sensitive here, and its negated sensitivity serves as the score.
"""

import ctypes
from collections.abc import Iterator, Sequence

from wakelamp.engine.frontend import Samples

PHRASES = ("alexa", "jarvis", "smart mirror")
_SENSITIVITIES = [step / 20 for step in range(20, -1, -1)]


def detections(
    samples: Samples, keywords: Sequence[tuple[str, float]]
) -> Iterator[tuple[int, int]]:
    """Yield the samples heard so far, and which of the pairs of phrase and sensitivity fired.

    This calls the C library, as the Python API would copy each sample.
    """
    import pvporcupine

    phrases, sensitivities = zip(*keywords, strict=True)
    engine = pvporcupine.create(keywords=phrases, sensitivities=sensitivities)
    length, index = engine.frame_length, ctypes.c_int()
    handle, result = engine._handle, ctypes.byref(index)  # noqa: SLF001
    frames = (ctypes.c_short * length * (len(samples) // length)).from_buffer(samples)
    for count, frame in enumerate(frames, 1):
        engine.process_func(handle, frame, result)
        if index.value >= 0:
            yield count * length, index.value
    engine.delete()


def scores(samples: Samples) -> Iterator[tuple[int, str, float]]:
    keywords = [(phrase, level) for level in _SENSITIVITIES for phrase in PHRASES]
    for heard, index in detections(samples, keywords):
        yield heard, keywords[index][0], -keywords[index][1]
