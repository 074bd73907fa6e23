"""How loud samples are."""

import math

import numpy as np

from wakelamp.engine.frontend import Samples

QUIETEST_DBFS = -90.0  # one step of a 16-bit sample
# Resampling rounds a clipped wave's corners, so it may stop just short of full scale.
_FULL_SCALE, _MOST_AT_FULL_SCALE = 32000, 8


def dbfs(amplitude: float) -> float:
    """Return the level of an amplitude in steps of a sample. Silence is `QUIETEST_DBFS`."""
    return max(20 * math.log10(max(amplitude, 1) / 32768), QUIETEST_DBFS)


def peak_dbfs(samples: Samples) -> float:
    return dbfs(np.abs(samples.astype(int)).max(initial=0))


def is_clipped(samples: Samples) -> bool:
    at_limit = (samples >= _FULL_SCALE) | (samples <= -_FULL_SCALE)
    return bool(np.count_nonzero(at_limit) > _MOST_AT_FULL_SCALE)
