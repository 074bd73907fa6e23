"""Days of audio through the engine and the lamp's logic, across the wraps of its counters."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.chip import simulator
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, STEP_FRAMES, Samples
from wakelamp.lamp.definition import Lamp
from wakelamp.renode.board import SETTLE_HOPS

_WRAP = 1 << 32
_STEP = STEP_FRAMES * HOP
_SAMPLES_PER_MS = SAMPLE_RATE // 1000
_QUIET_S = 30  # before each command: long enough for the engine to forget the background
_TAIL_S = 2


@dataclass(frozen=True)
class Heard:
    """What the lamp did in one round's command, with times from that command's start."""

    detections: list[tuple[int, str, float]]  # sample, phrase, score
    switchings: list[tuple[int, bool]]  # millisecond, state


@dataclass(frozen=True)
class Soak:
    hours: float
    rounds: list[Heard]
    background_detections: int
    clock_wraps: int
    sample_wraps: int
    lost_lines: int
    dropped_samples: int

    @property
    def passed(self) -> bool:
        """It heard something at first, the same every time after, and lost nothing."""
        first = self.rounds[0].detections
        return (
            bool(first)
            and all(heard.detections == first for heard in self.rounds)
            and self.rounds[-1].switchings == self.rounds[0].switchings
            and min(self.clock_wraps, self.sample_wraps) > 0
            and self.lost_lines == self.dropped_samples == 0
        )


def _whole_steps(samples: Samples) -> Samples:
    return np.pad(samples, (0, -len(samples) % _STEP))


def soak(program: Path, lamp: Lamp, command: Samples, background: Samples, rounds: int) -> Soak:
    """Play the command, the background, the command and so on. The counters wrap half-way."""
    hiss = np.random.default_rng(0).normal(0, 10, _QUIET_S * SAMPLE_RATE).astype(np.int16)
    quiet, background = _whole_steps(hiss), _whole_steps(background)
    said = _whole_steps(np.concatenate([command, hiss[: _TAIL_S * SAMPLE_RATE]]))
    period = len(quiet) + len(said) + len(background)
    total = rounds * period - len(background)
    first_sample, first_ms = -(total // 2) % _WRAP, -(total // 2 // _SAMPLES_PER_MS) % _WRAP

    def orders() -> Iterator[bytes]:
        between, each = simulator.play(background), simulator.play(np.concatenate([quiet, said]))
        yield simulator.flash(simulator.linked(lamp))
        yield simulator.power_up(first_ms, first_sample) + each
        for _ in range(rounds - 1):
            yield from (between, each)
        yield simulator.typed(b"status\n")

    run = simulator.run(program, orders())
    detections = run.lines("detection")
    # The clock tells which turn of the sample counter a detection is in.
    settle_ms = SETTLE_HOPS * HOP // _SAMPLES_PER_MS
    heard = [Heard([], []) for _ in range(rounds)]
    for line in detections:
        by_clock = ((line["ms"] - first_ms) % _WRAP - settle_ms) * _SAMPLES_PER_MS
        sample = (line["sample"] - first_sample) % _WRAP + by_clock // _WRAP * _WRAP
        index, into = divmod(sample - len(quiet), period)
        if into < len(said):
            heard[index].detections.append((into, line["phrase"], line["score"]))
    for ms, on in run.switchings:
        index, into = divmod((ms - settle_ms) * _SAMPLES_PER_MS - len(quiet), period)
        if into < len(said):
            heard[index].switchings.append((into // _SAMPLES_PER_MS, on))
    [status] = run.lines("status")
    return Soak(
        total / SAMPLE_RATE / 3600,
        heard,
        len(detections) - sum(len(one.detections) for one in heard),
        _falls([line["ms"] for line in detections]),
        _falls([line["sample"] for line in detections]),
        sum(gap["lines"] for gap in run.lines("gap")),
        status["dropped_samples"],
    )


def _falls(counts: list[int]) -> int:
    return int(np.sum(np.diff(counts) < 0))
