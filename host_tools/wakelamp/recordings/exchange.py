"""Labels out to a table or to Audacity's files, and back in once a person has checked them."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from wakelamp.audio.folders import files_under
from wakelamp.errors import InputError
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Clip, Dataset
from wakelamp.recordings.labels import Label, checked, read_audacity, write_audacity
from wakelamp.support import tables
from wakelamp.support.text import plain

NO_PHRASE = "(none)"
_REQUIRED = ("clip", "start_s", "end_s", "text")

_Checked = dict[str, tuple[Label, ...]]  # by the clip's id


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in tables.SUFFIXES


def _stem(clip: Clip) -> str:
    """Name a clip's files for Audacity. In a plain folder, an id is a path."""
    return clip.id if clip.sha256 else PurePosixPath(clip.id).with_suffix("").as_posix()


def _rows(clip: Clip) -> Iterator[list[tables.Cell]]:
    about = [clip.doubt, clip.speaker, clip.source]
    for label in clip.labels or ():
        yield [clip.id, label.start_s, label.end_s, label.text, *about]
    if not clip.labels:
        yield [clip.id, None, None, None if clip.labels is None else NO_PHRASE, *about]


def export(clips: Sequence[Clip], target: Path) -> None:
    """Write a table, or else a folder with a WAV file and a label file for each clip."""
    if target.is_file() or (target.is_dir() and files_under(target)):
        raise InputError(f"{target}: exists, and may hold your corrections. Delete it, or rename.")
    if _is_table(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        rows = (row for clip in clips for row in _rows(clip))
        tables.write(target, [*_REQUIRED, "doubt", "speaker", "source"], rows)
        return
    if target.suffix.lower() == ".txt":
        raise InputError(f"{target}: each clip has a label file of its own. Name a folder.")
    for clip in clips:
        sound = target / f"{_stem(clip)}{clip.path.suffix}"
        sound.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(clip.path, sound)
        if clip.labels is not None:
            write_audacity(sound.with_suffix(".txt"), clip.labels)


def _row_label(row: tables.Row, clip: Clip) -> Label | None:
    """A row with an end alone is a point label."""
    text = plain(row.text("text"))
    has_times = row.text("start_s") or row.text("end_s")
    if text == NO_PHRASE or not (has_times or text):
        return None
    end_s = row.number("end_s")
    start_s = row.number("start_s") if row.text("start_s") else end_s
    return checked(row.place, Label(start_s, end_s, text), clip.duration_s)


def _from_table(data: Dataset, path: Path) -> _Checked:
    clips = {plain(clip.id): clip for clip in data.clips}
    table = tables.read(path, _REQUIRED)
    rows = defaultdict(list)
    for row in table.rows:
        if plain(row.text("clip")) not in clips:
            raise InputError(
                f'{row.place}: {data.folder} has no clip "{row.text("clip")}". Delete the row, '
                "or export the labels again."
            )
        rows[clips[plain(row.text("clip"))]].append(row)
    found = {}
    for clip, own in rows.items():
        labels = tuple(sorted({label for row in own if (label := _row_label(row, clip))}))
        is_blank = not labels and all(plain(row.text("text")) != NO_PHRASE for row in own)
        is_confirmed = "doubt" in table.headings and not any(row.text("doubt") for row in own)
        if not is_blank and (labels != clip.labels or (clip.doubt and is_confirmed)):
            found[clip.id] = labels
    return found


def _from_audacity(data: Dataset, path: Path) -> _Checked:
    clips = {plain(_stem(clip)): clip for clip in data.clips}
    files = files_under(path) if path.is_dir() else [*filter(Path.is_file, [path])]
    folder = path.parent if path.is_file() else path
    if not (files := [file for file in files if file.suffix.lower() == ".txt"]):
        raise InputError(f"{path}: is not a table, and holds no label files. Check the path.")
    found = {}
    for file in files:
        name = plain(file.relative_to(folder).with_suffix("").as_posix())
        if not (clip := clips.get(name) or clips.get(name.removesuffix(".wav"))):
            raise InputError(
                f"{file}: {data.folder} has no clip of that name. Name it as its audio is named."
            )
        labels = read_audacity(file, clip.duration_s)
        if labels != clip.labels or clip.doubt:
            found[clip.id] = labels
    return found


def take_in(data: Dataset, source: Path) -> list[Clip]:
    """Store what a person changed or confirmed, and return those clips. A fault stores nothing."""
    found = (_from_table if _is_table(source) else _from_audacity)(data, source)
    changed = []
    for clip in (clip for clip in data.clips if clip.id in found):
        only = clip.said[0] if len(clip.said) == 1 else ""  # what a label with no words must be
        labels = [replace(label, text=label.text or only) for label in found[clip.id]]
        changed.append(dataset.replace_labels(data, clip, labels))
    return changed
