"""The types that pass between NumPy and either backend."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensor = Any
Batch = tuple[NDArray[Any], ...]  # the arrays of one stream
Losses = dict[str, Tensor]
Listener = Callable[[NDArray[np.int8]], list[NDArray[np.float32]]]  # see `Stack.listener`
TrainingStep = Callable[[Sequence[Batch]], Losses]

LENGTHS = 32  # that streams are padded to, between one length and its double


def padded(array: NDArray[Any], unit: int, value: int = 0) -> NDArray[Any]:
    """Lengthen an array to a multiple of `unit`. Backends compile again for each new length."""
    widths = [(0, -len(array) % unit)] + [(0, 0)] * (array.ndim - 1)
    return np.pad(array, widths, constant_values=value)


def bucketed(array: NDArray[Any], lengths: int = 1) -> NDArray[Any]:
    """Pad with zeros, to one of so many lengths between each power of two and the next."""
    return padded(array, max(2 ** len(array).bit_length() // (2 * lengths), 32))
