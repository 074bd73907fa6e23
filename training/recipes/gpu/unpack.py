"""Decode a pack's speech, and add what the teacher hears in it.

Usage: python unpack.py PACK
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import soundfile
from numpy.lib.format import open_memmap
from numpy.typing import NDArray
from plans import HOP
from teacher import COMPONENTS, Teacher


def decode(path: Path) -> tuple[NDArray[np.int16], NDArray[np.float64]]:
    """Return an even number of frames, and the gain that levels each segment's loudest 30 ms."""
    lengths = np.load(path.with_suffix(".npz"))["segments"][:, 0]
    samples = soundfile.read(path, dtype="int16")[0][: lengths.sum() * HOP]
    frames = np.pad(samples, (0, (lengths.sum() + 1) // 2 * 2 * HOP - len(samples))).reshape(
        -1, HOP
    )
    energy = np.convolve(np.square(frames, dtype=np.float32).mean(axis=1), np.ones(3), "same")
    return frames, (np.maximum.reduceat(energy, np.cumsum(lengths) - lengths) + 1) ** -0.5


def main(pack: Path) -> None:
    paths = sorted(pack.glob("*/*.ogg"))
    indexes = [dict(np.load(path.with_suffix(".npz"))) for path in paths]
    total = sum((int(index["segments"][:, 0].sum()) + 1) // 2 for index in indexes)
    speech = open_memmap(pack / "speech.npy", "w+", np.int16, (2 * total, HOP))
    taught = open_memmap(pack / "taught.npy", "w+", np.float16, (total, COMPONENTS))
    with ThreadPoolExecutor() as pool:
        decoded = pool.map(decode, paths)
        teacher, at = Teacher(pack), 0
        for path, index, (frames, gains) in zip(paths, indexes, decoded, strict=True):
            lengths = index["segments"][:, 0]
            index["starts"], index["gains"] = at + np.cumsum(lengths) - lengths, gains
            index["held_back"] = np.full(len(gains), path.parent.name == "held-back")
            speech[at : at + len(frames)] = frames
            taught[at // 2 : (at + len(frames)) // 2] = teacher.hear(frames.ravel())
            at += len(frames)
    joined = {name: np.concatenate([index[name] for index in indexes]) for name in indexes[0]}
    np.savez(pack / "index.npz", **joined)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
