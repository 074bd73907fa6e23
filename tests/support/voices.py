"""Speech whose end is known, and the files that phones make of it."""

import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from wakelamp import audio
from wakelamp.audio import endpoints, speak

RATE = 16000


@cache
def said(text, voice="slt", fading_s=0):
    """From its first 10 ms within 30 dB of the loudest to its last, with a peak of 0.25.

    A last F is fainter than that, and needs `fading_s` more.
    """
    signal = speak.flite(text, voice).astype(float)
    start, end = endpoints.speech_samples(signal)
    return signal[start : end + round(fading_s * RATE)] * 0.25 / np.abs(signal).max()


def scene(*parts, noise=0.0005, seed=0):
    """Join signals and pauses in seconds, over hiss. Returns the samples, and each signal's end."""
    pieces = [np.zeros(round(part * RATE)) if np.isscalar(part) else part for part in parts]
    ends = np.cumsum([len(piece) for piece in pieces]) / RATE
    signal = np.concatenate(pieces)
    signal += np.random.default_rng(seed).normal(0, noise, len(signal))
    return audio.to_samples(signal), ends[[not np.isscalar(part) for part in parts]].tolist()


def save(path, samples, *options):
    """Write any format that FFmpeg knows, and the folders above it."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".wav" and not options:
        audio.write(path, samples)
        return
    raw = ["-f", "s16le", "-ar", str(RATE), "-ac", "1", "-i", "-"]
    command = ["ffmpeg", "-v", "error", *raw, *options, path]
    subprocess.run(command, input=samples.tobytes(), check=True)


def spoken(*sentences, voice="rms", pause_s=0.8):
    """Each sentence with a pause before it and after it, over hiss."""
    parts = [part for text in sentences for part in (said(text, voice, 0.1), pause_s)]
    return scene(pause_s, *parts)[0]
