"""Audio as training keeps it: mel power, as recorded and as heard across a room."""

import hashlib
import os
import tempfile
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.engine import frontend
from wakelamp.engine.frontend import BANDS, HOP, Power, Samples
from wakelamp.support.cache import cache_folder
from wakelamp.support.storage import atomic, file_hash
from wakelamp_training import parallel
from wakelamp_training.features import rooms

LEAD_FRAMES, TAIL_FRAMES = 12, 28  # kept around the sound; the tail has room for an echo
_FRAME_BYTES = 2 * BANDS
_SHARD_CLIPS = 250
_SHARD_VERSION = b"1"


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


def sounding(power: Power) -> tuple[int, int]:
    """Return the first frame within 30 dB of the loudest, and the one after the last."""
    level = power[:, 2:].sum(axis=1)
    loud = np.flatnonzero(level >= level.max() / 1000)
    return int(loud[0]), int(loud[-1]) + 1


def from_power(versions: Power) -> Clip:
    return Clip((versions.view(np.uint32) >> 16).astype(np.uint16))


def whole(samples: Samples, rng: np.random.Generator, room_count: int = 1) -> Clip:
    """Keep every frame, and add rooms."""
    sound = samples.astype(np.float32)
    sound *= 0.25 / max(np.abs(sound).max(), 1)
    versions = [sound, *(rooms.in_a_room(sound, rng) for _ in range(room_count))]
    return from_power(np.stack([frontend.mel_power(audio.to_samples(one)) for one in versions]))


def from_samples(samples: Samples, rng: np.random.Generator, room_count: int = 1) -> Clip:
    """Trim the quiet at both ends to `LEAD_FRAMES` and `TAIL_FRAMES`, and add rooms."""
    clip = whole(np.pad(samples, (LEAD_FRAMES * HOP, TAIL_FRAMES * HOP)), rng, room_count)
    start, end = sounding(clip.power())
    return clip.cut(max(start - LEAD_FRAMES, 0), end + TAIL_FRAMES)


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


def _shard(paths: Sequence[Path], *, own: bool) -> list[Clip]:
    listing = _listing(paths, own=own)
    digest = hashlib.sha256(_SHARD_VERSION + frontend.tables() + listing).digest()
    frames_file = cache_folder("features") / f"{digest.hex()[:24]}.npy"
    lengths_file = frames_file.with_suffix(".lengths")
    if not frames_file.exists():
        rng = np.random.default_rng(list(digest))
        clips = [from_samples(audio.read(path), rng) for path in paths]
        with atomic(lengths_file) as file:
            np.save(file, [len(clip) for clip in clips])
        with atomic(frames_file) as file:
            np.save(file, np.concatenate([np.asarray(clip.packed) for clip in clips], axis=1))
    mapped = np.load(frames_file, mmap_mode="r")
    versions = tuple(mapped.offset + at * mapped.strides[0] for at in range(len(mapped)))
    bounds = pairwise(accumulate(np.load(lengths_file).tolist(), initial=0))
    read = partial(_read, frames_file)
    return [Clip(_OnDisk(read, versions, range(*ends))) for ends in bounds]


def load(paths: Sequence[Path], title: str, *, own: bool = False) -> list[Clip]:
    """Return a clip for each file. They are computed once, and then read from the cache."""
    shards = parallel.each(partial(_shard, own=own), parallel.in_groups(paths, _SHARD_CLIPS), title)
    return [clip for shard in shards for clip in shard]
