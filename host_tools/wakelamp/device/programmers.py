"""The makers' own programs, for the boards that show no drive."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from wakelamp.errors import InputError
from wakelamp.support.chip import CHIP

_SOURCES = {
    "bossac": "Put the one from Arduino's Mbed OS Nano core on the PATH: no other knows this chip.",
    "pyocd": "Run `pip install pyocd`, or give lamp.hex to your own programmer.",
}


def require(program: str) -> None:
    if not shutil.which(program):
        raise InputError(f"{program} is not installed, so nothing was written. {_SOURCES[program]}")


def _run(command: list[str], name: str, contents: bytes) -> None:
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        Path(scratch, name).write_bytes(contents)
        done = subprocess.run(
            command, cwd=scratch, capture_output=True, stdin=subprocess.DEVNULL, check=False
        )
    if done.returncode != 0:
        said = (done.stdout + done.stderr).decode(errors="replace").strip().splitlines()
        raise InputError(
            f"{command[0]} failed ({said[-1] if said else 'it did not say why'}). Check the cable. "
            f"{_SOURCES['bossac'] if command[0] == 'bossac' else 'Check the probe too.'}"
        )


def bossac(port: str, binary: bytes) -> None:
    """With the options that Arduino's own upload gives it."""
    options = [f"--port={port}", "-U", "-i", "-e", "-w", "lamp.bin", "-R"]
    _run(["bossac", *options], "lamp.bin", binary)


def pyocd(intel_hex: bytes) -> None:
    """The pages that the lamp stores in are left alone. A locked chip is erased whole first."""
    options = ["--target", CHIP.pyocd_target, "--erase", "sector", "--no-wait", "lamp.hex"]
    _run(["pyocd", "flash", *options], "lamp.hex", intel_hex)
