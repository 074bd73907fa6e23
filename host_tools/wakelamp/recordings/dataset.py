"""A data set: clips, what is known of each, and where in them the phrases are.

A stored set is a folder with `dataset.json`, and a WAV file and a JSON file for each clip in
`clips/`. A clip exists once its JSON file does, and that is written last and whole, so a kill loses
no finished clip. A plain folder of audio, with Audacity label files beside it, is a data set too.

A refusal outlives the clips: `refusals.json` holds hashes of the speakers and the sounds that must
stay out. Whatever changes a set does so inside `lock`, so that two commands take turns.

`Dataset.clips` holds only the clips that may be used, so no reader has to think of consent.
"""

import hashlib
import json
import logging
import re
import unicodedata
import uuid
import wave
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

from pydantic import TypeAdapter, ValidationError

from wakelamp import audio
from wakelamp.audio.folders import audio_under, files_under
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError, unknown_format
from wakelamp.recordings import consent
from wakelamp.recordings.folders import (
    CLIPS_FOLDER,
    MARKER_FILE,
    recordings_under,
    set_of,
    unlabelled_marker,
)
from wakelamp.recordings.labels import Label, audacity_bytes, read_audacity
from wakelamp.support.ledger import Fact, Ledger
from wakelamp.support.storage import STATE_FOLDER, file_hash, locked, naming, synced, write_all
from wakelamp.support.text import encodable, plain

FORMAT = 1
REFUSALS_FILE = "refusals.json"
MAX_CLIP_HOURS = 24  # a WAV file holds 37
_WAV_HEADER_BYTES = 44

Split = Literal["train", "train-dev", "dev", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Notes:
    """What is known of a recording, beside its sound."""

    speaker: str | None = None
    microphone: str | None = None
    consent: str | None = None  # what the speaker agreed to, and when
    consent_confirmed: bool = False  # a person declared these very words to be a yes
    tags: tuple[str, ...] = ()  # free text, such as "child" or "noise=cafe"
    split: Split | None = None
    labels: tuple[Label, ...] | None = None  # None: not labelled yet. Empty: it holds no phrase.
    said: tuple[str, ...] = ()  # what the speaker was asked to say
    source: str | None = None  # the file that it was imported from
    copies: tuple[str, ...] = ()  # other files in which an import found the same recording
    sheet_saved: float | None = None  # the Unix time of the newest sheet that these notes are from
    automatic: bool = False  # `wakelamp label` made the labels, and may make them again
    doubt: str | None = None  # why a person should check them

    @property
    def has_yes(self) -> bool:
        return consent.is_yes(self.consent or "", is_confirmed=self.consent_confirmed)


@dataclass(frozen=True, kw_only=True)
class Clip(Notes):
    id: str  # in a plain folder, the file's path within it
    path: Path
    duration_s: float
    sha256: str | None = None  # of a stored clip's samples
    label_file: Path | None = None  # in a plain folder. It may not exist.

    @property
    def has_manual_labels(self) -> bool:
        """Whether they may be a person's work, as any label file may."""
        if self.label_file:
            return self.label_file.is_file()
        return self.labels is not None and not self.automatic

    def record(self) -> dict[str, object]:
        """Return what its JSON file holds."""
        return dict(_CLIP.dump_python(self, mode="json", exclude={"id", "path", "label_file"}))


@dataclass(frozen=True)
class Dataset:
    folder: Path
    clips: tuple[Clip, ...]
    set_aside: tuple[Clip, ...] = ()  # stored, but refused since, and so used for nothing
    unclear: tuple[Clip, ...] = ()  # stored with no clear yes, and used for nothing until then

    @property
    def stored(self) -> tuple[Clip, ...]:
        return *self.clips, *self.unclear, *self.set_aside

    @property
    def listed(self) -> "Dataset":
        """The set as a list or a summary describes it, with its unclear clips."""
        if not self.unclear:
            return self
        clips = sorted([*self.clips, *self.unclear], key=lambda clip: clip.path)
        return replace(self, clips=tuple(clips), unclear=())

    @property
    def left_out_note(self) -> str | None:
        if not (count := len(self.unclear) + len(self.set_aside)):
            return None
        return f"Clips left out, as they have no clear yes: {count}. See `wakelamp data check`."

    @cached_property
    def _by_id(self) -> dict[str, Clip]:
        exact = {clip.id: clip for clip in self.clips}
        return {plain(name): clip for name, clip in exact.items()} | exact

    def named(self, name: str, place: str, advice: str) -> Clip:
        """Return the clip with the id at `place` in a sheet, which may have changed its case."""
        if clip := self._by_id.get(name) or self._by_id.get(plain(name)):
            return clip
        raise InputError(f'{place}: {self.folder} has no clip "{name}". {advice}')

    def content_hash(self) -> str:
        """Changes with any clip's sound, labels, speaker or split, and not with names or places."""
        facts = sorted(
            json.dumps(
                [
                    clip.sha256 or file_hash(clip.path),
                    None if clip.labels is None else [*map(astuple, clip.labels)],
                    clip.speaker,
                    clip.split,
                ]
            )
            for clip in self.clips
        )
        return hashlib.sha256("\n".join(facts).encode()).hexdigest()


_CLIP = TypeAdapter(Clip)


def identity(speaker: str | None) -> str:
    """Return what "Anna Lee" on a sheet and the folder "anna_lee" have in common."""
    name = unicodedata.normalize("NFKC", speaker or "")
    return plain(re.sub("[_.-]", " ", name)).casefold() or name


def speaker_fact(speaker: str | None) -> Fact:
    return "speaker", identity(speaker)


def sound_fact(sha256: str | None) -> Fact:
    return "sound", sha256


def sound_hash(path: Path) -> str:
    """Return the `sha256` that the file would have as a clip."""
    digest = hashlib.sha256()
    for block in audio.blocks(path):
        digest.update(block.astype("<i2").tobytes())
    return digest.hexdigest()


def refusals(folder: Path) -> Ledger:
    """The speakers and sounds that stay out of a set. A speaker owns their sounds."""
    return Ledger(folder / REFUSALS_FILE)


def _home(path: Path) -> Path:
    return path.parent if path.is_file() else path


def history(data: Dataset) -> Ledger:
    """The corrections so far, by which a stale sheet is told from a new correction."""
    return Ledger(_home(data.folder) / STATE_FOLDER / "history.json")


def is_stored(folder: Path) -> bool:
    """Whether this is a stored set. One whose format cannot be read is refused."""
    marker = folder / MARKER_FILE
    if not marker.is_file():
        return False
    try:
        version = json.loads(marker.read_bytes())["format"]
    except (ValueError, RecursionError, KeyError, TypeError) as error:
        raise InputError(
            f'{marker}: is damaged, or is not Wakelamp\'s. It should hold {{"format": {FORMAT}}}.'
        ) from error
    if version != FORMAT:
        raise unknown_format(marker, version, FORMAT, "Update Wakelamp.")
    return True


def _stored_clip(path: Path) -> Clip:
    try:
        place = {"id": path.stem, "path": path.with_suffix(".wav")}
        clip = _CLIP.validate_python({**json.loads(path.read_bytes()), **place})
    except (ValueError, RecursionError, TypeError) as error:
        cause = error.errors()[0]["loc"][0] if isinstance(error, ValidationError) else error
        raise InputError(f"{path}: is damaged ({cause}). Mend it, or delete it.") from error
    if not clip.path.is_file():
        raise InputError(f"{clip.path}: is missing. Put it back, or delete {path.name} too.")
    if clip.path.stat().st_size != _WAV_HEADER_BYTES + 2 * round(clip.duration_s * SAMPLE_RATE):
        raise InputError(
            f"{clip.path}: has been cut off or edited since it was stored. Put it back, or move it "
            f"out of the set, delete {path.name}, and import it again."
        )
    return clip


def plain_clip(folder: Path, path: Path, label_file: Path) -> Clip:
    within = path.relative_to(folder)
    clip = Clip(
        id=encodable(within.as_posix()),
        path=path,
        label_file=label_file,
        duration_s=audio.duration_s(path),
        tags=(f"folder={within.parts[0]}",) if len(within.parts) > 1 else (),
    )
    if label_file.is_file():
        return replace(clip, labels=read_audacity(label_file, clip.duration_s))
    if unlabelled_marker(path).exists():
        return replace(clip, doubt="`wakelamp label` could not label it")
    return replace(clip, labels=())


def _with_unclear_consent(clips: Sequence[Clip]) -> set[str]:
    """Return their ids. An unclear answer covers its speaker's unasked clips, if none has a yes."""
    answers = {clip: clip.has_yes for clip in clips if clip.consent}
    agreed = {identity(clip.speaker) for clip, is_yes in answers.items() if is_yes}
    in_doubt = {identity(clip.speaker) for clip in answers if clip.speaker} - agreed
    return {
        clip.id for clip in clips if not answers.get(clip, identity(clip.speaker) not in in_doubt)
    }


def read(folder: Path) -> Dataset:
    """Read a stored set, a plain folder or one file. Audio with no label file holds no phrase."""
    if not is_stored(folder):
        clips = (plain_clip(_home(folder), *pair) for pair in recordings_under(folder).items())
        return Dataset(folder, tuple(clips))
    refused, kept, set_aside = refusals(folder), list[Clip](), list[Clip]()
    for clip in map(_stored_clip, sorted((folder / CLIPS_FOLDER).glob("[!.]*.json"))):
        is_refused = sound_fact(clip.sha256) in refused or speaker_fact(clip.speaker) in refused
        (set_aside if is_refused else kept).append(clip)
    unclear = _with_unclear_consent(kept)
    return Dataset(
        folder,
        tuple(clip for clip in kept if clip.id not in unclear),
        set_aside=tuple(set_aside),
        unclear=tuple(clip for clip in kept if clip.id in unclear),
    )


def load(folder: Path) -> Dataset:
    """Read a set whose clips are to be used, and say how many are left out."""
    data = read(folder)
    if data.left_out_note:
        _log.warning("%s: %s", folder, data.left_out_note)
    return data


def usable_audio(folder: Path) -> list[Path]:
    """Return the audio files under a folder, without the clips that a set there leaves out."""
    paths = audio_under(folder)
    left_out: set[Path] = set()
    for stored in sorted(set(filter(None, map(set_of, paths)))):
        data = load(stored)
        left_out |= {clip.path for clip in (*data.unclear, *data.set_aside)}
    return [path for path in paths if path.absolute() not in left_out]


def check_stored(folder: Path) -> Path:
    if not is_stored(folder):
        raise InputError(f"{folder}: is not a data set. Make one with `wakelamp data import`.")
    return folder


def lock(path: Path) -> AbstractContextManager[None]:
    """Keep other commands from changing a set, a plain folder, or one file's folder."""
    return locked(_home(path)) if path.exists() else nullcontext()


@contextmanager
def editing(folder: Path) -> Iterator[Dataset]:
    """Load a set whose usable clips are to be changed."""
    with lock(folder):
        yield load(folder)


def create(folder: Path) -> None:
    """Make an empty stored set, unless the folder is one already."""
    if not is_stored(folder):
        if folder.is_file():
            raise InputError(f"{folder}: is a file. Name a data set, or a new folder for one.")
        # Another command may be making the set too, and writes its marker first.
        if folder.exists() and files_under(folder) and not is_stored(folder):
            raise InputError(f"{folder}: holds other files, and is no data set. Name a new folder.")
        write_all([(folder / MARKER_FILE, json.dumps({"format": FORMAT}).encode())])
    (folder / CLIPS_FOLDER).mkdir(exist_ok=True)


def notes_file(clip: Clip) -> tuple[Path, bytes]:
    """Return what `storage.write_all` must write to store a changed clip."""
    if clip.label_file:
        return clip.label_file, audacity_bytes(clip.labels or ())
    return clip.path.with_suffix(".json"), json.dumps(clip.record(), indent=1).encode()


def save(clip: Clip) -> Clip:
    write_all([notes_file(clip)])
    return clip


def _write_samples(path: Path, blocks: Iterable[Samples], name: str) -> tuple[str, float]:
    """Return their SHA-256 and their duration."""
    digest = hashlib.sha256()
    with synced(path) as file, wave.open(file, "wb") as sound:
        sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for block in blocks:
            digest.update(pcm := block.astype("<i2").tobytes())
            sound.writeframesraw(pcm)
            if sound.tell() > MAX_CLIP_HOURS * 3600 * SAMPLE_RATE:
                raise InputError(f"{name}: lasts over {MAX_CLIP_HOURS} hours. Cut it in parts.")
        return digest.hexdigest(), sound.tell() / SAMPLE_RATE


@contextmanager
def drafted(folder: Path, blocks: Iterable[Samples], name: str) -> Iterator[Clip]:
    """Write a clip's sound to a hidden file, which is deleted unless `keep` takes it."""
    create(folder)
    partial = folder / CLIPS_FOLDER / f".{uuid.uuid4().hex}"
    try:
        with naming(folder):
            sha256, duration_s = _write_samples(partial, blocks, name)
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        # With the x, no spreadsheet takes an id for a number or a date.
        clip_id = f"{'-'.join(re.findall('[a-z0-9]+', letters))[:40] or 'clip'}_x{sha256[:8]}"
        yield Clip(id=clip_id, path=partial, duration_s=duration_s, sha256=sha256)
    finally:
        partial.unlink(missing_ok=True)


def keep(draft: Clip, notes: Notes) -> Clip:
    path = draft.path.with_name(f"{draft.id}.wav")
    if path.with_suffix(".json").exists():
        return _stored_clip(path.with_suffix(".json"))
    try:
        return save(replace(draft, path=draft.path.replace(path), **vars(notes)))
    except OSError:
        path.unlink(missing_ok=True)
        raise


def add(folder: Path, blocks: Iterable[Samples], notes: Notes, name: str = "clip") -> Clip:
    """Store one clip, given as `[samples]` or in pieces, and make the set if there is none.

    Its id is `name` and a hash of its sound. A clip that has that id already is returned as it is.
    """
    with drafted(folder, blocks, name) as draft:
        return keep(draft, notes)


def remove(folder: Path, clips: Iterable[Clip]) -> None:
    """Delete clips of a stored set, and what a kill left unfinished, whose owner is not known."""
    for clip in clips:
        for ending in ".txt", ".wav.txt":  # as Audacity may have left beside it
            clip.path.with_suffix(ending).unlink(missing_ok=True)
        clip.path.with_suffix(".json").unlink(missing_ok=True)
        clip.path.unlink(missing_ok=True)
    for path in (folder / CLIPS_FOLDER).glob("*"):
        is_draft = re.fullmatch(r"(\..*)?\.[0-9a-f]{32}", path.name)
        is_sound = re.fullmatch(r".*_x[0-9a-f]{8}\.wav", path.name)  # not one that a user put there
        if is_draft or (is_sound and not path.with_suffix(".json").exists()):
            path.unlink()


def labels_version(clip: Clip, labels: Iterable[Label] | None) -> str:
    """Name one state of a clip's labels. A spreadsheet's rounding does not change the name."""
    spans = sorted((round(x.start_s * 1e3), round(x.end_s * 1e3), x.text) for x in labels or ())
    return hashlib.sha256(json.dumps([clip.id, labels is None, spans]).encode()).hexdigest()[:12]


def replace_labels(changes: Mapping[Clip, Iterable[Label]], history: Ledger) -> list[Clip]:
    """Store a person's labels, all or none, with the set's `history`."""
    clips = []
    for clip, labels in changes.items():
        new = replace(clip, labels=tuple(sorted(labels)), automatic=False, doubt=None)
        clips.append(new)
        history.add(("replaced", labels_version(clip, clip.labels)))
        history.add(("corrected", labels_version(clip, new.labels)))
    write_all([*history.files(), *map(notes_file, clips)])
    for clip in clips:
        unlabelled_marker(clip.path).unlink(missing_ok=True)
    return clips
