"""Misses against false alarms, on real recordings of phrases that the model was given as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import scoring
from benchmarks.accuracy.scoring import Delay, Times, percent
from benchmarks.data import store
from benchmarks.data.streams import SPLICED, SPLICED_NAME, Condition, Data, Stream
from benchmarks.engines.listeners import Listener, Wakelamp
from wakelamp.errors import InputError
from wakelamp.lamp import model as models
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

ALLOWED_FALSE_ALARMS = 1
CURVE_FALSE_ALARMS = (0, 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 100)
SPLICED_PHRASES = {condition: f"{SPLICED_NAME} {condition}" for condition in SPLICED}


@dataclass(frozen=True)
class Point:
    """An engine at one threshold."""

    false_alarms: int
    misses_percent: dict[Condition, float]


@dataclass(frozen=True)
class Result:
    engine: str
    phrase: str
    negative_hours: float
    bar: float  # the benchmark's threshold: the score that must be exceeded
    equal: Point  # at that bar
    own: Point  # at the threshold that the engine comes with
    curve: list[Point]
    delay: Delay | None  # at its own threshold, on clean clips


@dataclass(frozen=True)
class SplicedResult:
    engine: str
    right_percent: float
    opposite_percent: float
    bare_name_percent: float


def knows_spliced(listener: Listener) -> TypeGuard[Wakelamp]:
    wanted = set(SPLICED_PHRASES.values())
    return isinstance(listener, Wakelamp) and wanted <= set(listener.phrases)


def typed(folder: Path, data: Data) -> Wakelamp:
    """Return a model that listens for every phrase as typed, even one that it is tuned for."""
    model = models.load(folder)
    untuned = replace(model, description=model.description.model_copy(update={"phrases": []}))
    texts = [*data.phrases, *SPLICED_PHRASES.values()]
    return Wakelamp("Wakelamp, typed", assemble(Settings(), untuned, texts))


def tuned(folder: Path, data: Data) -> Wakelamp:
    model = models.load(folder)
    texts = [phrase.text for phrase in model.tuned]
    listener = Wakelamp("Wakelamp, tuned", assemble(Settings(), model, texts))
    known = set(texts) & set(data.phrases)
    if len(known) > 1:
        raise InputError(f"{folder}: is tuned for {len(known)} of the phrases. Tune each alone.")
    if not known and not knows_spliced(listener):
        raise InputError(f"{folder}: is tuned for none of {', '.join(data.phrases)}.")
    return listener


def _point(positives: Sequence[Stream], hits: Sequence[Times], alarms: Sequence[Times]) -> Point:
    misses = {
        stream.condition: percent(~scoring.detected(store.spans(stream), times))
        for stream, times in zip(positives, hits, strict=True)
    }
    return Point(sum(map(len, alarms)), misses)


def measure(listener: Listener, phrase: str, data: Data, conditions: Sequence[Condition]) -> Result:
    """Measure one engine on one phrase. The first of the conditions is the clean one."""
    positives = [data.phrase(phrase, condition) for condition in conditions]
    negatives = data.negatives(phrase)
    true_peaks = [listener.peaks(stream, phrase) for stream in positives]
    false_peaks = [listener.peaks(stream, phrase) for stream in negatives]

    def at(false_alarms: int) -> Point:
        bar = scoring.bar_for(false_alarms, false_peaks)
        hits = [scoring.above(bar, peaks) for peaks in true_peaks]
        return _point(positives, hits, [scoring.above(bar, peaks) for peaks in false_peaks])

    hits = [listener.detections(stream, phrase) for stream in positives]
    return Result(
        engine=listener.name,
        phrase=phrase,
        negative_hours=sum(map(store.hours, negatives)),
        bar=scoring.bar_for(ALLOWED_FALSE_ALARMS, false_peaks),
        equal=at(ALLOWED_FALSE_ALARMS),
        own=_point(positives, hits, [listener.detections(stream, phrase) for stream in negatives]),
        curve=[at(count) for count in CURVE_FALSE_ALARMS],
        delay=Delay.of(scoring.delays_s(store.spans(positives[0]), hits[0])),
    )


def measure_spliced(listener: Wakelamp, data: Data) -> SplicedResult:
    """Measure how well "on" is told from "off" after a name, at the product's own thresholds."""

    def fired(condition: Condition) -> Iterator[NDArray[np.bool_]]:
        stream = data.phrase(SPLICED_NAME, condition)
        for times in listener.contest(stream, [*SPLICED_PHRASES.values()]).values():
            yield scoring.detected(store.spans(stream), times)

    on_for_on, off_for_on = fired(Condition.THEN_ON)
    on_for_off, off_for_off = fired(Condition.THEN_OFF)
    opposite = np.concatenate([off_for_on, on_for_off])
    right = np.concatenate([on_for_on, off_for_off]) & ~opposite
    bare = np.logical_or(*fired(Condition.CLEAN))
    return SplicedResult(listener.name, percent(right), percent(opposite), percent(bare))
