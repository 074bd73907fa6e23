"""Labels out to a table or to Audacity's files, and back in once a person has checked them.

An export notes the version of each clip's labels. So an import can tell an edit from a row that
was left alone, and sees when the set has been corrected by someone else meanwhile.
"""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from wakelamp.audio.folders import files_under
from wakelamp.errors import InputError
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Clip, Dataset, labels_version
from wakelamp.recordings.labels import Label, audacity_bytes, checked, read_audacity
from wakelamp.support import tables
from wakelamp.support.ledger import Ledger
from wakelamp.support.storage import STATE_FOLDER, write_all
from wakelamp.support.text import encodable, listing, plain

NO_PHRASE = "(none)"
_REQUIRED = ("clip", "start_s", "end_s", "text")
_VERSIONS_FILE, _FORMAT = f"{STATE_FOLDER}/exported.json", 1
# A version begins with who made the labels. The letter also keeps it from looking like a number.
_MANUAL, _AUTOMATIC = "m", "a"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Imported:
    labels: tuple[Label, ...]
    exported: set[str]  # the versions that it began from. Empty for a file that a person made.
    is_checked: bool


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in tables.SUFFIXES


def _version(clip: Clip) -> str:
    return (_MANUAL if clip.has_manual_labels else _AUTOMATIC) + labels_version(clip, clip.labels)


def _names(clip: Clip) -> tuple[Path, Path]:
    """Return the paths of its audio and its labels within a folder for Audacity."""
    if not clip.label_file:
        return Path(f"{clip.id}.wav"), Path(f"{clip.id}.txt")
    sound = Path(*clip.path.parts[-1 - clip.id.count("/") :])
    return sound, sound.with_name(clip.label_file.name)


def _rows(clip: Clip) -> Iterator[list[tables.Cell]]:
    about = [clip.doubt, clip.speaker, clip.source, _version(clip)]
    for label in clip.labels or ():
        yield [clip.id, label.start_s, label.end_s, label.text, *about]
    if not clip.labels:
        yield [clip.id, None, None, None if clip.labels is None else NO_PHRASE, *about]


def export_labels(clips: Sequence[Clip], target: Path) -> None:
    """Write a table, or else a folder with a WAV file and a label file for each clip."""
    if target.is_file() or (target.is_dir() and files_under(target)):
        raise InputError(f"{target}: exists, and may hold your corrections. Delete it, or rename.")
    if _is_table(target):
        rows = (row for clip in clips for row in _rows(clip))
        tables.write(target, [*_REQUIRED, "doubt", "speaker", "source", "version"], rows)
        return
    if target.suffix.lower() == ".txt":
        raise InputError(f"{target}: each clip has a label file of its own. Name a folder.")
    versions = {"format": _FORMAT, "versions": {clip.id: _version(clip) for clip in clips}}
    files: list[tuple[Path, bytes | Path]] = []
    for clip in clips:
        sound, labels = _names(clip)
        files.append((target / sound, clip.path))
        if clip.labels is not None:
            files.append((target / labels, audacity_bytes(clip.labels)))
    write_all([(target / _VERSIONS_FILE, json.dumps(versions).encode()), *files] if clips else [])


def _row_label(row: tables.Row, clip: Clip) -> Label | None:
    """A row with an end alone is a point label."""
    text = plain(row.text("text"))
    has_times = row.text("start_s") or row.text("end_s")
    if text == NO_PHRASE or not (has_times or text):
        return None
    end_s = row.number("end_s")
    start_s = row.number("start_s") if row.text("start_s") else end_s
    return checked(row.place, Label(start_s, end_s, text), clip.duration_s)


def _from_table(data: Dataset, path: Path) -> dict[Clip, _Imported]:
    table, rows = tables.read(path, _REQUIRED), defaultdict(list)
    advice = "Delete the row, or export the labels again."
    for row in table.rows:
        rows[data.named(row.text("clip"), row.place, advice)].append(row)
    found = {}
    for clip, own in rows.items():
        labels = tuple(sorted({label for row in own if (label := _row_label(row, clip))}))
        if labels or any(plain(row.text("text")) == NO_PHRASE for row in own):
            is_checked = "doubt" in table.headings and not any(row.text("doubt") for row in own)
            versions = {plain(row.text("version")) for row in own} - {""}
            found[clip] = _Imported(labels, versions, is_checked)
    return found


def _exported_versions(folder: Path) -> dict[str, str]:
    try:
        stored = json.loads((folder / _VERSIONS_FILE).read_bytes())
        return dict(stored["versions"]) if stored["format"] == _FORMAT else {}
    except (FileNotFoundError, ValueError, RecursionError, KeyError, TypeError):
        return {}  # its files count as a person's own


def _from_audacity(data: Dataset, path: Path) -> dict[Clip, _Imported]:
    exact: dict[str, Clip] = {}
    for clip in data.clips:
        sound, labels_file = _names(clip)
        exact |= dict.fromkeys([f"{sound.as_posix()}.txt", labels_file.as_posix()], clip)
    clips = {plain(encodable(name)): clip for name, clip in exact.items()} | exact
    files = files_under(path) if path.is_dir() else [*filter(Path.is_file, [path])]
    folder = path.parent if path.is_file() else path
    if not (files := [file for file in files if file.suffix.lower() == ".txt"]):
        raise InputError(f"{path}: is not a table, and holds no label files. Check the path.")
    found, versions = {}, _exported_versions(folder)
    for file in files:
        name = file.relative_to(folder).as_posix()
        if not (named := clips.get(name) or clips.get(plain(encodable(name)))):
            raise InputError(
                f"{file}: {data.folder} has no clip of that name. Name it as its audio is named."
            )
        if named in found:
            raise InputError(f"{file}: is the second label file of {named.id}. Keep one.")
        exported = {versions[named.id]} if named.id in versions else set()
        found[named] = _Imported(read_audacity(file, named.duration_s), exported, is_checked=True)
    return found


def _completed(clip: Clip, labels: Sequence[Label]) -> list[Label]:
    only = clip.said[0] if len(clip.said) == 1 else ""  # what a label with no words must be
    return [replace(label, text=label.text or only) for label in labels]


def _merge(
    clip: Clip, edit: _Imported, history: Ledger, place: str, *, overwrite: bool
) -> Literal["same", "new", "stale", "conflict"]:
    """Compare what came back from `place` with what was exported, and with what the set has."""
    typed, now = labels_version(clip, edit.labels), labels_version(clip, clip.labels)
    new = labels_version(clip, _completed(clip, edit.labels))
    bases = {version[1:] for version in edit.exported}
    if now in (typed, new):
        return "new" if clip.doubt and edit.is_checked else "same"
    if typed in bases:  # not edited, though a person's labels may fill a set that is made anew
        return "new" if _MANUAL + typed in edit.exported and not clip.has_manual_labels else "stale"
    if overwrite or now in bases or not clip.has_manual_labels:
        return "new"
    if ("replaced", new) in history:
        return "stale"
    is_follow_up = (place, now) in history
    return "conflict" if (bases or ("corrected", now) in history) and not is_follow_up else "new"


def import_labels(data: Dataset, source: Path, *, overwrite: bool) -> list[Clip]:
    """Store what a person changed or confirmed, and return those clips. A fault stores nothing.

    With `overwrite`, an edit wins over a correction that it did not begin from.
    """
    history, place = dataset.history(data), str(source.resolve())
    imported = (_from_table if _is_table(source) else _from_audacity)(data, source)
    merges = {
        clip: _merge(clip, one, history, place, overwrite=overwrite)
        for clip, one in imported.items()
    }
    if conflicts := [clip.id for clip in merges if merges[clip] == "conflict"]:
        raise InputError(
            f"{source}: changes labels that were corrected differently elsewhere, so nothing was "
            f"stored: {listing(conflicts, 10)}. Leave those clips out, or add --overwrite."
        )
    if stale := [clip.id for clip in merges if merges[clip] == "stale"]:
        _log.warning(
            "The set has newer labels than %s, and keeps them: %s.", source, listing(stale, 10)
        )
    changes = {x: _completed(x, imported[x].labels) for x in merges if merges[x] == "new"}
    for clip, labels in changes.items():
        history.add((place, labels_version(clip, labels)))
    return dataset.replace_labels(changes, history)
