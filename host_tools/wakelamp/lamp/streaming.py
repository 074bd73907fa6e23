"""Runs a lamp's engine over an audio file, in constant memory."""

from collections import deque
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp._engine import lib
from wakelamp.engine.binding import LEAST_SCORE, Detection, Engine, Heard
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.lamp.definition import Lamp
from wakelamp.support.peaks import stream_peaks

TAIL_S: float = lib.WL_DETECTOR_TAIL_MS / 1000  # of silence, in which a last phrase is decided
PEAK_REACH_STEPS = int(1 / STEP_S)  # so that a phrase's peaks are more than a second apart


def with_tail(blocks: Iterable[Samples], tail_s: float = TAIL_S) -> Iterator[Samples]:
    """Return a file's samples as both the host and the emulated chip hear them."""
    return chain(blocks, [np.zeros(round(tail_s * SAMPLE_RATE), np.int16)])


def hear(lamp: Lamp, path: Path, position: int = 0) -> Iterator[Heard]:
    """Yield the engine's results, piece by piece, with the name switch at `position`."""
    engine = Engine(lamp.image, position)
    return map(engine.feed, with_tail(audio.blocks(path), lamp.tail_s))


def _time_s(step: int) -> float:
    return round((step + 1) * STEP_S, 2)


def find_peaks(pieces: Iterable[NDArray[np.float32]]) -> Iterator[Detection]:
    """Yield each score that is its phrase's highest for a second either side; of equals, the first.

    The pieces are one stream's scores, [step, phrase], cut anywhere.
    """
    for step, phrase, score in stream_peaks(pieces, PEAK_REACH_STEPS):
        if score > LEAST_SCORE:
            yield Detection(_time_s(step), phrase, score)


def detections(pieces: Iterable[Heard], *, feedback: bool = False) -> Iterator[Detection]:
    """Yield what the lamp would act on, and perhaps its name and what it did not understand."""
    return chain.from_iterable(one.with_feedback if feedback else one.detections for one in pieces)


def peaks(pieces: Iterable[Heard], phrases: Container[int]) -> Iterator[Detection]:
    """Yield the peaks of the phrases with these indices, above their thresholds or below."""
    texts: deque[tuple[float, str]] = deque()  # of the candidates since the last peak, by time

    def scores() -> Iterator[NDArray[np.float32]]:
        steps = 0
        for heard in pieces:
            texts.extend((_time_s(steps + one.step), one.text) for one in heard.scored)
            steps += len(heard.candidates)
            yield heard.scores

    for peak in find_peaks(scores()):
        while texts[0][0] < peak.time_s:
            texts.popleft()
        if peak.phrase in phrases:
            yield replace(peak, text=texts[0][1])
