"""A seeded choice from any sequence. NumPy's own would first make an array of it."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def pick(items: Sequence[T], rng: np.random.Generator) -> T:
    return items[int(rng.integers(len(items)))]


def evenly(items: Sequence[T], most: int) -> list[T]:
    """Return them all, or so many at even intervals."""
    count = min(len(items), most)
    return [items[at * len(items) // count] for at in range(count)]
