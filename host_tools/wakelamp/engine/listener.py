"""The library of `engine/wakelamp.h`, for live audio: one call into C for each block."""

from typing import Any

from wakelamp._engine import ffi, lib
from wakelamp.engine.binding import checked
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, STEP_FRAMES, Samples

Found = tuple[float, str, float, str | None]  # its time in seconds, phrase, score and action

_STEP_SAMPLES = HOP * STEP_FRAMES  # a step gives one detection at most
_USUAL_SAMPLES = 1 << 14


def _room(samples: int) -> Any:
    return ffi.new("batch_detection[]", samples // _STEP_SAMPLES + 1)


def _found(heard: Any) -> Found:
    phrase, action = (ffi.string(text).decode() for text in (heard.phrase, heard.action))
    return heard.time_ms / 1000, phrase, heard.score, action or None


class Listener:
    """C runs without Python's global lock, so the caller must keep calls from overlapping."""

    def __init__(self, image: bytes, position: int = 0) -> None:
        self._image = checked(image)
        size = lib.WL_DETECTOR_STATE_BYTES
        size += lib.wl_engine_memory_bytes(ffi.cast("wl_model *", self._image))
        self._memory = ffi.new("char[]", size)
        self._detector = lib.wl_detector_init(self._memory, size, self._image, len(image))
        lib.wl_detector_select(self._detector, position)
        self._room = _room(_USUAL_SAMPLES)

    def feed(self, samples: Samples) -> list[Found]:
        """Take any number of 16 kHz samples, which lie side by side in memory."""
        count = len(samples)
        room = self._room if count <= _USUAL_SAMPLES else _room(count)
        found = lib.batch_listen(self._detector, ffi.from_buffer("int16_t[]", samples), count, room)
        return [*map(_found, room[0:found])] if found else []

    def finish(self) -> list[Found]:
        """End the stream, and start another."""
        room = _room(lib.WL_DETECTOR_TAIL_MS * SAMPLE_RATE // 1000)
        return [*map(_found, room[0 : lib.batch_finish(self._detector, room)])]

    def score(self, phrase: int) -> float:
        score: float = lib.wl_detector_score(self._detector, phrase)
        return score
