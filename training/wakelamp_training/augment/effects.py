"""Changes the speaker, the room and the microphone, all on mel power, where it is cheap."""

from collections.abc import Sequence

import numpy as np

from wakelamp.engine.frontend import BANDS, Power, band_corners_hz
from wakelamp_training.augment.noise import Noise, excerpt, from_db, smooth_curve
from wakelamp_training.features.clips import Clip

_CENTRES_HZ = band_corners_hz()[1:-1]


def _warp(ratio: float) -> Power:
    """A matrix that moves every frequency by `ratio`, as a shorter or longer throat does."""
    sources = np.interp(_CENTRES_HZ / ratio, _CENTRES_HZ, np.arange(BANDS))
    return np.maximum(1 - np.abs(np.arange(BANDS)[:, None] - sources), 0).astype(np.float32)


_WARPS = [_warp(ratio) for ratio in np.geomspace(0.87, 1.17, 31)]


def levelled(power: Power, peak_db: float = 0) -> Power:
    """Scale so that the loudest frame has this level."""
    return power * (from_db(peak_db) / (power.sum(axis=1).max() + np.float32(1e-12)))


def voice(
    clip: Clip, rng: np.random.Generator, room_share: float = 0.45, slowest: float = 1.35
) -> Power:
    """The clip from another throat, at another pace, perhaps across a room, at 0 dB."""
    version = int(rng.integers(1, len(clip.packed))) if rng.random() < room_share else 0
    stretch = rng.triangular(0.82, 1, slowest)
    frames = (np.arange(max(int(len(clip) * stretch), 1)) / stretch).astype(np.intp)
    warp = _WARPS[int(rng.triangular(0, 0.47, 1) * len(_WARPS))]
    return levelled(clip.power(version)[frames] @ warp)


def _microphone(rng: np.random.Generator) -> Power:
    bands = np.arange(BANDS)
    gains = smooth_curve(rng, 3) * from_db(np.maximum(bands / BANDS - 0.3, 0) * rng.normal(-4, 12))
    if rng.random() < 0.25:
        gains *= from_db(np.minimum(bands - rng.uniform(1, 6), 0) * rng.uniform(2, 6))
    if rng.random() < 0.2:
        gains *= from_db(np.minimum(rng.uniform(26, 39) - bands, 0) * rng.uniform(2, 10))
    return gains


def _squeezed(speech: Power, rng: np.random.Generator) -> Power:
    """A phone's gain control lifts the weak sounds, and its noise suppressor swallows them."""
    level = speech.sum(axis=1, keepdims=True) * from_db(rng.uniform(5, 20))
    return speech * np.clip(level, 1e-2, 1) ** np.float32(rng.uniform(-0.4, 1))


class Augmenter:
    """Puts speech at 0 dB among noise and other talkers, in front of some microphone."""

    def __init__(self, noise: Noise, talkers: Sequence[Clip]) -> None:
        self.noise = noise
        self._talkers = talkers

    def _babble(self, frames: int, rng: np.random.Generator) -> Power:
        power = np.zeros((frames, BANDS), np.float32)
        for index in rng.integers(len(self._talkers), size=rng.choice([1, 1, 2, 4])):
            power += excerpt(levelled(self._talkers[index].power(1)), frames, rng)
        return power

    def hear(self, speech: Power, rng: np.random.Generator, noise_probability: float = 1) -> Power:
        """Levels compare loudest frames. `noise_probability` scales the chance of each noise."""
        frames = len(speech)
        if rng.random() < 0.25 * noise_probability:
            speech = _squeezed(speech, rng)
        background = np.zeros_like(speech)
        if rng.random() < 0.6 * noise_probability:
            background += levelled(self.noise.draw(frames, rng), rng.uniform(-30, -6))
        if rng.random() < 0.12 * noise_probability:
            background += levelled(self._babble(frames, rng), rng.uniform(-28, -12))
        gains = _microphone(rng)
        speech, background = speech * gains, background * gains
        if rng.random() < 0.9:  # its own hiss, which hides what it muffles; or digital silence
            background += levelled(self.noise.steady(frames, rng), rng.uniform(-65, -22))
        # Two sounds in one band add or cancel by their phases, which powers alone have lost.
        beating = np.sqrt(2 * speech * background) * (excerpt(self.noise.flutter, frames, rng) - 1)
        mixed: Power = speech + background + beating
        # 24 dB is about the loudest frame of speech that peaks at -12 dBFS.
        return mixed * from_db(rng.triangular(-4, 22, 32))
