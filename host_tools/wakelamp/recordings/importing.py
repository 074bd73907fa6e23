"""Brings audio files into a stored set, with what is known of them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.recordings import dataset, duplicates
from wakelamp.recordings.dataset import SPLITS, Clip, Notes
from wakelamp.recordings.labels import read_audacity
from wakelamp.recordings.speakers import SpeakerIndex, is_refusal
from wakelamp.support import tables
from wakelamp.support.text import plain

_COLUMNS = ("file", "speaker", "microphone", "consent", "tags", "said", "split")

Plan = dict[Path, Notes]


@dataclass(frozen=True)
class Outcome:
    path: Path
    kind: Literal["imported", "updated", "skipped", "refused"]
    clip: Clip | None = None
    reason: str | None = None  # why it was skipped or refused


def _files(sources: Sequence[Path], given: Notes, *, speaker_folders: bool) -> Plan:
    found = {}
    for source in sources:
        if dataset.is_stored(source):
            raise InputError(f"{source}: is a data set. Give the recordings first, the set last.")
        for path in [source] if source.is_file() else dataset.recordings_under(source):
            within = path.relative_to(source).parts
            folder = within[0] if speaker_folders and len(within) > 1 else None
            found[path] = replace(given, speaker=given.speaker or folder, source=str(path))
    return found


def _spelling(name: str) -> str:
    """A table may have a file's path or its name alone, in any case, and with either slash."""
    path = PurePosixPath(plain(name).replace("\\", "/")).as_posix()
    return path.lstrip("0") if path.isdecimal() else path  # a spreadsheet turns 007 into 7


def _spellings(path: Path) -> set[str]:
    whole = path.absolute()
    endings = (Path(*whole.parts[at:]) for at in range(len(whole.parts)))
    return {_spelling(str(name)) for end in (path, *endings) for name in (end, end.with_suffix(""))}


def _from_row(row: tables.Row, headings: dict[str, str], notes: Notes) -> Notes:
    wanted = tables.key(row.text("split"))
    split = next((split for split in SPLITS if tables.key(split) == wanted), None)
    if wanted and not split:
        raise InputError(f'{row.place}: split is "{row.text("split")}". Use {", ".join(SPLITS)}.')
    tags = [tag.strip() for tag in re.split("[;,]", row.text("tags")) if tag.strip()]
    others = (column for column in headings if column not in _COLUMNS and row.text(column))
    tags += [f"{plain(headings[column])}={row.text(column)}" for column in others]
    return replace(
        notes,
        speaker=row.text("speaker") or notes.speaker,
        microphone=row.text("microphone") or notes.microphone,
        consent=row.text("consent") or notes.consent,
        tags=tuple(dict.fromkeys([*notes.tags, *tags])),
        said=(plain(row.text("said")),) if row.text("said") else notes.said,
        labels=None if row.text("said") else notes.labels,
        split=split or notes.split,
    )


def _with_table(files: Plan, path: Path) -> Plan:
    named = defaultdict(list)
    for file in files:
        for spelling in _spellings(file):
            named[spelling].append(file)
    table = tables.read(path, ["file"])
    described: Plan = {}
    for row in table.rows:
        name = row.text("file")
        if len(found := named[_spelling(name)]) != 1:
            cause = "several recordings have" if found else "no recording has"
            raise InputError(
                f'{row.place}: {cause} the name "{name}". Give its path within the folder.'
            )
        notes = _from_row(row, table.headings, files[found[0]])
        if described.setdefault(found[0], notes) != notes:
            raise InputError(f'{row.place}: "{name}" has an earlier row too. Keep one.')
    return files | described


def plan(
    sources: Sequence[Path], given: Notes, table: Path | None, *, speaker_folders: bool
) -> Plan:
    """Return each recording's notes: from its row, or else as given, or else from its folder."""
    files = _files(sources, given, speaker_folders=speaker_folders)
    return _with_table(files, table) if table else files


def _placed(files: Plan, clips: Sequence[Clip]) -> Plan:
    """Give each speaker one spelling and one split, before any file is copied."""
    speakers = SpeakerIndex(clips)
    for notes in files.values():
        if notes.speaker:
            speakers.enter(notes.speaker, notes.split)
    placed = dict(files)
    for path, notes in files.items():
        if notes.speaker:
            speaker, split = speakers.enter(notes.speaker)
            placed[path] = replace(notes, speaker=speaker, split=split)
    return placed


def _update(path: Path, notes: Notes, stored: Clip) -> Outcome:
    """Add what is new in the notes. Labels that a person gave before may be corrected ones."""
    news = {field: value for field, value in vars(notes).items() if value}
    news["tags"] = tuple(dict.fromkeys(stored.tags + notes.tags))
    is_settled = stored.labels is not None and not stored.automatic
    if notes.labels is not None and not is_settled:
        news |= {"labels": notes.labels, "automatic": False, "doubt": None}
    else:
        news.pop("labels", None)
    updated, reason = replace(stored, **news), None
    if notes.labels not in (None, updated.labels):
        reason = f"{path}: keeps its labels in the set. `wakelamp label --import` changes them."
    if updated == stored:
        return Outcome(path, "skipped", stored, reason)
    return Outcome(path, "updated", dataset.save(updated), reason)


def _again(path: Path, notes: Notes, stored: Clip) -> Outcome:
    """A recording that the set has already. Only the same file may add to what is known of it."""
    same = f"{path}: is the same recording as {stored.source or stored.id}"
    if notes.split and stored.split and notes.split != stored.split:
        raise InputError(f"{same}, which is in {stored.split}. It cannot be in {notes.split} too.")
    if stored.source == notes.source:
        return _update(path, notes, stored)
    if notes.speaker and stored.speaker != notes.speaker:
        raise InputError(
            f'{same}, whose speaker is "{stored.speaker or "not named"}" and not '
            f'"{notes.speaker}". Delete the one that is filed wrongly.'
        )
    return Outcome(path, "skipped", stored, f"{same}, and is left out.")


def _without_consent(path: Path, clips: Sequence[Clip]) -> Outcome:
    """An import deletes nothing, so it says if the set has the recording from before."""
    for clip in clips:
        if clip.source and Path(clip.source).absolute() == path.absolute():
            raise InputError(
                f"{path}: has no consent, but the set has it already. "
                f"Take it out with `wakelamp data remove --clip {clip.id}`, or with --speaker."
            )
    return Outcome(path, "skipped", None, f"{path}: has no consent, and is left out.")


def _import(folder: Path, path: Path, notes: Notes, index: duplicates.Index) -> Outcome:
    with dataset.drafted(folder, audio.blocks(path), path.stem) as draft:
        if (labels := dataset.label_file(path)).is_file():
            notes = replace(notes, labels=read_audacity(labels, draft.duration_s))
        if stored := next(index.copies(draft), None):
            return _again(path, notes, stored)
        index.add(clip := dataset.keep(draft, notes))
    return Outcome(path, "imported", clip)


def _settle(clips: Sequence[Clip], files: Plan) -> Plan:
    """A file that is imported again keeps its split, and takes its new speaker there."""
    splits = {clip.source: clip.split for clip in clips}
    return {
        path: replace(notes, split=notes.split or splits.get(notes.source))
        for path, notes in files.items()
    }


def run(files: Plan, folder: Path) -> Iterator[Outcome]:
    """Import each file. One that is refused costs none of the others."""
    dataset.create(folder)
    clips = dataset.load(folder).clips
    files = _placed(_settle(clips, files), clips)
    index = duplicates.Index(len(clips) + len(files))
    for clip in clips:
        index.add(clip)
    for path, notes in files.items():
        try:
            if is_refusal(notes.consent):
                yield _without_consent(path, clips)
            else:
                yield _import(folder, path, notes, index)
        except InputError as error:
            yield Outcome(path, "refused", None, str(error))
