"""A home's pitched sounds, made as waveforms: mains hum, motors, beeps and alarms."""

import numpy as np
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.engine import frontend
from wakelamp.engine.frontend import SAMPLE_RATE, Power

_TIMES = np.arange(3 * SAMPLE_RATE) / SAMPLE_RATE
_PERIOD = np.linspace(0, 1, 1025)


def _tone(
    hz: NDArray[np.floating], harmonics: int, rng: np.random.Generator
) -> NDArray[np.floating]:
    """One period of random harmonics, played at a pitch that is given for each sample."""
    orders = np.arange(1, min(harmonics, int(SAMPLE_RATE / 2 / hz.max())) + 1)
    strengths = orders ** -rng.uniform(0.3, 2.5) * rng.lognormal(0, 0.8, len(orders))
    wave = strengths @ np.sin(
        2 * np.pi * (np.outer(orders, _PERIOD) + rng.random((len(orders), 1)))
    )
    sound: NDArray[np.floating] = np.interp(np.cumsum(hz) / SAMPLE_RATE % 1, _PERIOD, wave)
    return sound * 0.25 / np.abs(sound).max()


def _power(sound: NDArray[np.floating]) -> Power:
    return frontend.mel_power(audio.to_samples(sound))[3:]


def hum(rng: np.random.Generator) -> Power:
    """Mains at 50 or 60 Hz, its rectified double, or a fan's motor."""
    hz = rng.choice([50, 60, 100, 100, 120, 120, rng.uniform(70, 400)])
    return _power(_tone(np.full_like(_TIMES, hz), int(rng.choice([2, 6, 10, 14, 40])), rng))


def alarm(rng: np.random.Generator) -> Power:
    """A beep, a buzzer, a chime or a siren."""
    cycle = _TIMES * rng.uniform(0.7, 8) % 1
    hz = np.exp(rng.uniform(np.log(300), np.log(4000)))
    bend = rng.choice([0 * cycle, 0 * cycle, cycle, cycle.round()]) * rng.uniform(-0.4, 0.6)
    envelope = (cycle < rng.uniform(0.2, 1.3)) * np.exp(-cycle * rng.choice([0, 0, 4]))
    sound = _tone(hz * (1 + bend), int(rng.choice([1, 3, 12])), rng)
    return _power(sound * np.convolve(envelope, np.hanning(64) / 32, "same"))
