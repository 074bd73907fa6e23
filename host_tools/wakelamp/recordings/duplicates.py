"""Recognises one recording in another container, or at another rate, level or delay."""

import wave
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.frontend import SAMPLE_RATE, Samples, mel_power
from wakelamp.recordings.dataset import Clip

_PIECE = 30 * SAMPLE_RATE
_BANDS = slice(4, 26)  # from 270 Hz to 3 kHz, which even a telephone keeps
_FLOOR = 1e-3  # of the loudest band. Under it, a codec's own noise shows.
_WINDOW_FRAMES = 10
# Between copies, all three are passed with room to spare down to 32 kbit/s.
_MAX_FINGERPRINT_DB, _MAX_WINDOW_DB, _MIN_CORRELATION = 0.8, 2.0, 0.6
_SPREAD_WEIGHT = 8  # so that a difference of 10% in it is too much
_MAX_CANDIDATES = 5

_Floats = NDArray[np.floating]


def _piece(clip: Clip, start: int, count: int) -> Samples:
    """Return samples of a stored clip, with silence before its start and after its end."""
    with wave.open(str(clip.path)) as sound:
        sound.setpos(min(max(start, 0), sound.getnframes()))
        samples = np.frombuffer(sound.readframes(max(count + min(start, 0), 0)), "<i2")
    return np.pad(samples, (max(-start, 0), count))[:count]


def _length(clip: Clip) -> int:
    return round(clip.duration_s * SAMPLE_RATE)


def _head(clip: Clip) -> Samples:
    return _piece(clip, 0, min(_length(clip) + SAMPLE_RATE // 10, _PIECE))


def _power(samples: Samples) -> _Floats:
    """Return band powers that add up to 1, whatever the level."""
    power = mel_power(samples)[:, _BANDS].astype(float) + 1e-20
    scaled: _Floats = power / power.sum()
    return scaled


def _fingerprint(clip: Clip) -> _Floats:
    """The mean spectrum, and how long the loud part lasts. A delay or added silence keeps both."""
    power = _power(_head(clip))
    spectrum, spread = power.sum(axis=0), 1 / np.square(power.sum(axis=1)).sum()
    floored = np.append(spectrum + _FLOOR * spectrum.max(), spread**_SPREAD_WEIGHT)
    fingerprint_db: _Floats = 10 * np.log10(floored)
    return fingerprint_db


def _delay(first: Samples, second: Samples) -> int | None:
    """Return how many samples later `second` is, or None if their waves are not alike."""
    size = 1 << (len(first) + len(second)).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    one, other = (np.fft.rfft(x, size) * ((hertz > 270) & (hertz < 3000)) for x in (first, second))
    correlation = np.abs(np.fft.irfft(one.conj() * other))
    least = _MIN_CORRELATION * np.linalg.norm(one) * np.linalg.norm(other)
    if correlation.max() * size / 2 <= least:
        return None
    best = int(correlation.argmax())
    return best if best < len(second) else best - size


def _differences_db(first: Clip, second: Clip, delay: int) -> Iterator[float]:
    """Yield how unlike the spectra are, for every tenth of a second that either clip has."""
    start, end = min(0, -delay), max(_length(first), _length(second) - delay)
    pieces = -(-(end - start) // _PIECE)
    count = (end - start) // pieces + SAMPLE_RATE // 10
    for at in np.linspace(start, end, pieces, endpoint=False, dtype=int).tolist():
        one, other = _power(_piece(first, at, count)), _power(_piece(second, at + delay, count))
        floor = _FLOOR * max(one.max(), other.max())
        frames = np.abs(10 * np.log10((one + floor) / (other + floor))).mean(axis=1)
        yield np.convolve(frames, np.ones(_WINDOW_FRAMES)).max() / _WINDOW_FRAMES


def _are_copies(first: Clip, second: Clip) -> bool:
    """Every moment must agree: a synthetic voice says "turn on" and "turn off" almost alike."""
    if first.sha256 == second.sha256:
        return True
    delay = _delay(_head(first), _head(second))
    return delay is not None and all(
        difference < _MAX_WINDOW_DB for difference in _differences_db(first, second, delay)
    )


class Index:
    """Up to `capacity` stored clips, among which copies can be looked for quickly."""

    def __init__(self, capacity: int) -> None:
        self._clips: list[Clip] = []
        self._fingerprints = np.empty((capacity, _BANDS.stop - _BANDS.start + 1))
        self._squares = np.empty(capacity)  # of their lengths
        self._latest: tuple[str | None, _Floats] = None, np.empty(0)

    def _fingerprint(self, clip: Clip) -> _Floats:
        """A clip is mostly added just after it was looked for."""
        if self._latest[0] != clip.sha256:
            self._latest = clip.sha256, _fingerprint(clip)
        return self._latest[1]

    def add(self, clip: Clip) -> None:
        own, at = self._fingerprint(clip), len(self._clips)
        self._fingerprints[at], self._squares[at] = own, own @ own
        self._clips.append(clip)

    def copies(self, clip: Clip) -> Iterator[Clip]:
        own, count = self._fingerprint(clip), len(self._clips)
        squares = self._squares[:count] - self._fingerprints[:count] @ (2 * own) + own @ own
        near = np.flatnonzero(squares < len(own) * _MAX_FINGERPRINT_DB**2)
        if len(near) > _MAX_CANDIDATES:
            near = near[np.argpartition(squares[near], _MAX_CANDIDATES)[:_MAX_CANDIDATES]]
        for at in near[np.argsort(squares[near])].tolist():
            if _are_copies(self._clips[at], clip):
                yield self._clips[at]
