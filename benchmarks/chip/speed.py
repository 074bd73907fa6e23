"""Instructions, cycles and memory of the real image: for the default lamp, and at its busiest."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.chip import cycles, templates
from benchmarks.data import orders
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from wakelamp import audio
from wakelamp.audio import speak
from wakelamp.detector import Detector
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, STEP_FRAMES, STEP_S, Samples
from wakelamp.errors import InputError
from wakelamp.firmware.build import Firmware, Image, build
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings
from wakelamp.log import Line
from wakelamp.renode import emulator
from wakelamp.renode.board import CYCLES_PER_INSTRUCTION, Board, Renode, running
from wakelamp.support.chip import CHIP

_TRACED_STEPS = 3  # for the cycles an instruction, which the network dominates
_DRAIN_S = 0.3  # for the audio that is still queued
_PAUSE_S = 0.8
_HISS = 0.0005
_LONG_NAME = "Christopher"
_TAUGHT_NAME = "Princess Katarina"  # nearly as long as a template can be
# With either name, some sentence just fills the verifier's step, and the longest spills over.
_LONG_COMMANDS = "turn on", "brighten the lights", "turn off the lights please"


@dataclass(frozen=True)
class Case:
    title: str
    lamp: Lamp
    samples: Samples
    image: Image = "lamp"
    lesson: Samples | None = None  # three takes of a name, to teach the lamp first
    learnt: bytes = b""  # its pages for templates


def _spoken(sentences: Sequence[str]) -> Samples:
    pause = np.zeros(round(_PAUSE_S * SAMPLE_RATE))
    said = (speak.flite(text, "rms").astype(float) for text in sentences)
    signal = np.concatenate(
        [pause, *(np.r_[0.25 * one / np.abs(one).max(), pause] for one in said)]
    )
    return audio.to_samples(signal + np.random.default_rng(0).normal(0, _HISS, len(signal)))


def _full_pages(lamp: Lamp, samples: Samples) -> bytes:
    detector = Detector(lamp, learn=True)
    detector.feed(samples)
    detector.finish()
    return templates.bank(templates.listed(templates.filled(templates.read(detector.learned))))


def demanding_cases(model: Model) -> list[Case]:
    """A dimmer has the most wordings, and each template is matched in the time that is left."""
    lamp = assemble(Settings(names=(_LONG_NAME,), hardware=Hardware(output="pwm")), model)
    typed, taught = (
        _spoken([f"{name}, {command}" for command in _LONG_COMMANDS])
        for name in (_LONG_NAME, _TAUGHT_NAME)
    )
    return [
        Case("A dimmer, long commands", lamp, typed),
        Case("The same, taught a name", lamp, taught, lesson=_spoken([_TAUGHT_NAME] * 3)),
        Case("The same, with every template learnt", lamp, typed, learnt=_full_pages(lamp, typed)),
    ]


def coffee_case(model: Model, data: Data, condition: Condition) -> Case:
    """A large grammar with no name, through which real orders are played."""
    stream = orders.Orders(data, condition, data.files("orders/clips"))
    title = f"{len(stream.files)} coffee orders, {condition}"
    return Case(title, assemble(orders.settings(data), model), stream.samples())


@dataclass(frozen=True)
class Speed:
    """The stages are in instructions a step."""

    title: str
    image: Image
    detections: int
    is_as_on_host: bool | None  # each detection's time, words, score and slots, unless taught
    spectrum: float
    cepstrum: float
    network: float
    decoder: float
    outside_engine: float
    instructions_per_s: int
    network_instructions_per_mac: float
    cycles_per_instruction: float  # estimated, as the next five are: see cycles.py
    flash_wait_percent: float
    worst_step_ms: float
    worst_step_percent: float
    pessimistic_step_ms: float
    pessimistic_step_percent: float
    reckoned_step_ms: float  # what `build` and `evaluate` go by, which is pessimistic too
    dropped_samples: int
    weights: int
    macs_per_step: int
    flash_bytes: int
    free_flash_bytes: int
    ram_bytes: int
    stack_bytes: int


def _powered_up(renode: Renode, case: Case, firmware: Firmware) -> Board:
    file, hardware = firmware.uf2.read_bytes(), case.lamp.hardware
    board = Board(renode, file, hardware, learnt=case.learnt)
    if case.lesson is None:
        return board
    board.begin_lesson()
    board.play(case.lesson)
    board.ground(hardware.button_pin, closed=False)
    board.run(_PAUSE_S)  # to store the name
    if not any(line.get("state") == "learned" for line in board.take_lines()):
        raise InputError(f'With this model, the lamp does not learn the name "{_TAUGHT_NAME}".')
    return Board(renode, file, hardware, is_new=False)  # whose counts leave the lesson out


def _is_as_on_host(case: Case, detections: Sequence[Line]) -> bool:
    whole_hops = np.pad(case.samples, (0, -len(case.samples) % HOP))
    on_host = Engine(case.lamp.image).feed(whole_hops).detections
    return [(one.time_s, one.text, one.score, one.slots) for one in on_host] == [
        (round(one["sample"] / SAMPLE_RATE, 2), one["phrase"], one["score"], one["slots"])
        for one in detections
    ]


def measure_one(renode: Renode, case: Case, firmware: Firmware) -> Speed:
    lamp, board = case.lamp, _powered_up(renode, case, firmware)
    booted = board.instructions
    board.play(case.samples)
    board.stall_microphone()
    board.run(_DRAIN_S)
    instructions = board.instructions - booted
    detections = [line for line in board.take_lines() if line["event"] == "detection"]
    status, profile = emulator.measure(board)
    # For each step that was run, since portable C cannot keep up, and drops audio.
    whole = instructions / profile["steps"]
    spectrum, cepstrum, network, engine = (
        profile[f"{stage}_cycles"] / CYCLES_PER_INSTRUCTION / profile["steps"]
        for stage in ("spectrum", "cepstrum", "network", "engine")
    )
    traced = cycles.trace(firmware, case.samples[: _TRACED_STEPS * STEP_FRAMES * HOP])
    pace = traced.cycles / traced.instructions
    worst = profile["worst_step_cycles"] / CYCLES_PER_INSTRUCTION + whole - engine
    pessimistic_s = worst * traced.pessimistic_cycles / traced.instructions / CHIP.cpu_hz
    return Speed(
        case.title,
        case.image,
        len(detections),
        _is_as_on_host(case, detections) if case.lesson is None else None,
        spectrum,
        cepstrum,
        network,
        engine - spectrum - cepstrum - network,
        whole - engine,
        round(whole / STEP_S),
        network / lamp.model.network.macs_per_step,
        pace,
        100 * traced.flash_waits / traced.cycles,
        1000 * worst * pace / CHIP.cpu_hz,
        100 * worst * pace / CHIP.cpu_hz / STEP_S,
        1000 * pessimistic_s,
        100 * pessimistic_s / STEP_S,
        lamp.step_ms,
        status["dropped_samples"],
        lamp.model.network.weight_count,
        lamp.model.network.macs_per_step,
        firmware.flash_bytes,
        CHIP.firmware_end - lamp.hardware.facts.flash_start - firmware.flash_bytes,
        firmware.ram_bytes,
        profile["stack_bytes"],
    )


def measure(cases: Sequence[Case]) -> Iterator[Speed]:
    with running() as renode, TemporaryDirectory() as scratch:
        for case in cases:
            yield measure_one(renode, case, build(case.lamp, Path(scratch), case.image))


_ROWS = {
    "spectrum": "Samples to mel power, instructions a step",
    "cepstrum": "Mel power to MFCCs",
    "network": "Network",
    "decoder": "Search, verifier and decision",
    "outside_engine": "Drivers, meter, contacts and log",
    "instructions_per_s": "All, instructions a second",
    "network_instructions_per_mac": "Network, instructions a multiply-accumulate",
    "cycles_per_instruction": "Cycles an instruction, estimated",
    "flash_wait_percent": "Waiting for flash, % of those cycles",
    "worst_step_ms": "Worst step, estimated, ms",
    "worst_step_percent": "The same, % of the chip's cycles",
    "pessimistic_step_ms": "Worst step, pessimistic, ms",
    "pessimistic_step_percent": "The same, % of the chip's cycles",
    "reckoned_step_ms": "The pessimistic step as `build` reckons it, ms",
    "detections": "Commands heard",
    "is_as_on_host": "The same events as the host's",
    "dropped_samples": "Samples dropped",
    "weights": "Weights",
    "macs_per_step": "Multiply-accumulates a step",
    "flash_bytes": "Flash, bytes",
    "free_flash_bytes": "Flash left, bytes",
    "ram_bytes": "RAM with the stack, bytes",
    "stack_bytes": "Stack in use, bytes",
}


def _cell(value: float | None) -> str:
    if value is None or isinstance(value, bool):
        return {None: "", True: "yes", False: "NO"}[value]
    return f"{value:,.0f}" if value > 1000 else f"{value:.3g}"


def markdown(speeds: list[Speed]) -> str:
    titles = " | ".join(speed.title for speed in speeds)
    rows = [f"| | {titles} |", "| --- |" + " ---: |" * len(speeds)]
    for field, title in _ROWS.items():
        cells = (_cell(getattr(speed, field)) for speed in speeds)
        rows.append(f"| {title} | {' | '.join(cells)} |")
    return "\n".join(rows)
