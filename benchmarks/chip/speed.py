"""Instructions and memory of the real image in Renode, beside the same lamp in portable C."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wakelamp.engine.frontend import STEP_S, Samples
from wakelamp.firmware.build import Image, build
from wakelamp.lamp.definition import Lamp
from wakelamp.renode import emulator
from wakelamp.renode.board import CYCLES_PER_INSTRUCTION, Board, running

IMAGES: tuple[Image, ...] = ("lamp", "portable")
CPU_HZ = 64e6
_DRAIN_S = 0.3  # for the audio that is still queued

# Measured apart, with GCC 12.2 -O3 and CMSIS-NN at 99f736a6: a 64 x 64 fully connected layer.
CMSIS_NN_PER_MAC = 2.68


@dataclass(frozen=True)
class Speed:
    """The stages are in instructions a step."""

    image: Image
    spectrum: float
    cepstrum: float
    network: float
    matcher_and_decision: float
    outside_engine: float
    instructions_per_s: int
    network_instructions_per_mac: float
    worst_step_ms: float
    dropped_samples: int
    flash_bytes: int
    ram_bytes: int
    stack_bytes: int


def measure(lamp: Lamp, samples: Samples) -> Iterator[Speed]:
    with running() as renode, TemporaryDirectory() as scratch:
        for image in IMAGES:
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
            yield Speed(
                image,
                spectrum,
                cepstrum,
                network,
                engine - spectrum - cepstrum - network,
                whole - engine,
                round(whole / STEP_S),
                network / lamp.model.network.macs_per_step,
                1000 * profile["worst_step_cycles"] / CPU_HZ,
                status["dropped_samples"],
                firmware.flash_bytes,
                firmware.ram_bytes,
                profile["stack_bytes"],
            )


_ROWS = {
    "spectrum": "Samples to mel power, instructions a step",
    "cepstrum": "Mel power to MFCCs",
    "network": "Network",
    "matcher_and_decision": "Matcher and decision",
    "outside_engine": "Drivers, meter, contacts and log",
    "instructions_per_s": "All, instructions a second",
    "network_instructions_per_mac": "Network, instructions a multiply-accumulate",
    "worst_step_ms": "Worst step at two cycles an instruction, ms",
    "dropped_samples": "Samples dropped",
    "flash_bytes": "Flash, bytes",
    "ram_bytes": "RAM with the stack, bytes",
    "stack_bytes": "Stack in use, bytes",
}


def markdown(speeds: list[Speed]) -> str:
    rows = ["| | The lamp | Portable C | CMSIS-NN |", "| --- | ---: | ---: | ---: |"]
    for field, title in _ROWS.items():
        values = [getattr(speed, field) for speed in speeds]
        cells = [f"{value:,.0f}" if value > 1000 else f"{value:.3g}" for value in values]
        peer = CMSIS_NN_PER_MAC if field == "network_instructions_per_mac" else ""
        rows.append(f"| {title} | {' | '.join(cells)} | {peer} |")
    return "\n".join(rows)
