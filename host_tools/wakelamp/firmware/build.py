"""Builds a lamp's firmware with PlatformIO, in a scratch copy of the sources."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from wakelamp.engine.cost import macs_per_s
from wakelamp.errors import InputError
from wakelamp.firmware import credits as notices
from wakelamp.firmware import generate
from wakelamp.lamp.definition import Lamp
from wakelamp.support import programs, storage
from wakelamp.support.cache import digest

SOURCES = Path(str(files("wakelamp_firmware")))
FOLDER = Path("build/firmware")

Image = Literal["lamp", "recording", "portable"]  # the environments of `project.ini`


@dataclass(frozen=True)
class Firmware:
    uf2: Path
    elf: Path
    credits: Path
    flash_bytes: int
    ram_bytes: int  # with the stack
    macs_per_s: int


def _compile(project: Path, image: Image) -> Path:
    """Return the folder of the results."""
    programs.require(programs.COMPILER)
    shutil.copytree(SOURCES, project / "firmware", copy_function=shutil.copyfile)
    shutil.copyfile(SOURCES / "platform/project.ini", project / "platformio.ini")
    # The user's settings for other PlatformIO projects would move or change this build.
    variables = {key: value for key, value in os.environ.items() if "PLATFORMIO_" not in key}
    variables |= {
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
        "WAKELAMP_GENERATED": str(project / "generated"),
    }
    command = [sys.executable, "-m", "platformio", "run", "--silent", "--environment", image]
    done = subprocess.run(command, cwd=project, env=variables, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.stderr.write(done.stdout.decode(errors="replace"))
        raise InputError(
            "The firmware did not compile: see above. It needs arm-none-eabi-gcc with newlib "
            "(on Debian or Ubuntu, libnewlib-arm-none-eabi)."
        )
    return project / ".pio/build" / image


def _sizes(elf: Path) -> tuple[int, int]:
    """Return the bytes of flash and of RAM."""
    table = subprocess.check_output(["arm-none-eabi-size", elf.name], cwd=elf.parent, text=True)
    code, initialised, zeroed = map(int, table.splitlines()[1].split()[:3])
    return code + initialised, initialised + zeroed


def _stamp_file(uf2: Path) -> Path:
    return uf2.with_name(f".{uf2.name}.stamp")


def _stamp(lamp: Lamp, uf2: bytes) -> bytes:
    """Return a digest of a UF2 file together with all that it should have been built from."""
    sources = sorted(path for path in SOURCES.rglob("*.*") if path.suffix != ".pyc")
    return digest(generate.source(lamp), [uf2, *map(Path.read_bytes, sources)]).encode()


def _is_in_build(path: Path) -> bool:
    return any(path.parent.glob(".*.uf2.stamp"))


def up_to_date(lamp: Lamp, folder: Path, image: Image = "lamp") -> Path | None:
    """Return the UF2 file that `build` left in `folder`, unless building again would change it."""
    uf2 = folder / f"{image}.uf2"
    try:
        return uf2 if _stamp_file(uf2).read_bytes() == _stamp(lamp, uf2.read_bytes()) else None
    except FileNotFoundError:
        return None


def build(lamp: Lamp, folder: Path, image: Image = "lamp") -> Firmware:
    """Write IMAGE.uf2, IMAGE.elf, the C array and the credits. A failure leaves `folder` alone."""
    names = f"{image}.uf2", f"{image}.elf", generate.SOURCE_FILE, notices.FILE
    uf2, elf, source, credits_file = paths = [folder.resolve() / name for name in names]
    storage.check_outputs(paths, is_ours=_is_in_build)
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        project = Path(scratch)
        generate.write(lamp, project / "generated")
        results = _compile(project, image)
        sizes = _sizes(results / "firmware.elf")
        outputs = {
            uf2: (results / "firmware.uf2").read_bytes(),
            elf: (results / "firmware.elf").read_bytes(),
            source: generate.source(lamp).encode(),
            credits_file: notices.text(lamp.model.description).encode(),
        }
    storage.write_outputs(outputs, is_ours=_is_in_build)
    storage.write_all([(_stamp_file(uf2), _stamp(lamp, outputs[uf2]))])
    return Firmware(uf2, elf, credits_file, *sizes, macs_per_s(lamp.model.network))


def uf2_bytes(lamp: Lamp) -> bytes:
    """Build the lamp, and keep nothing but its UF2 file."""
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        return build(lamp, Path(scratch)).uf2.read_bytes()
