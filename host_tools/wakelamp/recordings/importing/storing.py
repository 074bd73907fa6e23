"""Copies planned files into a stored set, or brings what it knows of them up to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.recordings import consent, dataset, duplicates
from wakelamp.recordings.dataset import Clip, Dataset, Notes, identity, sound_fact, speaker_fact
from wakelamp.recordings.importing.planning import Entry
from wakelamp.recordings.labels import read_audacity
from wakelamp.recordings.speakers import SpeakerIndex
from wakelamp.support.storage import write_all

_FIELDS = ("speaker", "microphone", "consent", "said")


@dataclass(frozen=True)
class Outcome:
    path: Path
    kind: Literal["imported", "updated", "skipped", "refused"]
    clip: Clip | None = None
    reason: str | None = None  # why it was skipped or refused, or what was replaced


def _values(notes: Notes) -> dict[str, Any]:
    """Return what a later import may correct. The tags of a group, such as "noise=", are one."""
    groups: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for tag in notes.tags:
        groups[f"tag {''.join(tag.partition('=')[:2])}"] += (tag,)
    return {name: getattr(notes, name) for name in _FIELDS if getattr(notes, name)} | groups


def _shown(value: str | tuple[str, ...]) -> str:
    return f'"{value if isinstance(value, str) else ", ".join(value)}"'


def _is_same_file(stored: Clip, draft: Clip, source: str | None) -> bool:
    """Whether the clip came from this very file, which may have been moved since."""
    before = Path(stored.source or "")
    if stored.source and before.parent.resolve() / before.name == Path(source or ""):
        return True
    return stored.sha256 == draft.sha256 and not before.exists()


class _Importer:
    def __init__(self, data: Dataset, new_clips: int, *, overwrite: bool) -> None:
        self._folder, self._overwrite = data.folder, overwrite
        self.refusals, self.history = dataset.refusals(data.folder), dataset.history(data)
        self.clips = {clip.id: clip for clip in data.stored}
        self.speakers = SpeakerIndex([*data.unclear, *data.clips])
        self._index = duplicates.Index(len(self.clips) + new_clips)
        for clip in self.clips.values():
            self._index.add(clip)

    def _corrected(self, entry: Entry, stored: Clip) -> tuple[Clip, list[str]]:
        """A value that was corrected before, or comes from an older sheet, undoes nothing."""
        notes, values, remarks = entry.notes, _values(stored), []
        is_older = (notes.sheet_saved or float("inf")) < (stored.sheet_saved or 0)
        for name, new in _values(notes).items():
            old = values.setdefault(name, new)
            if name == "speaker" and (entry.is_speaker_guessed or identity(old) == identity(new)):
                continue
            if old == new or (name == "consent" and stored.has_yes and new == consent.YES):
                continue
            if not self._overwrite and (is_older or (stored.id, name, new) in self.history):
                remarks.append(
                    f"keeps its newer {name} {_shown(old)}, and --overwrite would put {_shown(new)}"
                )
            else:
                self.history.add((stored.id, name, old))
                values[name] = new
                remarks.append(f"its {name} was {_shown(old)}, and is now {_shown(new)}")
        fields = {name: values.pop(name) for name in _FIELDS if name in values}
        tags = {tag: None for group in values.values() for tag in group}
        clip = replace(
            stored, **fields, tags=tuple({x: None for x in stored.tags if x in tags} | tags)
        )
        if notes.consent and clip.consent == notes.consent:
            clip = replace(clip, consent_confirmed=notes.consent_confirmed)
        if clip != stored and not is_older:
            clip = replace(clip, sheet_saved=notes.sheet_saved or stored.sheet_saved)
        return replace(clip, source=notes.source), remarks

    def _update(self, entry: Entry, clip: Clip, remarks: list[str]) -> Outcome:
        """Labels that a person gave before may be corrected ones, and stay."""
        notes, stored = entry.notes, self.clips[clip.id]
        if notes.labels is not None and not stored.has_manual_labels:
            clip = replace(clip, labels=notes.labels, automatic=False, doubt=None)
        elif notes.labels not in (None, clip.labels):
            remarks.append("keeps its labels in the set, which `wakelamp label --import` changes")
        split = notes.split or stored.split
        if clip.speaker:  # a clip follows its corrected speaker
            _, theirs = self.speakers.enter(clip.speaker, notes.split)
            speaker, split = self.speakers.enter(clip.speaker, theirs or split)
            clip = replace(clip, speaker=speaker)
        if stored.split not in (None, split):
            remarks.append(f"moves from {stored.split} to {split}, where its speaker is")
        reason = f"{entry.path}: {'; '.join(remarks)}." if remarks else None
        if (clip := replace(clip, split=split)) == stored:
            return Outcome(entry.path, "skipped", clip, reason)
        self.clips[clip.id] = dataset.save(clip)
        return Outcome(entry.path, "updated", clip, reason)

    def _leave_out(
        self, entry: Entry, draft: Clip, stored: Clip | None, who: str | None
    ) -> Outcome:
        """An import deletes nothing, since the no may be a slip and the labels are work."""
        for clip in filter(None, (draft, stored)):
            self.refusals.add(sound_fact(clip.sha256), speaker_fact(who) if who else None)
        if stored:
            raise InputError(
                f"{entry.path}: has no consent, so its clip is no longer used. Delete that with "
                f"`wakelamp data remove --clip {stored.id}`, or with --speaker."
            )
        why = "has no consent, and is left out."
        if entry.notes.consent != consent.NO:
            why = "was refused or removed before, and stays out until `wakelamp data consent`."
        return Outcome(entry.path, "skipped", None, f"{entry.path}: {why}")

    def _duplicate(self, entry: Entry, stored: Clip) -> Outcome:
        """Only the same file may add to what is known of a recording."""
        same = f"{entry.path}: is the same recording as {stored.source or stored.id}"
        speaker, source = entry.notes.speaker, str(entry.notes.source)
        if source not in stored.copies:
            self.clips[stored.id] = dataset.save(replace(stored, copies=(*stored.copies, source)))
        if speaker and identity(stored.speaker) != identity(speaker):
            raise InputError(
                f'{same}, whose speaker is "{stored.speaker or "not named"}" and not "{speaker}". '
                "Delete the one that is filed wrongly."
            )
        return Outcome(entry.path, "skipped", stored, f"{same}, and is left out.")

    def import_file(self, entry: Entry) -> Outcome:
        with dataset.drafted(self._folder, audio.blocks(entry.path), entry.path.stem) as draft:
            stored = next((self.clips[copy.id] for copy in self._index.copies(draft)), None)
            if entry.notes.consent == consent.NO:
                return self._leave_out(entry, draft, stored, (stored or entry.notes).speaker)
            update = None
            if stored and _is_same_file(stored, draft, entry.notes.source):
                update = self._corrected(entry, stored)
            who = (update[0] if update else stored or entry.notes).speaker
            sounds = (sound_fact(clip.sha256) for clip in (draft, stored or draft))
            if any(fact in self.refusals for fact in (*sounds, speaker_fact(who))):
                return self._leave_out(entry, draft, stored, who)
            notes = entry.notes
            if entry.label_file.is_file():
                notes = replace(notes, labels=read_audacity(entry.label_file, draft.duration_s))
            if stored and notes.split and stored.split not in (None, notes.split):
                raise InputError(
                    f"{entry.path}: is the same recording as {stored.source or stored.id}, which "
                    f"is in {stored.split}. It cannot be in {notes.split} too."
                )
            if update:
                return self._update(replace(entry, notes=notes), *update)
            if stored:
                return self._duplicate(entry, stored)
            if notes.speaker:
                speaker, split = self.speakers.enter(notes.speaker, notes.split)
                notes = replace(notes, speaker=speaker, split=split)
            self.clips[draft.id] = clip = dataset.keep(draft, notes)
            self._index.add(clip)
        return Outcome(entry.path, "imported", clip)


def _outcome(importer: _Importer, entry: Entry) -> Outcome:
    try:
        return importer.import_file(entry)
    except InputError as error:  # one file that is refused costs none of the others
        return Outcome(entry.path, "refused", None, str(error))


def store(entries: Sequence[Entry], folder: Path, *, overwrite: bool) -> Iterator[Outcome]:
    """Record the refusals first, and then import the rest."""
    refused = [entry for entry in entries if entry.notes.consent == consent.NO]
    rest = [entry for entry in entries if entry.notes.consent != consent.NO]
    dataset.create(folder)
    with dataset.lock(folder):
        data = dataset.read(folder)
        importer = _Importer(data, len(rest), overwrite=overwrite)
        for entry in rest:
            if entry.notes.speaker and entry.notes.split:
                importer.speakers.enter(entry.notes.speaker, entry.notes.split)
        outcomes = [_outcome(importer, entry) for entry in refused]
        # Who refuses some recordings, and has agreed to none, refuses later ones too.
        kept = [clip for clip in data.clips if sound_fact(clip.sha256) not in importer.refusals]
        agreed = {identity(one.speaker) for one in (*kept, *(x.notes for x in rest)) if one.consent}
        for who in {identity(entry.notes.speaker) for entry in refused} - agreed - {""}:
            importer.refusals.add(speaker_fact(who))
        write_all(importer.refusals.files())
        try:
            yield from outcomes
            yield from (_outcome(importer, entry) for entry in rest)
        finally:
            write_all([*importer.refusals.files(), *importer.history.files()])
