"""A step of setup.py: compiles the page's engine with Zig. Paths are from the project's root."""

import subprocess
import sys
from pathlib import Path

from setuptools import Command

ENGINE = Path("firmware/engine")
SOURCES = [
    *sorted(ENGINE.glob("*.c")),
    "host_tools/extension/g2p.c",
    "host_tools/webassembly/page.c",
]
EXPORTS = "malloc", "page_start", "page_feed", "wl_g2p_guess"
RESULT = "wakelamp/web/static/engine.wasm"


class BuildWebAssembly(Command):
    editable_mode = False  # setuptools sets it

    def initialize_options(self) -> None:
        self.build_lib = None

    def finalize_options(self) -> None:
        self.set_undefined_options("build_py", ("build_lib", "build_lib"))

    def run(self) -> None:
        result = Path("host_tools" if self.editable_mode else self.build_lib, RESULT)
        result.parent.mkdir(parents=True, exist_ok=True)
        command = [
            *(sys.executable, "-m", "ziglang", "cc", "-target", "wasm32-wasi"),
            *("-mexec-model=reactor", "-std=c11", "-O2", "-s", f"-I{ENGINE}"),
            *("-Wl,--import-symbols", *(f"-Wl,--export={name}" for name in EXPORTS)),
            *(*SOURCES, "-o", result),
        ]
        subprocess.run(command, check=True)
