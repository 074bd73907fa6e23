"""Python for any system: for its headers, and to test with."""

from pathlib import Path

from wakelamp.support import conda
from wakelamp.support.cache import cache_folder

OLDEST = "3.11.15"  # that the wheels serve


def python_folder(system: str, version: str = OLDEST) -> Path:
    """`system` is conda's name for it, such as "win-64"."""
    prefix = cache_folder("pythons") / f"{system}-{version}"
    if not prefix.exists():
        conda.fetch("python", version, prefix, system)
    return prefix
