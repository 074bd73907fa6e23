"""Audio as training keeps it: mel power, as recorded and as heard across a room."""

import hashlib
import os
import tempfile
import weakref
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.audio import endpoints
from wakelamp.engine import frontend
from wakelamp.engine.frontend import BANDS, Power
from wakelamp.support.cache import cache_folder, cached_file
from wakelamp.support.storage import file_hash
from wakelamp_training import parallel
from wakelamp_training.features import rendering, rooms
from wakelamp_training.features.rooms import Signal

_FRAME_BYTES = 2 * BANDS
_SHARD_CLIPS = 250
_VERSIONS = 2  # of a corpus's clip, beside the one as recorded


@dataclass(frozen=True, slots=True)
class _OnDisk:
    """Some frames of a file, read at each use. Mapped, a corpus would come to fill the memory."""

    read: Callable[[int, int], bytes]  # so many bytes, from an offset
    versions: tuple[int, ...]  # the byte at which each starts
    frames: range

    def __len__(self) -> int:
        return len(self.versions)

    def __getitem__(self, key: int | tuple[slice, slice]) -> Any:
        """As for an array: `[version]` gives its rows, and `[versions, frames]` a view."""
        if isinstance(key, tuple):
            return _OnDisk(self.read, self.versions[key[0]], self.frames[key[1]])
        ends = sorted([self.frames[0], self.frames[-1]]) if self.frames else [0, -1]
        size = (ends[1] + 1 - ends[0]) * _FRAME_BYTES
        data = self.read(size, self.versions[key] + ends[0] * _FRAME_BYTES)
        return np.frombuffer(data, np.uint16).reshape(-1, BANDS)[:: self.frames.step]


@dataclass(frozen=True)
class Clip:
    """`packed[version][frame, band]` has the top half of each float. Version 0 has no room."""

    packed: NDArray[np.uint16] | _OnDisk

    def __len__(self) -> int:
        return len(self.packed.frames if isinstance(self.packed, _OnDisk) else self.packed[0])

    def power(self, version: int = 0) -> Power:
        return (self.packed[version].astype(np.uint32) << 16).view(np.float32)

    def cut(self, start: int, end: int) -> "Clip":
        return Clip(self.packed[:, start:end])


def from_power(versions: Power) -> Clip:
    return Clip((versions.view(np.uint32) >> 16).astype(np.uint16))


class Spool:
    """Keeps clips in a file with no name, which is gone however the program ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(dir=cache_folder("features"))  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def _read(self, size: int, offset: int) -> bytes:
        return os.pread(self._file.fileno(), size, offset)

    def keep(self, clip: Clip) -> Clip:
        versions = []
        for version in range(len(clip.packed)):
            versions.append(self._file.tell())
            self._file.write(clip.packed[version].tobytes())
        self._file.flush()
        return Clip(_OnDisk(self._read, tuple(versions), range(len(clip))))


def _read(path: Path, size: int, offset: int) -> bytes:
    with path.open("rb", buffering=0) as file:
        return os.pread(file.fileno(), size, offset)


def _listing(paths: Sequence[Path], *, own: bool) -> bytes:
    """A corpus's files are known by name and size. A user's own may all be a 10-second 1.wav."""
    marks = (file_hash(path) if own else path.stat().st_size for path in paths)
    rows = (f"{path.name} {mark}\n" for path, mark in zip(paths, marks, strict=True))
    return os.fsencode("".join(rows))


def fingerprint(
    paths: Sequence[Path], texts: Sequence[str | None] = (), *, own: bool = False
) -> str:
    """Return one hash for these files and their texts."""
    return hashlib.sha256(_listing(paths, own=own) + repr(list(texts)).encode()).hexdigest()


def _shard(paths: Sequence[Path], measured: Sequence[Signal], *, own: bool) -> list[Clip]:
    """A shard's file holds two arrays: the clips' lengths, then their frames end to end."""
    listing = _listing(paths, own=own)

    def write(file: BinaryIO) -> None:
        rng = np.random.default_rng(zlib.crc32(listing))
        clips = [rendering.trimmed(audio.read(path), rng, _VERSIONS, measured) for path in paths]
        np.save(file, [clip.shape[1] for clip in clips])
        np.save(file, np.asarray(from_power(np.concatenate(clips, axis=1)).packed))

    key = rendering, rooms, endpoints, frontend.tables(), _VERSIONS, measured, listing
    path = cached_file("features", key, write)
    with path.open("rb") as file:
        bounds = list(accumulate(np.load(file).tolist(), initial=0))
    size = bounds[-1] * _FRAME_BYTES
    versions = tuple(path.stat().st_size - size * left for left in range(_VERSIONS + 1, 0, -1))
    return [Clip(_OnDisk(partial(_read, path), versions, range(*at))) for at in pairwise(bounds)]


def load(
    paths: Sequence[Path], title: str, measured: Sequence[Signal] = (), *, own: bool = False
) -> list[Clip]:
    """Return a clip for each file. They are computed once, and then read from the cache."""
    groups = parallel.in_groups(paths, _SHARD_CLIPS)
    shards = parallel.each(lambda group: _shard(group, measured, own=own), groups, title)
    return [clip for shard in shards for clip in shard]
