"""Compiles the firmware's portable code for this machine, and runs it on a pretend board."""

import struct
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np

from wakelamp import log
from wakelamp.engine.binding import Outputs
from wakelamp.engine.frontend import HOP, Samples
from wakelamp.firmware import blocks
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp.definition import Lamp
from wakelamp.renode.board import SETTLE_HOPS
from wakelamp.support.chip import CHIP

SANITIZED = ("-O1", "-g", "-fsanitize=address,undefined,float-cast-overflow")
_HEADER_FOLDERS = "engine", "lamp", "storage", "teaching", "usb"
ENGINE = sorted(SOURCES.glob("engine/*.c"))


def compile_program(sources: Iterable[Path], program: Path, flags: Sequence[str]) -> Path:
    """Each source is compiled by itself, since ccache can reuse only such calls."""
    includes = [f"-I{SOURCES / folder}" for folder in _HEADER_FOLDERS]
    options = ["-std=c11", "-ffp-contract=off", "-fno-sanitize-recover=all", *includes, *flags]
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        objects = {Path(scratch, f"{number}.o"): one for number, one in enumerate(sources)}
        for made, source in objects.items():
            subprocess.run(["cc", *options, "-c", source, "-o", made], check=True)
        subprocess.run(["cc", *flags, *objects, "-o", program], check=True)
    return program


def compile_simulator(folder: Path, flags: Sequence[str]) -> Path:
    """One program runs any lamp: begin its orders with `flash`."""
    parts = "lamp", "storage", "teaching", "boards/simulator"
    sources = [path for part in parts for path in SOURCES.glob(f"{part}/*.c")]
    return compile_program([*ENGINE, *sources], folder / "simulator", flags)


def order(letter: str, number: int, data: bytes = b"") -> bytes:
    """See `obey` in simulator.c."""
    return struct.pack("=cI", letter.encode(), number) + data


def linked(lamp: Lamp) -> bytes:
    """Return the lamp's flash, with a program that is only its header."""
    start, ram_bytes = lamp.hardware.facts.flash_start, CHIP.engine_ram_bytes
    header = blocks.Header(blocks.MAGIC, blocks.FORMATS, False, start, 1024, 0, ram_bytes)  # noqa: FBT003
    return blocks.link((bytes(blocks.HEADER_OFFSET) + header.pack()).ljust(1024, b"\0"), lamp)


def flash(contents: bytes) -> bytes:
    return order("F", len(contents), contents)


def play(samples: Samples, letter: str = "A") -> bytes:
    """A last part of a hop is left out."""
    hops = len(samples) // HOP
    return order(letter, hops, samples[: hops * HOP].tobytes())


def steps(outputs: Outputs) -> bytes:
    """The network's outputs, in place of audio."""
    return order("O", len(outputs), outputs.tobytes())


def power_up(clock_ms: int = 0, sample: int = 0) -> bytes:
    return order("P", clock_ms) + play(np.zeros(SETTLE_HOPS * HOP, np.int16)) + order("S", sample)


def typed(text: bytes) -> bytes:
    return order("T", len(text), text)


@dataclass(frozen=True)
class Run:
    texts: list[bytes]  # the log
    shown: dict[str, list[tuple[int, int]]]  # by what the board shows: milliseconds, and a value

    @property
    def switchings(self) -> list[tuple[int, bool]]:
        """When the relay moved, and its new state."""
        drives = [(0, 0), *self.shown["relay"]]
        return [(ms, bool(on)) for (_, before), (ms, on) in pairwise(drives) if on != before]

    def lines(self, event: str) -> list[log.Line]:
        return [line for line in log.read(self.texts) if line["event"] == event]


def run(program: Path, orders: Iterable[bytes]) -> Run:
    with TemporaryFile() as output:
        with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=output) as process:
            if process.stdin:
                process.stdin.writelines(orders)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, program)
        output.seek(0)
        texts = output.readlines()
    shown = defaultdict(list)
    for _, what, ms, value in (text.split() for text in texts if text.startswith(b"board ")):
        shown[what.decode()].append((int(ms), int(value)))
    return Run([text for text in texts if not text.startswith(b"board ")], shown)
