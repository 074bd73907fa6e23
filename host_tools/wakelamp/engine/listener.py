"""The library of `engine/wakelamp.h`, for live audio: one call into C for each block."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import ffi, lib
from wakelamp.engine.binding import FEEDBACK, checked
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, STEP_FRAMES, Samples
from wakelamp.errors import InputError

# The fields of a `wakelamp.Event`.
Found = tuple[float, str, float, str | None, dict[str, str | int], bool, str]

_KINDS = {
    lib.WL_HEARD_COMMAND: "detection",
    lib.WL_HEARD_NAME: FEEDBACK[lib.WL_EVENT_NAME],
    lib.WL_HEARD_NOT_UNDERSTOOD: FEEDBACK[lib.WL_EVENT_NOT_UNDERSTOOD],
}
_STEP_SAMPLES = HOP * STEP_FRAMES  # a step gives one detection at most
_USUAL_SAMPLES = 1 << 14
_SHORTS, _FLOATS = ffi.typeof("int16_t[]"), ffi.typeof("float[]")


def _room(samples: int) -> Any:
    return ffi.new("batch_detection[]", samples // _STEP_SAMPLES + 1)


def _text(pointer: Any) -> str:
    text: str = ffi.string(pointer).decode()
    return text


def _found(heard: Any) -> Found:
    slots = {
        _text(one.name): _text(one.text) if one.text else one.number
        for one in heard.slots[0 : heard.slot_count]
    }
    said = heard.time_ms / 1000, _text(heard.phrase), heard.score, _text(heard.action) or None
    return *said, slots, bool(heard.is_correction), _KINDS[heard.kind]


def rounded(signal: NDArray[Any]) -> Samples | None:
    """Return one channel as samples, or None unless it lies from -1 to 1. NumPy is far slower."""
    given = ffi.from_buffer(_FLOATS, np.ascontiguousarray(signal, np.float32))
    samples = np.empty(len(signal), np.int16)
    fits = lib.batch_round(given, len(signal), ffi.from_buffer(_SHORTS, samples))
    return samples if fits else None


class Listener:
    """C runs without Python's global lock, so the caller must keep calls from overlapping."""

    def __init__(self, image: bytes, position: int = 0, *, feedback: bool = False) -> None:
        self._image = checked(image)
        size = lib.WL_DETECTOR_STATE_BYTES
        size += lib.wl_engine_memory_bytes(ffi.cast("wl_model *", self._image))
        self._memory = ffi.new("char[]", size)
        self._detector = lib.wl_detector_init(self._memory, size, self._image, len(image))
        lib.wl_detector_select(self._detector, position)
        lib.wl_detector_give_feedback(self._detector, feedback)
        self._room = _room(_USUAL_SAMPLES)

    def use_templates(self, *, learns: bool) -> None:
        """Start with none. Unless it `learns`, it has only those that are loaded."""
        self._learning = ffi.new("char[]", lib.WL_DETECTOR_LEARNING_BYTES)
        lib.wl_detector_learn(self._detector, self._learning, len(self._learning), learns)

    def save(self) -> bytes:
        room = ffi.new("char[]", lib.WL_DETECTOR_LEARNED_BYTES)
        return bytes(ffi.buffer(room, lib.wl_detector_save(self._detector, room, len(room))))

    def load(self, saved: bytes) -> None:
        aligned = np.frombuffer(saved + bytes(-len(saved) % 4), np.uint32).copy()
        if not lib.wl_detector_load(self._detector, ffi.from_buffer(aligned), len(saved)):
            raise InputError(
                "learned is damaged, or is not from Detector.learned. Leave it out to start afresh."
            )

    def judge(self, *, was_meant: bool) -> None:
        lib.wl_detector_judge(self._detector, was_meant)

    def feed(self, samples: NDArray[Any]) -> list[Found]:
        """Take any number of 16 kHz int16 samples, which lie side by side in memory."""
        count = len(samples)
        room = self._room if count <= _USUAL_SAMPLES else _room(count)
        found = lib.batch_listen(self._detector, ffi.from_buffer(_SHORTS, samples), count, room)
        return [*map(_found, room[0:found])] if found else []

    def finish(self) -> list[Found]:
        """End the stream, and start another."""
        room = _room(lib.WL_DETECTOR_LONG_TAIL_MS * SAMPLE_RATE // 1000)
        return [*map(_found, room[0 : lib.batch_finish(self._detector, room)])]

    def score(self, phrase: int) -> float:
        score: float = lib.wl_detector_score(self._detector, phrase)
        return score
