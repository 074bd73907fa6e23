"""Changes the speaker, the room and the microphone, all on mel power, where it is cheap."""

from collections.abc import Sequence

import numpy as np

from wakelamp.engine.frontend import BANDS, Power, band_corners_hz
from wakelamp_training.augment.noise import Noise, excerpt, from_db, smooth_curve
from wakelamp_training.features.clips import Clip
from wakelamp_training.sampling import pick

ROOM_SHARE = 0.55
_TONE_SHARE = 0.22  # also of scenes that are mostly clear, since a hum or a beep hides few bands
_DRAWN_OUT_SHARE, _DRAWN_OUT_FRAMES = 0.12, 220  # people draw out a few words, and no sentence
_CENTRES_HZ = band_corners_hz()[1:-1]


def _warp(ratio: float) -> Power:
    """Vocal tract length perturbation: a matrix that moves every frequency by `ratio`."""
    sources = np.interp(_CENTRES_HZ / ratio, _CENTRES_HZ, np.arange(BANDS))
    return np.maximum(1 - np.abs(np.arange(BANDS)[:, None] - sources), 0).astype(np.float32)


_WARPS = [_warp(ratio) for ratio in np.geomspace(0.87, 1.17, 31)]


def levelled(power: Power, peak_db: float = 0) -> Power:
    """Scale so that the loudest frame has this level."""
    return power * (from_db(peak_db) / (power.sum(axis=1).max() + np.float32(1e-12)))


def voice(clip: Clip, rng: np.random.Generator, room_share: float = ROOM_SHARE) -> Power:
    """The clip with another vocal tract length and speed, perhaps across a room, at 0 dB."""
    version = int(rng.integers(1, len(clip.packed))) if rng.random() < room_share else 0
    drawn_out = len(clip) < _DRAWN_OUT_FRAMES and rng.random() < _DRAWN_OUT_SHARE
    stretch = rng.uniform(1.4, 2.3) if drawn_out else rng.triangular(0.82, 1, 1.45)
    frames = (np.arange(max(int(len(clip) * stretch), 1)) / stretch).astype(np.intp)
    warp = _WARPS[int(rng.triangular(0, 0.47, 1) * len(_WARPS))]
    return levelled(clip.power(version)[frames] @ warp)


def faded(power: Power, frames: int, decay: float = 0.6) -> Power:
    """The sound, and then its last frame dying away."""
    gains = np.maximum(decay ** np.arange(1, frames + 1), 1e-9, dtype=np.float32)
    return np.concatenate([power, power[-1] * gains[:, None]])


def _microphone(rng: np.random.Generator) -> Power:
    bands = np.arange(BANDS)
    gains = smooth_curve(rng, 3) * from_db(np.maximum(bands / BANDS - 0.3, 0) * rng.normal(-4, 12))
    if rng.random() < 0.25:
        gains *= from_db(np.minimum(bands - rng.uniform(1, 6), 0) * rng.uniform(2, 6))
    if rng.random() < 0.2:
        gains *= from_db(np.minimum(rng.uniform(26, 39) - bands, 0) * rng.uniform(2, 10))
    return gains


def _companded(speech: Power, rng: np.random.Generator) -> Power:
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
        for index in rng.integers(len(self._talkers), size=rng.choice([1, 1, 1, 2, 4])):
            # In a room or not, so that it is told from the speaker by its level.
            talker = self._talkers[index].power(int(rng.integers(2)))
            power += excerpt(levelled(talker), frames, rng)
        return power

    def _bang(self, frames: int, rng: np.random.Generator) -> Power:
        """A door or a dropped pan, louder than the speech."""
        age = np.arange(frames) - rng.integers(frames)
        envelope = from_db(np.where(age < 0, -90, np.maximum(-age * rng.uniform(1.5, 5), -90)))
        return levelled(self.noise.steady(frames, rng) * envelope[:, None], rng.uniform(0, 20))

    def hear(self, speech: Power, rng: np.random.Generator, noise_probability: float = 1) -> Power:
        """Levels compare loudest frames. `noise_probability` makes each kind of noise rarer."""
        frames = len(speech)
        if rng.random() < 0.25 * noise_probability:
            speech = _companded(speech, rng)
        background = np.zeros_like(speech)
        if rng.random() < 0.6 * noise_probability:
            background += levelled(self.noise.draw(frames, rng), rng.triangular(-32, -12, -2))
        if rng.random() < 0.3 * noise_probability:
            background += levelled(self._babble(frames, rng), rng.uniform(-24, -11))
        if rng.random() < min(2 * noise_probability, _TONE_SHARE):
            tone = excerpt(pick(self.noise.tones, rng), frames, rng)
            background += levelled(tone, rng.triangular(-20, 0, 4))
        if rng.random() < 0.04 * noise_probability:
            background += self._bang(frames, rng)
        gains = _microphone(rng)
        speech, background = speech * gains, background * gains
        if rng.random() < 0.9:  # its own hiss, which hides what it muffles; or digital silence
            background += levelled(self.noise.steady(frames, rng), rng.uniform(-65, -22))
        # Two sounds in one band add or cancel by their phases, which powers alone have lost.
        beating = np.sqrt(2 * speech * background) * (excerpt(self.noise.flutter, frames, rng) - 1)
        mixed: Power = speech + background + beating
        # The loudest frame is about 24 dB at a peak of -12 dBFS, and 0 dB for speech at 3 m.
        return mixed * from_db(rng.triangular(-10, 20, 34))
