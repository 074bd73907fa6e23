"""Finds the files in a user's folder."""

import os
from pathlib import Path

from wakelamp.audio.files import is_audio
from wakelamp.errors import InputError


def files_under(folder: Path) -> list[Path]:
    """Return the files at any depth, without those that systems hide, such as macOS's `._x.wav`."""
    if not folder.is_dir():
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise InputError(f"{folder}: {cause}. Give a folder of recordings.")
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(found)


def audio_under(folder: Path) -> list[Path]:
    found = [*filter(is_audio, files_under(folder))]
    if not found:
        raise InputError(f"{folder}: holds no audio. Give a folder of WAV, FLAC, MP3, M4A or Ogg.")
    return found
