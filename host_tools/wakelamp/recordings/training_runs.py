"""Remembers which training runs heard a set's clips, so that a removal can follow them.

Each run leaves one small file in the set, which holds hashes of sounds and no speaker's name. A run
that starts from a model which heard them does not know the set, so its file is in the cache.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

from wakelamp.errors import InputError, explained
from wakelamp.lamp.model import DESCRIPTION_FILE, Description
from wakelamp.recordings.dataset import Clip, Dataset
from wakelamp.recordings.folders import set_of
from wakelamp.support.cache import cache_folder
from wakelamp.support.storage import STATE_FOLDER, write_all

HASH_KEY = "recordings_sha256"  # in a model's record of its run
# Those of all the runs whose recordings are in its encoder, which a further run passes on.
ENCODER_HASHES_KEY = "encoder_recordings_sha256"
STAGES_FOLDER = "stages"  # in a model's folder, until pre-training has written the model
_RUNS_FOLDER = f"{STATE_FOLDER}/runs"

_log = logging.getLogger(__name__)


class _Run(BaseModel, frozen=True):
    format: Literal[1] = 1
    model: str  # the folder that it writes
    checkpoint: Annotated[str, Field(pattern="^[0-9a-f]+$")]  # its name in the cache
    recordings_sha256: str
    sounds: list[str]  # the `sha256` of each clip of this set that it heard


@dataclass(frozen=True)
class Traces:
    """What training has made of some clips. Both are model folders."""

    models: list[Path]
    unfinished: list[Path]  # of the runs whose checkpoints were deleted


def note(clips: Sequence[Clip], recordings_sha256: str, model: Path, checkpoint: Path) -> None:
    """Tell each stored set that a run is about to learn from its clips."""
    homes = {clip: set_of(clip.path) for clip in clips}
    for folder in set(filter(None, homes.values())):
        run = _Run(
            model=str(model.resolve()),
            checkpoint=checkpoint.name,
            recordings_sha256=recordings_sha256,
            sounds=[str(clip.sha256) for clip in clips if homes[clip] == folder],
        )
        try:
            write_all([_file(folder / _RUNS_FOLDER / f"{checkpoint.name}.json", run)])
        except OSError as error:  # a set on a read-only disk can still be trained on
            _log.warning("%s `wakelamp data remove` will not know this run.", explained(error))


def note_base(base: Description, model: Path, checkpoint: Path) -> None:
    """Note that a run is about to go on from this model, if its encoder has heard recordings."""
    if hashes := str(base.training.get(ENCODER_HASHES_KEY, "")):
        place, name = str(model.resolve()), checkpoint.name
        run = _Run(model=place, checkpoint=name, recordings_sha256=hashes, sounds=[])
        write_all([_file(cache_folder("runs") / f"{name}.json", run)])


def _file(path: Path, run: _Run) -> tuple[Path, bytes]:
    return path, run.model_dump_json().encode()


def _read(path: Path) -> _Run:
    try:
        return _Run.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path}: is damaged, or from a newer Wakelamp. Delete it.") from error


def _unnoted_hashes(data: Dataset, removed: Sequence[Clip]) -> Iterator[str]:
    """Earlier versions noted no runs. Their models hold the hash of the clips that they heard."""
    labelled = [clip for clip in data.listed.clips if clip.labels is not None]
    heard = tuple(clip for clip in labelled if clip.split == "train") or tuple(labelled)
    if set(heard) & set(removed):
        yield Dataset(data.folder, heard).content_hash()


def _trained_on(folders: Iterable[Path], hashes: set[str]) -> Iterator[Path]:
    for folder in sorted(set(folders)):
        with suppress(OSError, ValidationError):
            description = Description.model_validate_json((folder / DESCRIPTION_FILE).read_bytes())
            heard = (str(description.training.get(key)) for key in (HASH_KEY, ENCODER_HASHES_KEY))
            if hashes.intersection(" ".join(heard).split()):
                yield folder


def forget(data: Dataset, removed: Sequence[Clip]) -> Traces:
    """Delete the checkpoints that have learnt from these clips, and find the models that have.

    A model is sought where it was written, and in the current folder and beside the set.
    """
    sounds = {clip.sha256 for clip in removed}
    runs = {path: _read(path) for path in (data.folder / _RUNS_FOLDER).glob("*.json")}
    runs = {path: run for path, run in runs.items() if sounds.intersection(run.sounds)}
    hashes = {run.recordings_sha256 for run in runs.values()} | {*_unnoted_hashes(data, removed)}
    heirs = {path: _read(path) for path in cache_folder("runs").glob("*.json")}
    heirs = {path: run for path, run in heirs.items() if hashes & {*run.recordings_sha256.split()}}
    staged = {Path(run.model) for run in heirs.values() if Path(run.model, STAGES_FOLDER).exists()}
    runs, unfinished = runs | heirs, []
    for path, run in runs.items():
        with suppress(FileNotFoundError):
            (cache_folder("checkpoints") / run.checkpoint).unlink()
            unfinished.append(Path(run.model))
        rest = [sound for sound in run.sounds if sound not in sounds]
        write_all([_file(path, run.model_copy(update={"sounds": rest}))])
    near = (at.glob(f"*/{DESCRIPTION_FILE}") for at in (Path.cwd(), data.folder.resolve().parent))
    folders = [Path(run.model) for run in runs.values()]
    folders += [path.parent.resolve() for found in near for path in found]
    return Traces(sorted({*_trained_on(folders, hashes), *staged}), sorted({*unfinished}))
