"""Writes files so that a kill or a full disk leaves the old one or the new one, never half.

Commands write into users' folders through `write_outputs`, which replaces only Wakelamp's own.
"""

import hashlib
import logging
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wakelamp.errors import InputError

STATE_FOLDER = ".wakelamp"  # what Wakelamp remembers of the folder that holds it
_STAMP_FORMAT = "sha256"

_log = logging.getLogger(__name__)


def file_hash(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name[:48]}.{uuid.uuid4().hex}")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Name `path` in the system's error, in place of no file or a hidden draft."""
    try:
        yield
    except OSError as error:
        if error.errno and (not error.filename or Path(error.filename).name.startswith(".")):
            error.filename = str(path)
        raise


@contextmanager
def synced(path: Path) -> Iterator[BinaryIO]:
    """Write a file that is on the disk by the end."""
    with path.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    draft = _draft(path)
    try:
        with naming(path):
            with synced(draft) as file:
                yield file
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_all(files: Iterable[tuple[Path, bytes | Path]]) -> None:
    """Write or copy the files in order, and none until all are on the disk. Makes their folders."""
    drafts = []
    try:
        for path, contents in files:
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts.append((draft := _draft(path), path))
            with naming(path), synced(draft) as file:
                if isinstance(contents, Path):
                    with contents.open("rb") as source:
                        shutil.copyfileobj(source, file)
                else:
                    file.write(contents)
        for draft, path in drafts:
            with naming(path):
                draft.replace(path)
    finally:
        for draft, _ in drafts:
            draft.unlink(missing_ok=True)


def _stamp(path: Path) -> Path:
    """It lists the hashes of what Wakelamp last wrote there."""
    return path.parent / STATE_FOLDER / f"{path.name}.stamp"


def is_stamped(path: Path) -> bool:
    return _stamp(path).is_file()


def _is_as_written(path: Path, is_ours: Callable[[Path], bool] | None) -> bool:
    if is_stamped(path):
        return file_hash(path).encode() in _stamp(path).read_bytes()
    return bool(is_ours and is_ours(path))


def check_outputs(paths: Iterable[Path], *, is_ours: Callable[[Path], bool] | None = None) -> None:
    """Refuse a file that Wakelamp did not write, or that has been changed since.

    `is_ours` recognises one whose stamp is missing, as it is in a folder that was copied.
    """
    for path in filter(Path.exists, paths):
        if not _is_as_written(path, is_ours):
            raise InputError(
                f"{path}: exists, and is not as Wakelamp wrote it. Move it, or name another place."
            )


def write_outputs(
    files: Mapping[Path, bytes],
    *,
    is_ours: Callable[[Path], bool] | None = None,
    stale: Iterable[Path] = (),
) -> None:
    """Write a command's results, all or none, over nothing but its earlier results.

    Of the `stale` files, those that are as Wakelamp wrote them are then removed.
    """
    check_outputs(files, is_ours=is_ours)
    others = [path for path in stale if path not in files and path.is_file()]
    retired = [path for path in others if _is_as_written(path, is_ours)]
    stamps = []
    for path, contents in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)  # so that an error names it, not the stamps
        old = file_hash(path) if path.exists() else ""  # a kill may leave it in place
        text = f"{_STAMP_FORMAT} {hashlib.sha256(contents).hexdigest()} {old}"
        stamps.append((_stamp(path), text.encode()))
    write_all([*stamps, *files.items()])
    for path in retired:
        path.unlink()
        _stamp(path).unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait until no other command is changing the folder. The system frees a killed one's lock."""
    import filelock

    (folder / STATE_FOLDER).mkdir(exist_ok=True)
    lock = filelock.FileLock(folder / STATE_FOLDER / "lock")
    try:
        held = lock.acquire(blocking=False)
    except filelock.Timeout:
        _log.warning("%s: another command is changing it. Waiting for that to end.", folder)
        held = lock.acquire()
    with held:
        yield
