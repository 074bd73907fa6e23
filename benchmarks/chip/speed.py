"""Instructions, cycles and memory of the real image, beside the same lamp in portable C."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.chip import cycles
from wakelamp.engine.cost import CPU_HZ
from wakelamp.engine.frontend import HOP, STEP_FRAMES, STEP_S, Samples
from wakelamp.firmware.build import Image, build
from wakelamp.lamp.boards import FLASH_END
from wakelamp.lamp.definition import Lamp
from wakelamp.renode import emulator
from wakelamp.renode.board import CYCLES_PER_INSTRUCTION, Board, running

IMAGES: tuple[Image, ...] = ("lamp", "portable")
_TITLES = {"lamp": "The lamp", "portable": "Portable C"}
_TRACED_STEPS = 3  # for the cycles an instruction, which the network dominates
_DRAIN_S = 0.3  # for the audio that is still queued


@dataclass(frozen=True)
class Speed:
    """The stages are in instructions a step."""

    image: Image
    spectrum: float
    cepstrum: float
    network: float
    decoder: float
    outside_engine: float
    instructions_per_s: int
    network_instructions_per_mac: float
    cycles_per_instruction: float  # estimated, as the next three are: see cycles.py
    flash_wait_percent: float
    worst_step_ms: float
    worst_step_percent: float
    reckoned_step_ms: float  # what `build` and `evaluate` go by
    dropped_samples: int
    weights: int
    macs_per_step: int
    flash_bytes: int
    free_flash_bytes: int
    ram_bytes: int
    stack_bytes: int


def measure(lamp: Lamp, samples: Samples, images: Sequence[Image] = IMAGES) -> Iterator[Speed]:
    with running() as renode, TemporaryDirectory() as scratch:
        for image in images:
            firmware = build(lamp, Path(scratch), image)
            board = Board(renode, firmware.uf2.read_bytes(), lamp.hardware)
            booted = board.instructions
            board.play(samples)
            board.stall_microphone()
            board.run(_DRAIN_S)
            instructions = board.instructions - booted
            status, profile = emulator.measure(board)
            # For each step that was run, since portable C cannot keep up, and drops audio.
            whole = instructions / profile["steps"]
            spectrum, cepstrum, network, engine = (
                profile[f"{stage}_cycles"] / CYCLES_PER_INSTRUCTION / profile["steps"]
                for stage in ("spectrum", "cepstrum", "network", "engine")
            )
            traced = cycles.trace(firmware, samples[: _TRACED_STEPS * STEP_FRAMES * HOP])
            pace = traced.cycles / traced.instructions
            worst = profile["worst_step_cycles"] / CYCLES_PER_INSTRUCTION + whole - engine
            yield Speed(
                image,
                spectrum,
                cepstrum,
                network,
                engine - spectrum - cepstrum - network,
                whole - engine,
                round(whole / STEP_S),
                network / lamp.model.network.macs_per_step,
                pace,
                100 * traced.flash_waits / traced.cycles,
                1000 * worst * pace / CPU_HZ,
                100 * worst * pace / CPU_HZ / STEP_S,
                lamp.step_ms,
                status["dropped_samples"],
                lamp.model.network.weight_count,
                lamp.model.network.macs_per_step,
                firmware.flash_bytes,
                FLASH_END - lamp.hardware.facts.flash_start - firmware.flash_bytes,
                firmware.ram_bytes,
                profile["stack_bytes"],
            )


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
    "reckoned_step_ms": "The lamp's step as `build` reckons it, ms",
    "dropped_samples": "Samples dropped",
    "weights": "Weights",
    "macs_per_step": "Multiply-accumulates a step",
    "flash_bytes": "Flash, bytes",
    "free_flash_bytes": "Flash left, bytes",
    "ram_bytes": "RAM with the stack, bytes",
    "stack_bytes": "Stack in use, bytes",
}


def markdown(speeds: list[Speed]) -> str:
    titles = " | ".join(_TITLES[speed.image] for speed in speeds)
    rows = [f"| | {titles} |", "| --- |" + " ---: |" * len(speeds)]
    for field, title in _ROWS.items():
        values = [getattr(speed, field) for speed in speeds]
        cells = [f"{value:,.0f}" if value > 1000 else f"{value:.3g}" for value in values]
        rows.append(f"| {title} | {' | '.join(cells)} |")
    return "\n".join(rows)
