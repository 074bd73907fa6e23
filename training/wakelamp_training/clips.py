"""Audio as training keeps it: mel power, as recorded and as heard across a room."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wakelamp import audio, frontend
from wakelamp.cache import cache_folder
from wakelamp.frontend import HOP, Power, Samples
from wakelamp.storage import atomic
from wakelamp_training import parallel, rooms

LEAD_FRAMES, TAIL_FRAMES = 12, 28  # kept around the sound; the tail has room for an echo
_SHARD_CLIPS = 250
_SHARD_VERSION = b"1"


@dataclass(frozen=True)
class Clip:
    """`packed[version, frame, band]` has the top half of each float. Version 0 has no room."""

    packed: NDArray[np.uint16]

    def __len__(self) -> int:
        return int(self.packed.shape[1])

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


def from_samples(samples: Samples, rng: np.random.Generator, room_count: int = 1) -> Clip:
    """Trim the quiet at both ends to `LEAD_FRAMES` and `TAIL_FRAMES`, and add rooms."""
    sound = np.pad(samples.astype(np.float32), (LEAD_FRAMES * HOP, TAIL_FRAMES * HOP))
    sound *= 0.25 / max(np.abs(sound).max(), 1)
    dry = frontend.mel_power(audio.to_samples(sound))
    start, end = sounding(dry)
    kept = slice(max(start - LEAD_FRAMES, 0), end + TAIL_FRAMES)
    heard = (audio.to_samples(rooms.in_a_room(sound, rng)) for _ in range(room_count))
    versions = np.stack([power[kept] for power in (dry, *map(frontend.mel_power, heard))])
    return from_power(versions)


def _shard(paths: Sequence[Path]) -> list[Clip]:
    identity = "".join(f"{path.name} {path.stat().st_size}\n" for path in paths)
    digest = hashlib.sha256(_SHARD_VERSION + frontend.tables() + identity.encode()).digest()
    frames_file = cache_folder("features") / f"{digest.hex()[:24]}.npy"
    lengths_file = frames_file.with_suffix(".lengths")
    if not frames_file.exists():
        rng = np.random.default_rng(list(digest))
        clips = [from_samples(audio.read(path), rng) for path in paths]
        with atomic(lengths_file) as file:
            np.save(file, [len(clip) for clip in clips])
        with atomic(frames_file) as file:
            np.save(file, np.concatenate([clip.packed for clip in clips], axis=1))
    frames = np.asarray(np.load(frames_file, mmap_mode="r"))
    return [Clip(part) for part in np.split(frames, np.cumsum(np.load(lengths_file))[:-1], axis=1)]


def load(paths: Sequence[Path], title: str) -> list[Clip]:
    """Return a clip for each file. They are computed once, and then mapped from the cache."""
    shards = parallel.each(_shard, parallel.in_groups(paths, _SHARD_CLIPS), title)
    return [clip for shard in shards for clip in shard]
