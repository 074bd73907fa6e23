"""Where corpora, voices and the emulator are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """Return a folder under `WAKELAMP_CACHE` or the user's cache, made if it is missing."""
    folder = Path(os.environ.get("WAKELAMP_CACHE") or user_cache_path("wakelamp")) / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()
