"""Background sound as mel power: recorded if there is any, and synthetic in any case."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal

from wakelamp import audio
from wakelamp.engine import frontend
from wakelamp.engine.frontend import BANDS, SAMPLE_RATE, Power
from wakelamp.recordings.folders import background_under
from wakelamp_training import sources
from wakelamp_training.augment import tones
from wakelamp_training.features import clips

_COSINES = np.cos(np.pi / BANDS * np.outer(np.arange(1, 7), np.arange(BANDS) + 0.5))
_SYNTHETIC_COUNT, _SYNTHETIC_FRAMES = 400, 1000
_HUMS, _ALARMS = 240, 160


def from_db(level: NDArray[np.floating] | float) -> Power:
    return np.asarray(10 ** (level / 10), np.float32)


def smooth_curve(rng: np.random.Generator, spread_db: float) -> Power:
    """A random gain for each band, with broad bumps and dips."""
    return from_db(rng.normal(0, spread_db / np.sqrt(np.arange(1, 7))) @ _COSINES)


def excerpt(power: Power, frames: int, rng: np.random.Generator) -> Power:
    """A piece from anywhere, looped if it is too short."""
    return power.take(rng.integers(len(power)) + np.arange(frames), axis=0, mode="wrap")


class Noise:
    def __init__(self, folder: Path | None = None) -> None:
        rng = np.random.default_rng(0)
        white = frontend.mel_power(audio.to_samples(rng.normal(0, 0.1, 60 * SAMPLE_RATE)))[3:]
        # How a steady noise's power varies from frame to frame, about a mean of 1.
        self.flutter: Power = white / white.mean(axis=0)
        self._synthetic = [self._synthesise(rng) for _ in range(_SYNTHETIC_COUNT)]
        self.tones = [make(rng) for make in [tones.hum] * _HUMS + [tones.alarm] * _ALARMS]
        paths = background_under(folder) if folder else []
        self._recorded = clips.load(paths, "Noise", own=True) if paths else []
        self.sha256 = clips.fingerprint(paths, own=True)
        self.credits = sources.of_folder(folder, "Noise") if folder else []
        lengths = np.sqrt([len(clip) for clip in self._recorded])
        self._shares = np.cumsum(lengths) / lengths.sum()

    def steady(self, frames: int, rng: np.random.Generator) -> Power:
        """Hiss, a fan or rumble."""
        tilt = from_db(np.linspace(0, rng.uniform(-25, 16), BANDS))
        return excerpt(self.flutter, frames, rng) * (tilt * smooth_curve(rng, 4))

    def draw(self, frames: int, rng: np.random.Generator) -> Power:
        if self._recorded and rng.random() < 0.55:
            clip = self._recorded[int(np.searchsorted(self._shares, rng.random()))]
            start = int(rng.integers(max(len(clip) - frames, 1)))
            power = clip.cut(start, start + frames).power(int(rng.integers(2)))
        else:
            power = self._synthetic[rng.integers(_SYNTHETIC_COUNT)]
        return excerpt(power, frames, rng) * smooth_curve(rng, 3)

    def _synthesise(self, rng: np.random.Generator) -> Power:
        """A steady sound that swells and fades, under things that knock, clink and ring."""
        frames = _SYNTHETIC_FRAMES
        knots = rng.normal(0, rng.uniform(0, 5), rng.integers(3, 60))
        swell = np.interp(np.linspace(0, len(knots) - 1, frames), np.arange(len(knots)), knots)
        power = self.steady(frames, rng) * from_db(swell)[:, None]
        power /= power.mean()
        for _ in range(rng.integers(0, 6)):
            hits = (rng.random(frames) < rng.uniform(0.002, 0.03)) * from_db(
                rng.normal(8, 6, frames)
            )
            fading = signal.lfilter([0.3, 1, 0.3], [1, -rng.uniform(0.2, 0.92)], hits)
            ringing = from_db(rng.exponential(rng.uniform(1, 5), BANDS))
            spectrum = smooth_curve(rng, 6) * ringing
            sound = np.outer(fading, spectrum / spectrum.mean()).astype(np.float32)
            power += sound * excerpt(self.flutter, frames, rng)
        return power
