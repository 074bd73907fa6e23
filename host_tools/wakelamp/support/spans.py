"""Which of some sorted times fall in which spans. A span holds its start and not its end."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def indices_within(starts: ArrayLike, ends: ArrayLike, times: ArrayLike) -> list[range]:
    """Return, for each span, the indices of the times in it. Spans may overlap."""
    return list(map(range, np.searchsorted(times, starts), np.searchsorted(times, ends)))


def first_within(starts: ArrayLike, ends: ArrayLike, times: ArrayLike) -> NDArray[np.float64]:
    """Return each span's first time, or NaN where it has none."""
    times = np.asarray(times)
    spans = indices_within(starts, ends, times)
    return np.array([times[span.start] if span else np.nan for span in spans], np.float64)
