"""Compiles the engine's Python extension for each system, with Zig's C compiler."""

import runpy
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wheels.pythons import python_folder

ROOT = Path(__file__).parents[1]
ZIG = [sys.executable, "-m", "ziglang", "cc"]


@dataclass(frozen=True)
class Target:
    system: str  # conda's name for it
    triple: str  # Zig's, with the oldest glibc or macOS that the tag promises
    tag: str


TARGETS = (
    Target("linux-64", "x86_64-linux-gnu.2.17", "manylinux_2_17_x86_64"),
    Target("linux-aarch64", "aarch64-linux-gnu.2.17", "manylinux_2_17_aarch64"),
    Target("win-64", "x86_64-windows-gnu", "win_amd64"),
    Target("osx-arm64", "aarch64-macos.14.0", "macosx_14_0_arm64"),
    Target("osx-64", "x86_64-macos.14.0", "macosx_14_0_x86_64"),
)


def compile_extension(target: Target, package: Path) -> None:
    """Write it into the folder of the `wakelamp` package."""
    python = python_folder(target.system)
    name, linking = "_engine.abi3.so", []
    if target.system == "win-64":
        name, linking = "_engine.pyd", [str(python / "libs/python3.lib")]
    elif target.system.startswith("osx"):
        linking = ["-Wl,-undefined,dynamic_lookup"]  # Python's symbols are its program's
    with TemporaryDirectory() as scratch, chdir(ROOT), redirect_stdout(None):  # cffi chatters
        recipe = runpy.run_path("host_tools/extension/build.py")
        glue, built = Path(scratch, "glue.c"), Path(scratch, name)
        recipe["builder"].emit_c_code(str(glue))
        headers = [recipe["ENGINE"], recipe["HERE"], next(python.rglob("Python.h")).parent]
        command = [
            *(*ZIG, "-target", target.triple, "-shared", "-s", *recipe["FLAGS"]),
            *("-DPy_LIMITED_API=0x030B0000", *(f"-I{folder}" for folder in headers)),
            *(glue, *recipe["paths"]("*.c"), *linking, "-o", built),
        ]
        subprocess.run(command, check=True)
        (package / name).write_bytes(built.read_bytes())
