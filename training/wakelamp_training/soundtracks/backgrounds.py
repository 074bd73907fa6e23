"""Ten seconds of noise for each clip, with no second used twice while another is unused."""

import math
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy import fft

from wakelamp import audio
from wakelamp.engine.frontend import SAMPLE_RATE
from wakelamp.recordings.folders import background_under
from wakelamp_training.features.rooms import Signal

CLIP_S = 10
LENGTH = CLIP_S * SAMPLE_RATE

Background = tuple[Signal, str]  # its sound, shorter than a clip if it has to be looped, and name


def synthetic(count: int, rng: np.random.Generator) -> Iterator[Background]:
    """Hiss, a fan or rumble, which swells and fades."""
    hz = np.maximum(fft.rfftfreq(LENGTH, 1 / SAMPLE_RATE), 50)
    for _ in range(count):
        sound = fft.irfft(fft.rfft(rng.normal(size=LENGTH)) * hz ** -rng.uniform(0, 1))
        swell_db = np.interp(np.arange(LENGTH) / SAMPLE_RATE, range(11), rng.normal(0, 2, 11))
        yield (sound * 10 ** (swell_db / 20)).astype(np.float32), "made up"


def recorded(folder: Path, count: int, rng: np.random.Generator) -> Iterator[Background]:
    """The folder is checked at once. Each file is then decoded once, so they come file by file."""
    pieces = [
        (path, index, number)
        for path in background_under(folder)
        for number in [math.ceil(audio.duration_s(path) / CLIP_S)]
        for index in range(number)
    ]
    chosen = sorted(pieces[at] for at in np.resize(rng.permutation(len(pieces)), count))

    def read() -> Iterator[Background]:
        for (path, number), own in groupby(chosen, key=lambda piece: piece[::2]):
            parts = np.array_split(audio.read(path), number)
            name = Path(path.relative_to(folder).parts[0]).stem
            for _, index, _ in own:
                yield parts[index].astype(np.float32), name

    return read()
