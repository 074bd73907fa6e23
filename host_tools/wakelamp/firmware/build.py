"""Builds a lamp's firmware: its program, by PlatformIO or from a ready file, and its blocks."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from wakelamp.engine.cost import macs_per_s
from wakelamp.errors import InputError
from wakelamp.firmware import blocks, formats, generate, leaflet, uf2
from wakelamp.firmware import credits as notices
from wakelamp.lamp.boards import BOARDS
from wakelamp.lamp.definition import Lamp
from wakelamp.support import programs, storage
from wakelamp.support.cache import digest

SOURCES = Path(str(files("wakelamp_firmware")))
STOCK = SOURCES / "stock"  # in a release's wheels alone
FOLDER = Path("build/firmware")

Image = Literal["lamp", "recording", "portable"]  # the environments of `project.ini`


@dataclass(frozen=True)
class Firmware:
    uf2: Path
    elf: Path | None  # unless the program came from a ready file
    bin: Path | None  # for Arduino's bootloader
    hex: Path | None  # for a programmer
    credits: Path
    leaflet: Path
    flash_bytes: int
    ram_bytes: int  # with the stack
    macs_per_s: int


@dataclass(frozen=True)
class Program:
    flash: bytes
    elf: bytes | None = None


def _run_platformio(project: Path, image: Image, flash_start: int) -> Path:
    """Return the folder of the results."""
    shutil.copytree(SOURCES, project / "firmware", copy_function=shutil.copyfile)
    shutil.copyfile(SOURCES / "platform/project.ini", project / "platformio.ini")
    # The user's settings for other PlatformIO projects would move or change this build.
    variables = {key: value for key, value in os.environ.items() if "PLATFORMIO_" not in key}
    variables |= {
        "PLATFORMIO_SETTING_ENABLE_TELEMETRY": "no",
        "PLATFORMIO_DISABLE_UPGRADE_CHECK": "true",
        "WAKELAMP_FLASH_START": str(flash_start),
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


@cache
def _compiled(image: Image, flash_start: int) -> Program:
    with TemporaryDirectory(prefix="wakelamp-") as scratch:
        results = _run_platformio(Path(scratch), image, flash_start)
        return Program(*((results / f"program.{kind}").read_bytes() for kind in ("bin", "elf")))


def _stock_name(image: Image, flash_start: int) -> str:
    return f"{image}-{flash_start:x}.bin"


def write_stock(folder: Path) -> None:
    """Compile each board's programs, for a wheel to carry as `STOCK`."""
    images: tuple[Image, ...] = "lamp", "recording"
    starts = sorted({board.flash_start for board in BOARDS.values()})
    storage.write_all(
        (folder / _stock_name(*pair), _compiled(*pair).flash) for pair in product(images, starts)
    )


def program(lamp: Lamp, image: Image = "lamp", ready: Path | None = None) -> Program:
    """Take the program out of a UF2 file, or compile one, or with no compiler take the wheel's."""
    if ready:
        return Program(uf2.unpack(uf2.read(ready)))
    flash_start = lamp.hardware.facts.flash_start
    stock = STOCK / _stock_name(image, flash_start)
    if stock.exists() and not shutil.which(programs.COMPILER.name):
        return Program(stock.read_bytes())
    programs.require(programs.COMPILER)
    return _compiled(image, flash_start)


def _stamp_file(file: Path) -> Path:
    return file.with_name(f".{file.name}.stamp")


def _stamp(lamp: Lamp, file: bytes) -> bytes:
    """Return a digest of a UF2 file together with all that it should have been built from."""
    sources = sorted(path for path in SOURCES.rglob("*.*") if path.suffix != ".pyc")
    contents = [file, lamp.image, *map(Path.read_bytes, sources)]
    return digest(lamp.names, lamp.hardware.model_dump_json(), contents).encode()


def _is_in_build(path: Path) -> bool:
    """Whether it is from a build whose files have no stamps, as those of version 0.1 have not."""
    is_build = any(path.parent.glob(".*.uf2.stamp"))
    return is_build and not storage.is_stamped(path.with_suffix(".uf2"))


def up_to_date(lamp: Lamp, folder: Path, image: Image = "lamp") -> Path | None:
    """Return the UF2 file that `build` left in `folder`, unless building again would change it."""
    file = folder / f"{image}.uf2"
    try:
        return file if _stamp_file(file).read_bytes() == _stamp(lamp, file.read_bytes()) else None
    except FileNotFoundError:
        return None


def build(lamp: Lamp, folder: Path, image: Image = "lamp", ready: Path | None = None) -> Firmware:
    """Write IMAGE.uf2 and its kin, the C array and the papers. A failure leaves `folder` alone."""
    folder, code = folder.resolve(), program(lamp, image, ready)
    flash = blocks.link(code.flash, lamp)
    header, contents = blocks.linked_header(flash), formats.for_tools(flash)
    if code.elf:
        contents[".elf"] = formats.whole_elf(code.elf, flash)
    stem = "recording" if header.is_recording else image
    paths = {suffix: folder / f"{stem}{suffix}" for suffix in contents}
    outputs = {
        **{paths[suffix]: one for suffix, one in contents.items()},
        folder / generate.SOURCE_FILE: generate.source(lamp.image).encode(),
        folder / notices.FILE: notices.text(lamp.model.description).encode(),
        folder / leaflet.FILE: leaflet.page(lamp).encode(),
    }
    is_rebuild = _stamp_file(paths[".uf2"]).exists()
    # What an earlier build left would flash another lamp.
    stale = [folder / f"{stem}{suffix}" for suffix in (".elf", ".bin", ".hex") if is_rebuild]
    storage.write_outputs(outputs, is_ours=_is_in_build, stale=stale)
    storage.write_all([(_stamp_file(paths[".uf2"]), _stamp(lamp, contents[".uf2"]))])
    return Firmware(
        paths[".uf2"],
        paths.get(".elf"),
        paths.get(".bin"),
        paths.get(".hex"),
        folder / notices.FILE,
        folder / leaflet.FILE,
        header.flash_bytes,
        header.ram_bytes,
        macs_per_s(lamp.model.network),
    )


def uf2_bytes(lamp: Lamp, ready: Path | None = None) -> bytes:
    """Return the lamp's UF2 file. One that `build` has left here saves compiling."""
    code = program(lamp, ready=ready or up_to_date(lamp, FOLDER))
    return uf2.pack(blocks.link(code.flash, lamp), lamp.hardware.facts.flash_start)
