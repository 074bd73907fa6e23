"""Builds one wheel, adds the stock firmware, and gives a copy each system's extension and tag."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from wakelamp.firmware.build import STOCK, write_stock
from wheels.extension import ROOT, Target, compile_extension


def _run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], stdout=subprocess.DEVNULL, check=True)


def _contents(scratch: Path, out: Path) -> Path:
    """Write the source archive, and return what a wheel of it holds, less the extension."""
    pins = "--build-constraints", ROOT / "constraints.txt"
    _run("uv", "build", ROOT, "--quiet", "--python", sys.executable, *pins, "--out-dir", scratch)
    shutil.copy(next(scratch.glob("*.tar.gz")), out)
    _run("wheel", "unpack", next(scratch.glob("*.whl")), "--dest", scratch / "unpacked")
    [contents] = (scratch / "unpacked").iterdir()
    next(contents.glob("wakelamp/_engine.*")).unlink()
    return contents


def build(targets: Iterable[Target], out: Path) -> Iterator[Path]:
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        common = _contents(Path(scratch), out)
        write_stock(common / "wakelamp_firmware" / STOCK.name)
        for target in targets:
            folder = Path(scratch, target.system)
            shutil.copytree(common, folder / "contents")
            compile_extension(target, folder / "contents/wakelamp")
            _run("wheel", "pack", folder / "contents", "--dest-dir", folder)
            _run("wheel", "tags", "--remove", "--platform-tag", target.tag, *folder.glob("*.whl"))
            [wheel] = folder.glob("*.whl")
            yield Path(shutil.copy(wheel, out))
