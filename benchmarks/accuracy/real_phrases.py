"""Misses against false alarms, on real recordings of phrases that the model was given as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import TypeGuard

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy import scoring
from benchmarks.accuracy.scoring import Delay, OperatingPoint, Peaks, Tradeoff, percent
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import SPLICED, SPLICED_NAME, Data, Stream, Times
from benchmarks.engines.detectors import Detector, Wakelamp, untuned
from wakelamp.errors import InputError
from wakelamp.lamp import model as models

ALLOWED_FALSE_ALARMS = 1
AVERAGED_FALSE_ALARMS = range(6)
CURVE_FALSE_ALARMS = (*AVERAGED_FALSE_ALARMS, 7, 10, 15, 20, 30, 50, 100)
SPLICED_PHRASES = {condition: f"{SPLICED_NAME} {condition}" for condition in SPLICED}


@dataclass(frozen=True)
class Result:
    engine: str
    phrase: str
    negative_hours: float
    threshold: float  # the benchmark's: the score that must be exceeded
    benchmark: OperatingPoint  # at that threshold
    mean_misses_percent: dict[Condition, float]  # over AVERAGED_FALSE_ALARMS
    default: OperatingPoint  # at the threshold that the engine comes with
    curve: list[OperatingPoint]
    delay: Delay | None  # at its default threshold, on clean clips


@dataclass(frozen=True)
class SplicedResult:
    engine: str
    right_percent: float
    opposite_percent: float
    bare_name_percent: float


def knows_spliced(detector: Detector) -> TypeGuard[Wakelamp]:
    wanted = set(SPLICED_PHRASES.values())
    return isinstance(detector, Wakelamp) and wanted <= set(detector.phrases)


def typed(folder: Path, data: Data) -> Wakelamp:
    """Return a model that listens for every phrase as typed, even one that it is tuned for."""
    texts = [*data.phrases, *SPLICED_PHRASES.values()]
    return Wakelamp(untuned(models.load(folder)), "Wakelamp, typed", texts)


def tuned(folder: Path, data: Data) -> Wakelamp:
    model = models.load(folder)
    texts = [phrase.text for phrase in model.tuned_phrases]
    detector = Wakelamp(model, "Wakelamp, tuned", texts)
    known = set(texts) & set(data.phrases)
    if len(known) > 1:
        raise InputError(f"{folder}: is tuned for {len(known)} of the phrases. Tune each alone.")
    if not known and not knows_spliced(detector):
        raise InputError(f"{folder}: is tuned for none of {', '.join(data.phrases)}.")
    return detector


def _first_tries(detector: Detector, stream: Stream, phrase: str) -> Times:
    """Leave out the detections that Wakelamp makes only with the help of an earlier near miss."""
    times = detector.detections(stream, phrase)
    if not isinstance(detector, Wakelamp):
        return times
    steps = np.rint(times / detector.step_s).astype(int) - 1
    unaided: Times = times[detector.scores(stream, phrase)[steps] >= 0]
    return unaided


def measure(detector: Detector, phrase: str, data: Data, conditions: Sequence[Condition]) -> Result:
    """Measure one engine on one phrase. The first of the conditions is the clean one."""

    def peaks(stream: Stream) -> Peaks:
        return Peaks.of(detector.scores(stream, phrase), detector.step_s)

    positives = [data.phrase(phrase, condition) for condition in conditions]
    negatives = data.negatives(phrase)
    tradeoff = Tradeoff({one: peaks(one) for one in positives}, [*map(peaks, negatives)])
    curve = {count: tradeoff.at(count) for count in CURVE_FALSE_ALARMS}
    hits = {stream: _first_tries(detector, stream, phrase) for stream in positives}
    return Result(
        engine=detector.name,
        phrase=phrase,
        negative_hours=sum(stream.hours for stream in negatives),
        threshold=tradeoff.threshold(ALLOWED_FALSE_ALARMS),
        benchmark=curve[ALLOWED_FALSE_ALARMS],
        mean_misses_percent={
            one: mean(curve[count].misses_percent[one] for count in AVERAGED_FALSE_ALARMS)
            for one in conditions
        },
        default=OperatingPoint.of(hits, (detector.detections(one, phrase) for one in negatives)),
        curve=[*curve.values()],
        delay=Delay.of(scoring.delays_s(positives[0].spans, hits[positives[0]])),
    )


def measure_spliced(detector: Wakelamp, data: Data) -> SplicedResult:
    """Measure how well "on" is told from "off" after a name, at the default thresholds."""

    def fired(condition: Condition) -> Iterator[NDArray[np.bool_]]:
        stream = data.phrase(SPLICED_NAME, condition)
        for times in detector.decide(stream, [*SPLICED_PHRASES.values()]).values():
            yield scoring.detected(stream.spans, times)

    on_for_on, off_for_on = fired(Condition.THEN_ON)
    on_for_off, off_for_off = fired(Condition.THEN_OFF)
    opposite = np.concatenate([off_for_on, on_for_off])
    right = np.concatenate([on_for_on, off_for_off]) & ~opposite
    bare = np.logical_or(*fired(Condition.CLEAN))
    return SplicedResult(detector.name, percent(right), percent(opposite), percent(bare))
