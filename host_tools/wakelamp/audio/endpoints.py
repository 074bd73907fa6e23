"""Where speech starts and ends in a quiet recording of it alone, by its energy."""

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.frontend import HOP, Power

HUM_BANDS = 2  # the lowest mel bands, which hold more rumble than speech
SPEECH_RANGE_DB = 30  # a phrase lasts while it is this near its loudest


def speech_energy(power: Power) -> NDArray[np.floating]:
    """Return each frame's energy, without hum."""
    energy: NDArray[np.floating] = power[:, HUM_BANDS:].sum(axis=1)
    return energy


def frame_energy(signal: NDArray[np.number], hop: int = HOP) -> NDArray[np.floating]:
    """Return the mean square of each whole `hop` samples."""
    frames = signal[: len(signal) // hop * hop].reshape(-1, hop)
    energy: NDArray[np.floating] = np.square(frames, dtype=np.float64).mean(axis=1)
    return energy


def loud_frames(
    energy: NDArray[np.floating], range_db: float = SPEECH_RANGE_DB
) -> NDArray[np.intp]:
    """Return the indices of the frames within `range_db` of the loudest."""
    return np.flatnonzero(energy >= energy.max() / 10 ** (range_db / 10))


def speech_frames(power: Power) -> tuple[int, int]:
    """Return the first frame of speech, and the one after the last."""
    loud = loud_frames(speech_energy(power))
    return int(loud[0]), int(loud[-1]) + 1


def speech_samples(
    signal: NDArray[np.number], range_db: float = SPEECH_RANGE_DB, hop: int = HOP
) -> tuple[int, int]:
    """Return the first sample of speech, and the one after the last, to a whole `hop`."""
    loud = loud_frames(frame_energy(signal, hop), range_db)
    return int(loud[0]) * hop, int(loud[-1] + 1) * hop
