"""Builds the network for Xtensa, and runs it under QEMU.

Debian has only the ESP8266's compiler. An ESP32-S3 has all of that chip's instructions, and more.
"""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wakelamp.firmware.build import SOURCES

_ENGINE = SOURCES / "engine"


def compile_network(program: Path, level: str = "-O2") -> Path:
    sources = [_ENGINE / name for name in ("network.c", "kernels.c", "sums.c")]
    sources.append(Path(__file__).with_name("run_network.c"))
    headers = ["-isystem", "/usr/include/newlib", f"-I{_ENGINE}"]
    # Without the last flag, the loop in our own `memset` would become a call to `memset`.
    bare = ["-nostdlib", "-Wl,--entry=run", "-fno-tree-loop-distribute-patterns"]
    command = ["xtensa-lx106-elf-gcc", level, *headers, *bare, *map(str, sources), "-lgcc"]
    subprocess.run([*command, "-o", program], check=True)
    return program


def run_network(
    program: Path, image: bytes, inputs: NDArray[np.int8], options: Sequence[str] = ()
) -> bytes:
    """Return each step's logits and heads. `options` are QEMU's."""
    given = len(image).to_bytes(4, "little") + image + inputs.tobytes()
    return subprocess.check_output(["qemu-xtensa", "-cpu", "lx106", *options, program], input=given)
