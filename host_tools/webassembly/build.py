"""A step of setup.py: compiles the page's C with Zig. Paths are from the project's root."""

import subprocess
import sys
from pathlib import Path

from setuptools import Command

FIRMWARE = Path("firmware")
INCLUDES = [FIRMWARE / name for name in ("engine", "lamp", "storage", "teaching")]
RESULTS = "wakelamp/web/static"

# Each module's sources, and the functions that it gives the page.
MODULES = {
    "engine.wasm": (
        [
            *sorted(FIRMWARE.glob("engine/*.c")),
            "host_tools/extension/g2p.c",
            "host_tools/webassembly/page.c",
        ],
        ["malloc", "free", "page_start", "page_retune", "page_feed", "page_learn", "wl_g2p_guess"],
    ),
    "light.wasm": (
        [FIRMWARE / "lamp/light.c", "host_tools/webassembly/page_light.c"],
        ["page_light_start", "page_light_obey", "page_light_advance"],
    ),
}


class BuildWebAssembly(Command):
    editable_mode = False  # setuptools sets it

    def initialize_options(self) -> None:
        self.build_lib = None

    def finalize_options(self) -> None:
        self.set_undefined_options("build_py", ("build_lib", "build_lib"))

    def run(self) -> None:
        folder = Path("host_tools" if self.editable_mode else self.build_lib, RESULTS)
        folder.mkdir(parents=True, exist_ok=True)
        for name, (sources, exports) in MODULES.items():
            command = [
                *(sys.executable, "-m", "ziglang", "cc", "-target", "wasm32-wasi"),
                *("-mexec-model=reactor", "-std=c11", "-O2", "-s"),
                *(f"-I{include}" for include in INCLUDES),
                *("-Wl,--import-symbols", *(f"-Wl,--export={one}" for one in exports)),
                *(*sources, "-o", folder / name),
            ]
            subprocess.run(command, check=True)
