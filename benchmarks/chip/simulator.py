"""Compiles the firmware's portable code for this machine, and runs it on a pretend board."""

import struct
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from wakelamp import log
from wakelamp.engine.frontend import HOP, Samples
from wakelamp.firmware import generate
from wakelamp.firmware.build import SOURCES
from wakelamp.lamp.definition import Lamp
from wakelamp.renode.board import SETTLE_HOPS

SANITIZED = ("-O1", "-g", "-fsanitize=address,undefined,float-cast-overflow")
ENGINE = sorted(SOURCES.glob("engine/*.c"))


def compile_program(sources: Iterable[Path], program: Path, flags: Sequence[str]) -> Path:
    includes = [f"-I{SOURCES / folder}" for folder in ("engine", "lamp", "usb")]
    options = ["-std=c11", "-ffp-contract=off", "-fno-sanitize-recover=all", *includes, *flags]
    subprocess.run(["cc", *options, *map(str, sources), "-o", str(program)], check=True)
    return program


def compile_lamp(lamp: Lamp, folder: Path, flags: Sequence[str]) -> Path:
    generate.write(lamp, folder)
    own = [SOURCES / "boards/simulator/simulator.c", folder / generate.SOURCE_FILE]
    return compile_program([*ENGINE, *SOURCES.glob("lamp/*.c"), *own], folder / "lamp", flags)


def order(letter: str, number: int, data: bytes = b"") -> bytes:
    """See `obey` in simulator.c."""
    return struct.pack("=cI", letter.encode(), number) + data


def play(samples: Samples, letter: str = "A") -> bytes:
    """A last part of a hop is left out."""
    hops = len(samples) // HOP
    return order(letter, hops, samples[: hops * HOP].tobytes())


def power_up(clock_ms: int = 0, sample: int = 0) -> bytes:
    return order("P", clock_ms) + play(np.zeros(SETTLE_HOPS * HOP, np.int16)) + order("S", sample)


def typed(text: bytes) -> bytes:
    return order("T", len(text), text)


@dataclass(frozen=True)
class Run:
    texts: list[bytes]  # the log
    switchings: list[tuple[int, bool]]  # milliseconds since power-up, and the relay's new state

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
    pins = [text.split() for text in texts if text.startswith(b"pin ")]
    return Run(
        [text for text in texts if not text.startswith(b"pin ")],
        [(int(ms), level == b"1") for _, ms, level in pins],
    )
