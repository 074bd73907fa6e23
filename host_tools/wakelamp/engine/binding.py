"""The chip's engine, running on the host."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import ffi, lib
from wakelamp.engine.frontend import HOP, STEP_FRAMES, STEP_S, Power, Samples
from wakelamp.errors import InputError

SCORE_ONE: int = lib.WL_SCORE_ONE
CACHE_LINE_BYTES = 64  # a vector that straddles two is slower to load
_EVENT = np.dtype([("kind", np.intc), ("phrase", np.uint32), ("score", np.int32)])


@dataclass(frozen=True)
class Detection:
    time_s: float
    phrase: int  # index among the phrases that the image was packed with
    score: float


@dataclass(frozen=True)
class Heard:
    """The result of one piece of audio."""

    detections: list[Detection]
    scores: NDArray[np.float32]  # [step, phrase]; step n of a stream ends at (n + 1) * STEP_S


def _pointer(kind: str, array: NDArray[Any]) -> Any:
    return ffi.from_buffer(f"{kind}[]", array)


def _aligned(image: bytes) -> NDArray[np.uint8]:
    room = np.empty(len(image) + CACHE_LINE_BYTES, np.uint8)
    copy = room[-room.ctypes.data % CACHE_LINE_BYTES :][: len(image)]
    copy[:] = np.frombuffer(image, np.uint8)
    return copy


def _detections(events: NDArray[np.void], first_step: int) -> list[Detection]:
    return [
        Detection(
            round((first_step + int(step) + 1) * STEP_S, 2),
            int(events[step]["phrase"]),
            int(events[step]["score"]) / SCORE_ONE,
        )
        for step in np.flatnonzero(events["kind"] == lib.WL_EVENT_DETECTION)
    ]


class Engine:
    """One stream of audio. Where the stream is cut into pieces changes nothing."""

    def __init__(self, image: bytes, position: int = 0) -> None:
        self._image = _pointer("uint8_t", _aligned(image))
        if lib.wl_model_check(self._image, len(image)) != lib.WL_MODEL_OK:
            raise InputError("The model is damaged, or is not one that this engine can run.")
        self._model = ffi.cast("wl_model *", self._image)
        self.memory_bytes: int = lib.wl_engine_memory_bytes(self._model)
        self._memory = ffi.new("int8_t[]", self.memory_bytes)
        self._engine = ffi.new("wl_engine *")
        lib.wl_engine_init(self._engine, self._model, self._memory, self.memory_bytes)
        lib.wl_engine_select(self._engine, position)
        self._unused = np.empty(0, np.int16)
        self._steps = 0

    def feed(self, samples: Samples) -> Heard:
        """Take any number of 16 kHz samples."""
        joined = np.concatenate([self._unused, samples], dtype=np.int16, casting="safe")
        hops = len(joined) // HOP
        self._unused = joined[hops * HOP :].copy()
        return self._run(_pointer("int16_t", joined), ffi.NULL, hops)

    def feed_power(self, power: Power) -> Heard:
        """Take rows of mel power, as training keeps its audio."""
        rows = np.ascontiguousarray(power, np.float32)
        return self._run(ffi.NULL, _pointer("float", rows), len(rows))

    def _run(self, samples: Any, power: Any, frames: int) -> Heard:
        scores = np.empty((frames // STEP_FRAMES + 1, self._model.phrase_count), np.int32)
        events = np.zeros(len(scores), _EVENT)
        results = _pointer("int32_t", scores), _pointer("wl_event", events)
        steps = lib.batch_feed(self._engine, samples, power, frames, *results)
        detections = _detections(events, self._steps)
        self._steps += steps
        return Heard(detections, np.divide(scores[:steps], SCORE_ONE, dtype=np.float32))

    def network_outputs(self, inputs: NDArray[np.int8]) -> NDArray[np.int8]:
        """Run the network alone, from a reset. Each row is the phoneme logits, then the heads."""
        source = _pointer("int8_t", np.ascontiguousarray(inputs, np.int8))
        outputs = np.empty((len(inputs), self._model.label_count + self._model.head_count), np.int8)
        lib.batch_network(self._engine, source, len(inputs), _pointer("int8_t", outputs))
        return outputs

    def match(self, outputs: NDArray[np.int8]) -> NDArray[np.float32]:
        """Run the matcher alone, from a reset, on rows as `network_outputs` gives them."""
        source = _pointer("int8_t", np.ascontiguousarray(outputs, np.int8))
        scores = np.empty((len(outputs), self._model.phrase_count), np.int32)
        lib.batch_match(self._engine, source, len(outputs), _pointer("int32_t", scores))
        return np.divide(scores, SCORE_ONE, dtype=np.float32)

    def decide(self, scores: NDArray[np.float32]) -> list[Detection]:
        """Run the decision alone, from a reset, on scores as `Heard` holds them."""
        whole = np.rint(scores * SCORE_ONE).astype(np.int32, order="C")
        whole = whole.reshape(len(scores), self._model.phrase_count)
        events = np.zeros(len(scores), _EVENT)
        lib.batch_decide(
            self._engine, _pointer("int32_t", whole), len(scores), _pointer("wl_event", events)
        )
        return _detections(events, 0)
