"""Renders a batch of planned scenes to the features that the lamp would compute.

It has most of the effects of `wakelamp_training.augment`. Here each scene has a room of its own,
and the voice's pitch and pace change before the mel bands are summed.
"""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from plans import BANDS, FRAMES, HOP, SOURCE_FRAMES, STEP_FRAMES, Plan

RATE, WINDOW, FFT_SIZE = 16000, 400, 512
ROOM_SAMPLES, SCENE_SAMPLES = 8000, 1024 * HOP
TEACHER_LAG_FRAMES = 12
Sounds = Mapping[str, Array]

_BAND = np.arange(BANDS, dtype=np.float32)
_COSINES = np.cos(np.pi / BANDS * np.outer(np.arange(1, 7), _BAND + 0.5))
_OPUS_LOSS_DB = np.linspace(0, 2.5, BANDS)


class Sampler:
    """Draws one value for each scene at each call, shaped to broadcast over `[frame, band]`."""

    def __init__(self, key: Array, scenes: int) -> None:
        first, self.key = jax.random.split(key)
        self._values = iter(jax.random.uniform(first, (160, scenes, 1, 1), minval=1e-6))

    def uniform(self, low: float = 0, high: float = 1) -> Array:
        return low + (high - low) * next(self._values)

    def chance(self, odds: float) -> Array:
        return self.uniform() < odds

    def integer(self, count: int) -> Array:
        return jnp.minimum(self.uniform(0, count).astype(jnp.int32), count - 1)

    def normal(self, spread: float) -> Array:
        return jax.scipy.special.ndtri(self.uniform(0, 0.999999)) * spread

    def triangular(self, low: float, mode: float, high: float) -> Array:
        share, width = self.uniform(), high - low
        rising = low + jnp.sqrt(share * width * (mode - low))
        falling = high - jnp.sqrt((1 - share) * width * (high - mode))
        return jnp.where(rising < mode, rising, falling)

    def curve(self, spread_db: float) -> Array:
        """Broad bumps and dips along the bands, in dB."""
        return sum(self.normal(spread_db / at**0.5) * row for at, row in enumerate(_COSINES, 1))


def _db(level: Array) -> Array:
    return jnp.exp(level * (np.log(10) / 10))


def _levelled(power: Array, peak_db: Array | float = 0) -> Array:
    return power * (_db(peak_db) / (power.sum(2, keepdims=True).max(1, keepdims=True) + 1e-12))


def _responses(sounds: Sounds, draw: Sampler, scenes: int) -> Array:
    """A third each are dry, in a measured room at another distance, and in a simulated one."""
    at = jnp.arange(ROOM_SAMPLES)
    noise = jax.random.normal(draw.key, (scenes, 1, ROOM_SAMPLES))
    noise *= jnp.where((at < 600) & (jnp.abs(noise) > 2.4), 2.5, 1) * (at > draw.uniform(16, 80))
    hz = np.fft.rfftfreq(ROOM_SAMPLES, 1 / RATE)
    low = jnp.fft.irfft(jnp.fft.rfft(noise) / (1 + (hz / draw.uniform(1500, 4000)) ** 2))
    decay = at * np.log(1e-3) / RATE / jnp.exp(draw.uniform(np.log(0.2), np.log(0.9)))
    tail = low * jnp.exp(decay) + (noise - low) * jnp.exp(decay / draw.uniform(0.5, 1))
    tail *= jnp.sqrt(_db(draw.uniform(-6, 9)) / jnp.square(tail).sum(2, keepdims=True))
    measured = sounds["rooms"][draw.integer(len(sounds["rooms"]))[:, 0]].astype(jnp.float32)
    measured *= jnp.where(at < 56, 1, jnp.sqrt(_db(draw.uniform(-5, 5))))
    kind = draw.uniform()
    return jnp.where(kind < 0.3, measured, (at == 0) + tail * (kind < 0.64))[:, 0]


def mel_power(sounds: Sounds, signal: Array, ends: Array, warp: Array) -> Array:
    """`warp` is the logarithm of the ratio by which the frequencies of the formants move."""
    cut = jax.vmap(lambda row, end: jax.lax.dynamic_slice(row, [end], [WINDOW]), (None, 0))
    windows = jax.vmap(cut)(jnp.pad(signal, ((0, 0), (WINDOW, 0))), ends)
    angles = 2 * np.pi / FFT_SIZE * np.outer(np.arange(WINDOW), np.arange(FFT_SIZE // 2))
    basis = np.hanning(WINDOW + 1)[:-1, None] * np.hstack([np.cos(angles), np.sin(angles)])
    real, imaginary = jnp.split(windows @ (basis - basis.mean(axis=0)), 2, axis=2)
    hz = np.arange(FFT_SIZE // 2)[:, None] * RATE / FFT_SIZE
    moved = hz * jnp.exp(warp * np.clip(2 - hz / 4000, 0, 1))
    below, centre, above = (sounds["corners_hz"][at : at + BANDS] for at in range(3))
    shares = jnp.minimum((moved - below) / (centre - below), (above - moved) / (above - centre))
    return (real**2 + imaginary**2) @ jnp.maximum(shares, 0)


def _voices(sounds: Sounds, plan: Plan, draw: Sampler) -> Array:
    scenes = len(plan.gains)
    dry = (sounds["speech"][plan.sources] * plan.gains[..., None]).reshape(scenes, -1)
    responses = _responses(sounds, draw, scenes)
    wet = jnp.fft.irfft(jnp.fft.rfft(dry, SCENE_SAMPLES) * jnp.fft.rfft(responses, SCENE_SAMPLES))
    share = jnp.where(draw.chance(0.06), jnp.sqrt(_db(draw.uniform(-20, -6))), 1)[:, 0]
    limit = jnp.abs(wet).max(axis=1, keepdims=True) * share
    tilt = draw.normal(0.025) * np.cos(np.linspace(0, 2 * np.pi, FFT_SIZE // 2))[:, None]
    warp = draw.triangular(np.log(0.85), 0, np.log(1.2)) + tilt
    power = mel_power(sounds, jnp.clip(wet, -limit, limit), plan.ends, warp)
    return _levelled(power * _db(_OPUS_LOSS_DB))


def _excerpt(bank: Array, draw: Sampler, pace: Array | int = 1, shift: Array | int = 0) -> Array:
    """Of one of `[sound, frame, band]`, from anywhere, looped."""
    frames = draw.integer(bank.shape[1]) + jnp.arange(FRAMES)[:, None] * pace
    bands = jnp.clip(np.arange(BANDS) + shift, 0, BANDS - 1)
    return bank[draw.integer(len(bank)), frames.astype(jnp.int32) % bank.shape[1], bands]


def _noise(sounds: Sounds, draw: Sampler) -> Array:
    pace = jnp.where(draw.chance(0.5), 1, draw.uniform(0.7, 1.6))
    pace *= jnp.where(draw.chance(0.2), -1, 1)
    under = _excerpt(sounds["noises"], draw, pace, draw.integer(7) - 3)
    return _levelled(_db(draw.curve(3) - under))


def _steady(sounds: Sounds, draw: Sampler) -> Array:
    colour = _db(_BAND / BANDS * draw.uniform(-25, 16) + draw.curve(4))
    return _excerpt(sounds["flutter"][None], draw) * colour


def _background(sounds: Sounds, voices: Array, draw: Sampler) -> Array:
    noise = _noise(sounds, draw) + _noise(sounds, draw) * draw.chance(0.3) * draw.uniform()
    total = _levelled(noise, draw.triangular(-32, -11, -2)) * draw.chance(0.65)
    first, second, third = (jnp.roll(voices, (at, 200 * at), (0, 1)) for at in (1, 2, 3))
    babble = first + second * draw.chance(0.3) + third * draw.chance(0.2)
    total += _levelled(babble, draw.uniform(-24, -11)) * draw.chance(0.22)
    tone = _db(draw.curve(2) - _excerpt(sounds["tones"], draw))
    total += _levelled(tone, draw.triangular(-20, 0, 4)) * draw.chance(0.2)
    age = jnp.arange(FRAMES)[:, None] - draw.integer(FRAMES)
    bang = _steady(sounds, draw) * _db(jnp.where(age < 0, -90, -age * draw.uniform(1.5, 5)))
    return total + _levelled(bang, draw.uniform(0, 20)) * draw.chance(0.05)


def _microphone(draw: Sampler) -> Array:
    gains = draw.curve(3) + np.maximum(_BAND / BANDS - 0.3, 0) * (draw.normal(12) - 4)
    gains += jnp.minimum(_BAND - draw.uniform(1, 6), 0) * draw.uniform(2, 6) * draw.chance(0.25)
    gains += jnp.minimum(draw.uniform(26, 39) - _BAND, 0) * draw.uniform(2, 10) * draw.chance(0.2)
    notch = jnp.maximum(1 - jnp.abs(_BAND - draw.uniform(0, BANDS)) / draw.uniform(1, 5), 0)
    return _db(gains - notch * draw.uniform(5, 25) * draw.chance(0.3))


def mfcc(sounds: Sounds, power: Array) -> Array:
    """As `wl_cepstrum_step`, with the scenes end to end."""
    ages = np.arange(FRAMES) - np.arange(FRAMES)[:, None]
    level = (power[..., 4:].mean(axis=2) + 2e-7) @ ((ages >= 0) * (63 / 64) ** np.abs(ages) / 64)
    level += jnp.roll(level[:, -1:], 1, axis=0) * (63 / 64) ** np.arange(1, FRAMES + 1)
    logs = jnp.log(((power + 2e-7) / level[..., None] + 1e-5) * 64)
    dct = np.cos(np.pi / BANDS * np.outer(_BAND + 0.5, _BAND))
    dct = dct / np.linalg.norm(dct, axis=0) / sounds["mfcc_steps"]
    return jnp.clip(jnp.round(jnp.matmul(logs, dct, precision="highest")), -128, 127)


def _taught(sounds: Sounds, plan: Plan) -> tuple[Array, Array]:
    """Return what the teacher heard a little before each step, and whether that was speech."""
    ends = jnp.roll(plan.ends, TEACHER_LAG_FRAMES, axis=1)[:, STEP_FRAMES - 1 :: STEP_FRAMES]
    frames = jnp.clip(ends // HOP - 2, 0, SOURCE_FRAMES - 1)
    sources, gains = (jnp.take_along_axis(part, frames, 1) for part in (plan.sources, plan.gains))
    return sounds["taught"][sources // 2], gains > 0


@jax.jit
def render(sounds: Sounds, plan: Plan, key: Array, step: int) -> tuple[Array, Array, Array]:
    """Return each frame's log mel spectrum as the encoder recovers it, and `_taught`."""
    draw = Sampler(jax.random.fold_in(key, step), len(plan.gains))
    voices = _voices(sounds, plan, draw)
    background = _background(sounds, voices, draw)
    # A phone's gain control lifts the weak sounds, and its noise suppressor swallows them.
    level = jnp.clip(voices.sum(axis=2, keepdims=True) * _db(draw.uniform(5, 20)), 1e-2, 1)
    voices *= level ** (draw.uniform(-0.4, 1) * draw.chance(0.25))
    microphone = _microphone(draw)
    hiss = _levelled(_steady(sounds, draw), draw.uniform(-65, -22)) * draw.chance(0.9)
    voices, background = voices * microphone, background * microphone + hiss
    beating = jnp.sqrt(2 * voices * background) * (_excerpt(sounds["flutter"][None], draw) - 1)
    power = jnp.maximum(voices + background + beating, 0) * _db(draw.triangular(-10, 20, 34))
    spectra = jnp.matmul(mfcc(sounds, power), sounds["inverse_dct"], precision="highest")
    return spectra.astype(jnp.bfloat16), *_taught(sounds, plan)
