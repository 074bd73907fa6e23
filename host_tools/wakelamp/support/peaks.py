"""A peak is the highest score within `reach` steps either side; of equals, the first."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

_BLOCK_STEPS = 4096  # NumPy copies the windows, so they are compared a block at a time


def stream_peaks(
    pieces: Iterable[NDArray[np.floating]], reach: int
) -> Iterator[tuple[int, int, float]]:
    """Yield each peak's step, column and score. The pieces are [step, column], cut anywhere."""
    pieces = iter(pieces)
    first = next(pieces)
    held = edge = np.full((reach, first.shape[1]), -np.inf, np.float32)
    judged = 0  # steps so far; `held` starts `reach` steps before the next
    for piece in chain([first], pieces, [edge]):
        held = np.concatenate([held, piece])
        while len(held) > 2 * reach:
            windows = sliding_window_view(held, 2 * reach + 1, axis=0)[:_BLOCK_STEPS]
            for step, column in np.argwhere(windows.argmax(axis=2) == reach).tolist():
                yield judged + step, column, float(held[step + reach, column])
            judged += len(windows)
            held = held[len(windows) :]


def peak_steps(scores: NDArray[np.floating], reach: int) -> NDArray[np.intp]:
    """Return the indices of the peaks in one series of scores."""
    return np.array([step for step, _, _ in stream_peaks([scores[:, None]], reach)], np.intp)
