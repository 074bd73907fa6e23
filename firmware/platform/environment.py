"""Finds the Python that has Wakelamp. PlatformIO may have been installed for another."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path


def wakelamp_python() -> str:
    """Try this one, the project's .venv, and the environment of the `wakelamp` on the PATH."""
    if find_spec("wakelamp"):
        return sys.executable
    folders = [Path(".venv", "Scripts" if os.name == "nt" else "bin").absolute()]
    if program := shutil.which("wakelamp"):
        folders.append(Path(program).resolve().parent)
    for folder in folders:
        if shutil.which("wakelamp", path=folder) and (found := shutil.which("python", path=folder)):
            return found
    sys.exit("Wakelamp was not found. Run `make setup-demo` here, or put `wakelamp` on the PATH.")
