"""Chooses what is said in each scene of a batch, when, and how fast."""

from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

HOP, BANDS, STEP_FRAMES = 160, 40, 3
STEPS = 256  # of a scene
FRAMES, SOURCE_FRAMES, LABELS = STEPS * STEP_FRAMES, 960, 95
TAIL_FRAMES = 28  # of the quiet after a segment
LATEST_FRAMES = 20  # after the speech, for its last label: any later would delay the relay
COMMAND_WEIGHT = 2
_MISFITS = 4  # segments that are too long for what is left, before a scene is called full


class Plan(NamedTuple):
    """Each has a row for each scene."""

    sources: NDArray[np.int32]  # the corpus's frames, as they are laid end to end,
    gains: NDArray[np.float32]  # and the gain of each
    ends: NDArray[np.int32]  # the sample of that sound at which each analysis window ends
    labels: NDArray[np.int32]  # then zeros
    windows: NDArray[np.int32]  # for each label, its first step and the one after its last


@numba.njit(nogil=True)
def _stretch(frames: int, usual: float, rng: np.random.Generator) -> float:
    """People draw out a few words, and no sentence."""
    drawn_out = frames < 220 and rng.random() < 0.12
    return rng.uniform(1.4, 2.3) if drawn_out else usual * rng.uniform(0.93, 1.07)


@numba.njit(nogil=True)
def _fill(plan: Plan, corpus: tuple[NDArray[Any], ...], rng: np.random.Generator) -> None:
    segments, gains, labels, shares = corpus
    for scene in range(len(plan.gains)):
        usual = rng.triangular(0.8, 1, 1.45)
        source = frame = said = misfits = 0
        while misfits < _MISFITS:
            chosen = np.searchsorted(shares, rng.random())
            start, first_label, length, lost, count = segments[chosen]
            pause = rng.integers(0, 90) if rng.random() < 0.25 else 0
            stretch, whole = _stretch(length, usual, rng), pause + length + lost
            frames = int(whole * stretch)
            first = int(frame + pause * stretch) // STEP_FRAMES
            last = int(frame + frames - TAIL_FRAMES * stretch + LATEST_FRAMES) // STEP_FRAMES
            if (
                source + whole > SOURCE_FRAMES
                or frame + frames > FRAMES
                or said + count > LABELS
                or count > 0.8 * (last - first)
            ):
                misfits += 1
                continue
            gain = gains[chosen] * 10 ** (rng.normal(0, 1.5) / 20)
            for at in range(length):
                plan.sources[scene, source + pause + at] = start + at
                plan.gains[scene, source + pause + at] = gain * min(at + 1, length - at, 4) / 4
            # The pace wavers from syllable to syllable.
            turns = np.pi * (1 + int(whole / rng.uniform(12, 40)))
            depth = rng.uniform(-0.3, 0.3) / turns
            for at in range(frames):
                share = (at + 1) / frames
                share += depth * np.sin(turns * share)
                plan.ends[scene, frame + at] = int((source + whole * share) * HOP)
            plan.labels[scene, said : said + count] = labels[first_label : first_label + count]
            plan.windows[scene, said : said + count, 0] = first
            plan.windows[scene, said : said + count, 1] = last
            source, frame, said = source + whole, frame + frames, said + count
        for at in range(FRAMES - frame):
            plan.ends[scene, frame + at] = min(source + at + 1, SOURCE_FRAMES + 50) * HOP


class Planner:
    def __init__(self, pack: Path, *, held_back: bool) -> None:
        index = dict(np.load(pack / "index.npz"))
        lengths, lost, counts, commands = index["segments"].T
        columns = index["starts"], np.cumsum(counts) - counts, lengths, lost, counts
        weights = np.where(commands, COMMAND_WEIGHT, 1) * (index["held_back"] == held_back)
        shares = np.cumsum(weights) / weights.sum()
        self._corpus = np.stack(columns, axis=1), index["gains"], index["labels"], shares

    def draw(self, scenes: int, *seed: int) -> Plan:
        plan = Plan(
            np.zeros((scenes, SOURCE_FRAMES), np.int32),
            np.zeros((scenes, SOURCE_FRAMES), np.float32),
            np.zeros((scenes, FRAMES), np.int32),
            np.zeros((scenes, LABELS), np.int32),
            np.zeros((scenes, LABELS, 2), np.int32),
        )
        _fill(plan, self._corpus, np.random.default_rng(seed))
        return plan
