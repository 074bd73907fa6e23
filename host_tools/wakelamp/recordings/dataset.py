"""A data set: clips, what is known of each, and where in them the phrases are.

A stored set is a folder with `dataset.json`, and a WAV file and a JSON file for each clip in
`clips/`. A clip exists once its JSON file does, and that is written last and whole, so a kill loses
no finished clip. A plain folder of audio, with Audacity label files beside it, is a data set too.
"""

import hashlib
import json
import logging
import os
import re
import unicodedata
import uuid
import wave
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal, get_args

from pydantic import TypeAdapter, ValidationError

from wakelamp import audio
from wakelamp.audio.folders import audio_under, files_under
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.recordings.labels import Label, read_audacity, write_audacity
from wakelamp.support.storage import atomic, file_hash
from wakelamp.support.tables import read_text
from wakelamp.support.text import encodable

FORMAT = 1
MARKER_FILE = "dataset.json"
CLIPS_FOLDER = "clips"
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
    tags: tuple[str, ...] = ()  # free text, such as "child" or "noise=cafe"
    split: Split | None = None
    labels: tuple[Label, ...] | None = None  # None: not labelled yet. Empty: it holds no phrase.
    said: tuple[str, ...] = ()  # what the speaker was asked to say
    source: str | None = None  # the file that it was imported from
    automatic: bool = False  # `wakelamp label` made the labels, and may make them again
    doubt: str | None = None  # why a person should check them


@dataclass(frozen=True, kw_only=True)
class Clip(Notes):
    id: str  # in a plain folder, the file's path within it
    path: Path
    duration_s: float
    sha256: str | None = None  # of a stored clip's samples


@dataclass(frozen=True)
class Dataset:
    folder: Path
    clips: tuple[Clip, ...]
    is_plain: bool = False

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


def is_stored(folder: Path) -> bool:
    """Whether this is a stored set. One whose format cannot be read is refused."""
    marker = folder / MARKER_FILE
    if not marker.is_file():
        return False
    try:
        version = json.loads(marker.read_bytes())["format"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f'{marker}: is damaged, or is not Wakelamp\'s. It should hold {{"format": {FORMAT}}}.'
        ) from error
    if version != FORMAT:
        raise InputError(
            f"{marker}: has format {version}, and this Wakelamp reads format {FORMAT}. "
            "Update Wakelamp."
        )
    return True


def _stored_clip(path: Path) -> Clip:
    try:
        place = {"id": path.stem, "path": path.with_suffix(".wav")}
        clip = _CLIP.validate_python({**json.loads(path.read_bytes()), **place})
    except (ValueError, TypeError) as error:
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


def label_file(recording: Path) -> Path:
    """Return where the labels of a recording in a plain folder are, or would be."""
    names = (f"{recording.stem}.txt", f"{recording.stem}.TXT", f"{recording.name}.txt")
    places = [recording.with_name(name) for name in names]
    return next(filter(Path.is_file, places), places[0])


def _holds_labels(path: Path) -> bool:
    try:
        return bool(re.match(r"[\d.,]+\t[\d.,]+\s", read_text(path)))
    except InputError:
        return False


def _set_of(path: Path) -> Path | None:
    """Return the stored set that this file is a clip of."""
    clips = path.absolute().parent
    is_clip = clips.name == CLIPS_FOLDER and clips.with_name(MARKER_FILE).is_file()
    return clips.parent if is_clip else None


def _without_sets(folder: Path, recordings: list[Path]) -> list[Path]:
    """As plain audio, a stored clip would lose its speaker, consent and labels."""
    sets = {path: _set_of(path) for path in recordings}
    if all(sets.values()):
        raise InputError(
            f"{folder}: its audio belongs to the data set {sets[recordings[0]]}. Name the set."
        )
    for stored in sorted(set(filter(None, sets.values()))):
        _log.warning("%s: is a data set of its own, and is left out.", stored)
    return [path for path in recordings if not sets[path]]


def recordings_under(folder: Path) -> list[Path]:
    """Return the audio files. Labels that belong to none of them would be lost, and are refused."""
    recordings = audio_under(folder)
    # Folded, since a file system that ignores case finds x.TXT under the name x.txt.
    owned = {str(path).casefold() for path in map(label_file, recordings) if path.is_file()}
    for path in files_under(folder):
        is_stray = path.suffix.lower() == ".txt" and str(path).casefold() not in owned
        if is_stray and _holds_labels(path):
            raise InputError(
                f"{path}: holds labels, but no recording beside it has that name. "
                "Name it as its recording is named, capitals included, with .txt at the end."
            )
    return _without_sets(folder, recordings)


def plain_clip(folder: Path, path: Path) -> Clip:
    duration_s, labels, within = audio.duration_s(path), label_file(path), path.relative_to(folder)
    return Clip(
        id=encodable(within.as_posix()),
        path=path,
        duration_s=duration_s,
        labels=read_audacity(labels, duration_s) if labels.is_file() else (),
        tags=(f"folder={within.parts[0]}",) if len(within.parts) > 1 else (),
    )


def load(folder: Path) -> Dataset:
    """Read a stored set, a plain folder or one file. Audio with no label file holds no phrase."""
    if folder.is_file():
        [path] = _without_sets(folder, [folder])
        return Dataset(folder, (plain_clip(path.parent, path),), is_plain=True)
    if is_stored(folder):
        files = sorted((folder / CLIPS_FOLDER).glob("[!.]*.json"))
        return Dataset(folder, tuple(map(_stored_clip, files)))
    clips = tuple(plain_clip(folder, path) for path in recordings_under(folder))
    return Dataset(folder, clips, is_plain=True)


def load_stored(folder: Path) -> Dataset:
    """Read a set that is to be changed."""
    if not is_stored(folder):
        raise InputError(f"{folder}: is not a data set. Make one with `wakelamp data import`.")
    return load(folder)


def create(folder: Path) -> None:
    """Make an empty stored set, unless the folder is one already."""
    if not is_stored(folder):
        if folder.is_file():
            raise InputError(f"{folder}: is a file. Name a data set, or a new folder for one.")
        if folder.exists() and files_under(folder):
            raise InputError(f"{folder}: holds other files, and is no data set. Name a new folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with atomic(folder / MARKER_FILE) as file:
            file.write(json.dumps({"format": FORMAT}).encode())
    (folder / CLIPS_FOLDER).mkdir(exist_ok=True)


def save(clip: Clip) -> Clip:
    """Store a changed clip of a stored set."""
    record = _CLIP.dump_python(clip, mode="json", exclude={"id", "path"})
    with atomic(clip.path.with_suffix(".json")) as file:
        file.write(json.dumps(record, indent=1).encode())
    return clip


def _write_samples(path: Path, blocks: Iterable[Samples], name: str) -> tuple[str, float]:
    """Return their SHA-256 and their duration."""
    digest = hashlib.sha256()
    with path.open("wb") as file:
        with wave.open(file, "wb") as sound:
            sound.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            for block in blocks:
                digest.update(pcm := block.astype("<i2").tobytes())
                sound.writeframesraw(pcm)
                if sound.tell() > MAX_CLIP_HOURS * 3600 * SAMPLE_RATE:
                    raise InputError(f"{name}: lasts over {MAX_CLIP_HOURS} hours. Cut it in parts.")
            duration_s = sound.tell() / SAMPLE_RATE
        os.fsync(file.fileno())
    return digest.hexdigest(), duration_s


@contextmanager
def drafted(folder: Path, blocks: Iterable[Samples], name: str) -> Iterator[Clip]:
    """Write a clip's sound to a hidden file, which is deleted unless `keep` takes it."""
    create(folder)
    partial = folder / CLIPS_FOLDER / f".{uuid.uuid4().hex}"
    try:
        sha256, duration_s = _write_samples(partial, blocks, name)
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        # With the x, no spreadsheet takes an id for a number or a date.
        clip_id = f"{'-'.join(re.findall('[a-z0-9]+', letters))[:40] or 'clip'}_x{sha256[:8]}"
        yield Clip(id=clip_id, path=partial, duration_s=duration_s, sha256=sha256)
    finally:
        partial.unlink(missing_ok=True)


def keep(draft: Clip, notes: Notes) -> Clip:
    path = draft.path.replace(draft.path.with_name(f"{draft.id}.wav"))
    if path.with_suffix(".json").exists():
        return _stored_clip(path.with_suffix(".json"))
    return save(replace(draft, path=path, **vars(notes)))


def add(folder: Path, blocks: Iterable[Samples], notes: Notes, name: str = "clip") -> Clip:
    """Store one clip, given as `[samples]` or in pieces, and make the set if there is none.

    Its id is `name` and a hash of its sound. A clip that has that id already is returned as it is.
    """
    with drafted(folder, blocks, name) as draft:
        return keep(draft, notes)


def remove(folder: Path, clips: Iterable[Clip]) -> None:
    """Delete clips of a stored set, and what a kill left unfinished, whose owner is not known."""
    for clip in clips:
        label_file(clip.path).unlink(missing_ok=True)  # as Audacity may have left beside it
        clip.path.with_suffix(".json").unlink(missing_ok=True)
        clip.path.unlink(missing_ok=True)
    for path in (folder / CLIPS_FOLDER).glob("*"):
        is_draft = re.fullmatch(r"(\..*)?\.[0-9a-f]{32}", path.name)
        is_sound = re.fullmatch(r".*_x[0-9a-f]{8}\.wav", path.name)  # not one that a user put there
        if is_draft or (is_sound and not path.with_suffix(".json").exists()):
            path.unlink()


def replace_labels(dataset: Dataset, clip: Clip, labels: Iterable[Label]) -> Clip:
    """Store a person's labels for one clip. In a plain folder, this writes its label file."""
    ordered = tuple(sorted(labels))
    changed = replace(clip, labels=ordered, automatic=False, doubt=None)
    if not dataset.is_plain:
        return save(changed)
    write_audacity(label_file(clip.path), ordered)
    return changed
