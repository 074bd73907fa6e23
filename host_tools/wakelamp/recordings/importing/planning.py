"""Settles what is known of each file before any is stored: from its row, options and folder."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.recordings import consent, dataset
from wakelamp.recordings.dataset import SPLITS, Notes, identity
from wakelamp.recordings.folders import label_files, recordings_under, without_sets
from wakelamp.recordings.importing import sheet
from wakelamp.recordings.importing.layout import Folders, check_speakers
from wakelamp.recordings.importing.sheet import Description
from wakelamp.support import tables
from wakelamp.support.text import listing, plain

_MOST_LISTED = 40


@dataclass(frozen=True)
class Sheet:
    path: Path
    yes: Sequence[str]  # the consent cells that the user declares to mean so
    no: Sequence[str]
    unrelated: Sequence[str]  # columns and tabs that the user declares not to be about consent


@dataclass(frozen=True)
class Entry:
    path: Path
    label_file: Path  # which may not exist
    notes: Notes
    is_speaker_guessed: bool  # from its folder, so it replaces no stored name


def _recordings(sources: Sequence[Path]) -> dict[Path, tuple[Path, Folders]]:
    """Return each one's label file, and its folders within its source."""
    files = [source for source in sources if source.is_file()]
    for file in files:
        without_sets(file, [file], "Import the file that it came from.")
    singles = label_files(files)
    found: dict[Path, tuple[Path, Folders]] = {}
    for source in sources:
        if dataset.is_stored(source):
            raise InputError(f"{source}: is a data set. Give the recordings first, the set last.")
        own = {source: singles[source]} if source in singles else recordings_under(source)
        found |= {path: (own[path], path.relative_to(source).parts[:-1]) for path in own}
    return found


def _notes(given: Notes, row: Description) -> Notes:
    said, wanted = plain(row.cells.get("said", "")), tables.key(row.cells.get("split", ""))
    return replace(
        given,
        speaker=row.cells.get("speaker") or given.speaker,
        microphone=row.cells.get("microphone") or given.microphone,
        tags=tuple(dict.fromkeys([*given.tags, *row.tags])),
        said=(said,) if said else given.said,
        labels=None if said else given.labels,
        split=next((split for split in SPLITS if tables.key(split) == wanted), given.split),
    )


def _answers(
    entries: list[Entry], rows: dict[Path, Description], table: Sheet, folder: Path
) -> dict[Path, str]:
    """Where a sheet asks for consent, each new file needs a clear answer."""
    stored = dataset.read(folder).listed.clips if dataset.is_stored(folder) else ()
    known = {clip.source for clip in stored}
    cells, answers = {}, {}
    for entry in entries:
        row = rows.get(entry.path, Description())
        if row.answers or not (entry.notes.consent or entry.notes.source in known):
            cells[entry] = row.answers or [""]
    read = {x: consent.of_cell(x, table.yes, table.no) for own in cells.values() for x in own}
    said = {(identity(entry.notes.speaker), read[x]) for entry, own in cells.items() for x in own}
    refusers = {who for who, answer in said if who and answer == consent.NO}
    refusers -= {who for who, answer in said if answer not in (None, consent.NO)}
    unclear: Counter[str] = Counter()
    for entry, own in cells.items():
        has_refused = identity(entry.notes.speaker) in refusers and not any(own)
        if has_refused or consent.NO in map(read.get, own):
            answers[entry.path] = consent.NO
            continue
        unclear.update(cell or consent.BLANK for cell in own if not read[cell])
        parts = [(read[cell] or "").partition(": ")[2] for cell in own]
        reference = ", ".join(filter(None, parts + rows.get(entry.path, Description()).references))
        answers[entry.path] = f"{consent.YES}: {reference}" if reference else consent.YES
    if unclear:
        counted = [f'"{cell}" ({count})' for cell, count in unclear.most_common()]
        raise InputError(
            f"{table.path}: consent is not a clear yes or no, so nothing was imported: "
            f"{listing(counted, _MOST_LISTED)}. Write yes or no for each file, or say what each "
            'value means with --yes VALUE or --no VALUE. In --yes "form *", the star stands for '
            "a number or a date, and for no further words."
        )
    return answers


def _answered(entry: Entry, answer: str | None) -> Entry:
    """Every yes that comes this far is a clear one, or was declared."""
    is_yes = answer not in (None, consent.NO)
    return replace(entry, notes=replace(entry.notes, consent=answer, consent_confirmed=is_yes))


def plan(
    sources: Sequence[Path], folder: Path, given: Notes, table: Sheet | None, level: int | None
) -> list[Entry]:
    """`level` is that of the speakers' folders: 0 for none, None for the first if that is clear."""
    recordings = _recordings(sources)
    rows = sheet.read(table.path, recordings, table.unrelated) if table else {}
    saved = table.path.stat().st_mtime if table else None
    at = 1 if level is None else level
    entries = []
    for path, (label_file, folders) in recordings.items():
        notes = replace(given, source=str(path.parent.resolve() / path.name))
        if path in rows:
            notes = replace(_notes(notes, rows[path]), sheet_saved=saved)
        if is_from_folder := not notes.speaker and 0 < at <= len(folders):
            notes = replace(notes, speaker=folders[at - 1])
        entries.append(Entry(path, label_file, notes, is_from_folder and level is None))
    guessed = [recordings[entry.path][1] for entry in entries if entry.is_speaker_guessed]
    check_speakers(guessed, is_background=given.labels == ())
    is_asked = any(row.answers for row in rows.values())
    answers = _answers(entries, rows, table, folder) if table and is_asked else {}
    return [_answered(one, answers.get(one.path, one.notes.consent)) for one in entries]
