"""Makes real people say any phrase, by joining runs of phonemes cut from what they did say.

Synthetic voices are few and too clear. A corpus has hundreds of voices, accents and microphones.
Each run ends in the middle of the phoneme that the next one starts with, where a joint shows least.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.frontend import BANDS
from wakelamp_training.features import clips
from wakelamp_training.features.clips import Clip
from wakelamp_training.models.alignment import Alignment

_SILENCE, _BARRIER = 0, 255  # symbols beside the phonemes' labels
_WORST_COST = 2.5  # an utterance that fits its text worse is not used
_PAUSE_FRAMES = 45  # phonemes further apart have a silence between them
_LEAD_FRAMES, _TAIL_FRAMES = 20, 30  # of a silence, from the middle of the phoneme beside it
_MOST_DELAY_FRAMES = 32
_LONGEST_RUN = 6
_FRAMES_A_PHONEME = 6, 13  # from brisk talk to a command given with care
_CANDIDATES = 3000


def _spectra(clip: Clip) -> NDArray[np.float32]:
    """Each frame in nats below the clip's loudest, down to 45 dB."""
    power = clip.power()
    return np.log(power / (power.max() + 1e-12) + np.float32(3e-5))


def _delays(utterances: Sequence[tuple[Clip, bytes, Alignment]]) -> NDArray[np.int64]:
    """How long after each phoneme's middle the encoder gives it.

    The middle is taken to be where the phoneme's occurrences are most alike.
    """
    back = np.arange(_MOST_DELAY_FRAMES + 1)
    sums = np.zeros((2, 256, len(back), BANDS))
    counts = np.full(256, 1e-9)
    for clip, labels, alignment in utterances[:: len(utterances) // 1000 + 1]:
        spectra = _spectra(clip)
        before = (spectra - spectra.mean(axis=0))[np.maximum(alignment.frames[:, None] - back, 0)]
        for label, rows in zip(labels, before, strict=True):
            sums[:, label] += rows, rows**2
            counts[label] += 1
    means, squares = sums / counts[:, None, None]
    return (squares - means**2).sum(axis=2).argmin(axis=1)


def _with_silences(labels: bytes, middles: NDArray[np.int64]) -> tuple[list[int], list[int]]:
    """Lay an utterance out as symbols and their frames. A barrier closes each stretch of speech."""
    symbols: list[int] = []
    frames: list[int] = []
    breaks = np.flatnonzero(np.diff(middles) > _PAUSE_FRAMES) + 1
    for stretch in np.split(np.arange(len(labels)), breaks):
        own = middles[stretch].tolist()
        symbols += [_SILENCE, *labels[stretch[0] : stretch[-1] + 1], _SILENCE, _BARRIER]
        frames += [own[0] - _LEAD_FRAMES, *own, own[-1] + _TAIL_FRAMES, own[-1] + _TAIL_FRAMES]
    return symbols, frames


class Splicer:
    def __init__(self, utterances: Sequence[tuple[Clip, bytes, Alignment]]) -> None:
        usable = [one for one in utterances if one[2].cost < _WORST_COST]
        self.delays = _delays(usable)
        self._clips = [clip for clip, _, _ in usable]
        symbols: list[int] = []
        owners: list[int] = []
        frames, joints = [np.empty(0, np.int64)], [np.empty((0, BANDS), np.float16)]
        self._timbres = np.empty((len(usable), BANDS), np.float32)
        self._gains = np.empty(len(usable), np.float32)
        for index, (clip, labels, alignment) in enumerate(usable):
            middles = alignment.frames - self.delays[np.frombuffer(labels, np.uint8)]
            own, places = _with_silences(labels, np.maximum.accumulate(middles))
            spectra = _spectra(clip)
            frames.append(np.clip(places, 0, len(clip) - 1))
            joints.append(spectra[frames[-1]].astype(np.float16))
            self._timbres[index] = joints[-1].mean(axis=0, dtype=np.float32)
            self._gains[index] = 100 / (clip.power().sum(axis=1).max() + np.float32(1e-12))
            symbols += own
            owners += [index] * len(own)
        self._symbols = np.array(symbols + [_BARRIER] * (_LONGEST_RUN + 1), np.int64)
        self._owners = np.array(owners, np.int64)
        self._frames, self._joints = np.concatenate(frames), np.concatenate(joints)
        pairs = self._symbols[:-1] * 256 + self._symbols[1:]
        self._by_pair = np.argsort(pairs, kind="stable")
        self._pairs = pairs[self._by_pair]

    def _next_run(
        self, wanted: NDArray[np.int64], joint: int | None, pace: float, rng: np.random.Generator
    ) -> tuple[int, int] | None:
        """Choose a run that starts `wanted` and goes on well from `joint`. Returns its two ends."""
        pair = wanted[0] * 256 + wanted[1]
        starts = self._by_pair[slice(*np.searchsorted(self._pairs, [pair, pair + 1]))]
        if not len(starts):
            return None
        starts = starts[rng.integers(len(starts), size=min(len(starts) // 4 + 1, _CANDIDATES))]
        ahead = np.arange(1, min(len(wanted), _LONGEST_RUN + 1))
        lengths = np.cumprod(self._symbols[starts[:, None] + ahead] == wanted[ahead], axis=1).sum(
            axis=1
        )
        paces = (self._frames[starts + lengths] - self._frames[starts]) / lengths
        merit = 1.5 * lengths - 0.35 * np.abs(paces - pace) + rng.gumbel(size=len(starts))
        best = np.argsort(-merit)[:60]
        starts, lengths, merit = starts[best], lengths[best], merit[best]
        if joint is not None:
            step = self._joints[starts].astype(np.float32) - self._joints[joint]
            change = self._timbres[self._owners[starts]] - self._timbres[self._owners[joint]]
            merit -= 3 * np.sqrt((step**2).mean(axis=1)) + 3 * change.std(axis=1)
        chosen = merit.argmax()
        return int(starts[chosen]), int(starts[chosen] + lengths[chosen])

    def say(self, labels: bytes, rng: np.random.Generator) -> Clip | None:
        """Returns None if the corpus lacks one of the steps from phoneme to phoneme."""
        wanted = np.array([_SILENCE, *labels, _SILENCE])
        pieces = []
        joint, pace = None, rng.uniform(*_FRAMES_A_PHONEME)
        while len(wanted) > 1:
            run = self._next_run(wanted, joint, pace, rng)
            if run is None:
                return None
            start, joint = run
            clip = self._clips[self._owners[start]]
            piece = clip.cut(self._frames[start], self._frames[joint])
            gain = self._gains[self._owners[start]]
            pieces.append(np.stack([piece.power(0), piece.power(1)]) * gain)
            wanted = wanted[joint - start :]
        joined = np.concatenate(pieces, axis=1)
        return clips.from_power(joined) if joined.shape[1] > 3 * len(labels) else None
