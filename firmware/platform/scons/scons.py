"""What PlatformIO runs to start a build. SCons is plain Python, so Wakelamp's copy serves any."""

import runpy
import subprocess
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

if not find_spec("SCons"):
    helper = runpy.run_path(str(Path(__file__).resolve().parents[1] / "environment.py"))
    question = "import SCons, sys; sys.stdout.buffer.write(SCons.__file__.encode())"
    file = subprocess.check_output([helper["wakelamp_python"](), "-c", question]).decode()
    # Only this package: the others there may be for another version of Python.
    spec = spec_from_file_location("SCons", file)
    sys.modules["SCons"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["SCons"])

from SCons.Script import main

main()
