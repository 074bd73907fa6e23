"""Changes the speaker, the room and the microphone, all on mel power, where it is cheap."""

import numpy as np
from scipy import ndimage, signal

from wakelamp.engine.frontend import BANDS, Power, band_corners_hz
from wakelamp_training.augment.noise import from_db, smooth_curve
from wakelamp_training.features.clips import Clip
from wakelamp_training.features.rendering import TAIL_FRAMES

ROOM_SHARE, HURRIED_SHARE = 0.55, 0.15
_DRAWN_OUT_SHARE, _DRAWN_OUT_FRAMES = 0.12, 220  # people draw out a few words, and no sentence
_HURRIED_LENGTHS = 0.6, 0.85
_CENTRES_HZ = band_corners_hz()[1:-1]


def _warp(ratio: float) -> Power:
    """Vocal tract length perturbation: a matrix that moves every frequency by `ratio`."""
    sources = np.interp(_CENTRES_HZ / ratio, _CENTRES_HZ, np.arange(BANDS))
    return np.maximum(1 - np.abs(np.arange(BANDS)[:, None] - sources), 0).astype(np.float32)


_WARPS = [_warp(ratio) for ratio in np.geomspace(0.87, 1.24, 37)]
_UNWARPED = 0.39  # how far along those the ratio is 1
_TELEPHONE = from_db(
    np.interp(np.log(_CENTRES_HZ), np.log([150, 300, 3400, 4200]), [-35, 0, 0, -60])
)


def levelled(power: Power, peak_db: float = 0) -> Power:
    """Scale so that the loudest frame has this level."""
    return power * (from_db(peak_db) / (power.sum(axis=1).max() + np.float32(1e-12)))


def hurried(power: Power, length: float) -> Power:
    """Said in this share of the time. Weak sounds lose the most, and sounds run together.

    The quiet after the speech stays as long, since the last label needs it.
    """
    speech, tail = np.split(power, [max(len(power) - TAIL_FRAMES, 1)])
    times = np.cumsum(np.maximum(levelled(speech).sum(axis=1), 1e-3) ** 0.08)
    kept = np.searchsorted(times, np.linspace(times[0], times[-1], int(len(speech) * length) + 1))
    slurred: Power = ndimage.convolve1d(np.sqrt(speech), [0.25, 0.5, 0.25], axis=0) ** 2
    return np.concatenate([slurred[kept], tail])


def voice(
    clip: Clip, rng: np.random.Generator, room_share: float = ROOM_SHARE, hurried_share: float = 0
) -> Power:
    """The clip with another vocal tract length and speed, perhaps across a room, at 0 dB."""
    version = int(rng.integers(1, len(clip.packed))) if rng.random() < room_share else 0
    drawn_out = len(clip) < _DRAWN_OUT_FRAMES and rng.random() < _DRAWN_OUT_SHARE
    stretch = rng.uniform(1.4, 2.3) if drawn_out else rng.triangular(0.82, 1, 1.45)
    frames = (np.arange(max(int(len(clip) * stretch), 1)) / stretch).astype(np.intp)
    warp = _WARPS[int(rng.triangular(0, _UNWARPED, 1) * len(_WARPS))]
    power = clip.power(version)
    is_hurried = rng.random() < hurried_share
    paced = hurried(power, rng.uniform(*_HURRIED_LENGTHS)) if is_hurried else power[frames]
    return levelled(paced @ warp)


def faded(power: Power, frames: int, decay: float = 0.6) -> Power:
    """The sound, and then its last frame dying away."""
    gains = np.maximum(decay ** np.arange(1, frames + 1), 1e-9, dtype=np.float32)
    return np.concatenate([power, power[-1] * gains[:, None]])


def microphone(rng: np.random.Generator) -> Power:
    bands = np.arange(BANDS)
    gains = smooth_curve(rng, 3) * from_db(np.maximum(bands / BANDS - 0.3, 0) * rng.normal(-4, 12))
    if rng.random() < 0.25:
        gains *= from_db(np.minimum(bands - rng.uniform(1, 6), 0) * rng.uniform(2, 6))
    if rng.random() < 0.2:
        gains *= from_db(np.minimum(rng.uniform(26, 39) - bands, 0) * rng.uniform(2, 10))
    return gains * _TELEPHONE if rng.random() < 0.05 else gains


def denoised(power: Power, rng: np.random.Generator) -> Power:
    """A Wiener filter. Like a real one, it takes all that is steady or faint for noise."""
    steady = np.quantile(power[::5], rng.uniform(0.1, 0.5), axis=0).astype(np.float32)
    noise = (steady + power.max() * from_db(rng.uniform(-50, -25))) * from_db(rng.uniform(0, 8))
    recent = signal.lfilter([0.6], [1, -0.4], power, axis=0).astype(np.float32)
    gains: Power = np.maximum(recent / (recent + noise + 1e-12), from_db(rng.uniform(-25, -8) / 2))
    return power * gains**2


def gain_controlled(power: Power, most_db: float) -> Power:
    """The gain drops at once for a loud sound, and climbs back by 20 dB a second."""
    ages = 0.2 * np.arange(len(power))
    levels_db = 10 * np.log10(levelled(power).sum(axis=1) + 1e-9)
    held_db = np.maximum.accumulate(levels_db + ages) - ages
    return power * from_db(np.minimum(-held_db, most_db))[:, None]


def with_gaps(power: Power, rng: np.random.Generator) -> Power:
    """A link loses about one packet of 20 to 60 ms in each second."""
    lost = ndimage.maximum_filter1d(rng.random(len(power)) < 0.01, int(rng.integers(2, 7)))
    return power * from_db(-50 * lost)[:, None]


def companded(speech: Power, rng: np.random.Generator) -> Power:
    """A phone's gain control lifts the weak sounds, and its noise suppressor swallows them."""
    level = speech.sum(axis=1, keepdims=True) * from_db(rng.uniform(5, 20))
    return speech * np.clip(level, 1e-2, 1) ** np.float32(rng.uniform(-0.4, 1))
