"""Finds the recordings in a plain folder, and the label file of each."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from wakelamp.audio.files import is_audio
from wakelamp.audio.folders import audio_under, files_under
from wakelamp.errors import InputError
from wakelamp.support.tables import read_text

MARKER_FILE, CLIPS_FOLDER = "dataset.json", "clips"  # of a stored set, which is no plain folder

_log = logging.getLogger(__name__)


def label_files(recordings: Sequence[Path]) -> dict[Path, Path]:
    """Return where each one's labels are, or would be. x.wav beside x.m4a has x.wav.txt."""
    namesakes = defaultdict(list)
    for folder in {path.parent for path in recordings}:
        for path in folder.iterdir():
            namesakes[folder, path.stem.casefold()].append(path)
    found = {}
    for path in recordings:
        places = [path.with_name(f"{path.stem}.{ending}") for ending in ("txt", "TXT")]
        own = path.with_name(f"{path.name}.txt")
        found[path] = next(filter(Path.is_file, [*places, own]), places[0])
        for other in namesakes[path.parent, path.stem.casefold()]:
            # Whether capitals tell two names apart is for the file system to say.
            is_namesake = other.suffix != path.suffix and other.with_stem(path.stem).exists()
            if is_namesake and is_audio(other):
                if found[path] != own and found[path].is_file():
                    raise InputError(
                        f"{found[path]}: may hold the labels of {path.name} or of {other.name}. "
                        f"Name it {own.name} or {other.name}.txt."
                    )
                found[path] = own
    return found


def unlabelled_marker(recording: Path) -> Path:
    """In a plain folder, this keeps a file in which `label` found nothing from being background."""
    return recording.with_name(f"{recording.name}.unlabelled")


def _holds_labels(path: Path) -> bool:
    try:
        return bool(re.match(r"[\d.,]+\t[\d.,]+\s", read_text(path)))
    except InputError:
        return False


def set_of(path: Path) -> Path | None:
    """Return the stored set that this file is a clip of."""
    clips = path.absolute().parent
    is_clip = clips.name == CLIPS_FOLDER and clips.with_name(MARKER_FILE).is_file()
    return clips.parent if is_clip else None


def without_sets(folder: Path, recordings: list[Path], advice: str = "Name the set.") -> list[Path]:
    """As plain audio, a stored clip would lose its speaker, consent and labels."""
    sets = {path: set_of(path) for path in recordings}
    if all(sets.values()):
        raise InputError(
            f"{folder}: its audio belongs to the data set {sets[recordings[0]]}. {advice}"
        )
    for stored in sorted(set(filter(None, sets.values()))):
        _log.warning("%s: is a data set of its own, and is left out.", stored)
    return [path for path in recordings if not sets[path]]


def background_under(folder: Path) -> list[Path]:
    """Return audio to mix in. That gets cached or copied, where no removal could reach a voice."""
    return without_sets(folder, audio_under(folder), "Give a plain folder of audio instead.")


def recordings_under(folder: Path) -> dict[Path, Path]:
    """Return each audio file's label file. Labels that belong to none are refused."""
    if folder.is_file():
        return label_files(without_sets(folder, [folder]))
    recordings = label_files(without_sets(folder, audio_under(folder)))
    # Folded, since a file system that ignores case finds x.TXT under the name x.txt.
    owned = {str(path).casefold() for path in recordings.values() if path.is_file()}
    for path in files_under(folder):
        is_stray = path.suffix.lower() == ".txt" and str(path).casefold() not in owned
        if is_stray and not set_of(path) and _holds_labels(path):
            raise InputError(
                f"{path}: holds labels, but no recording beside it has that name. "
                "Name it as its recording is named, capitals included, with .txt at the end."
            )
    return recordings
