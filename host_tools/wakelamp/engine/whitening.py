"""The layer that turns the phonemes' costs into a template's frame: see `engine/template.h`.

One table serves every encoder, so that stored templates suit the next model. A new table would
make them useless. `training/recipes/whitening.py` made it. Its first row is the mean of the costs
in speech, in nats and in the order of ARPAbet, and the other rows give them a covariance of 1.
"""

from functools import cache
from pathlib import Path

import numpy as np

from wakelamp._engine import lib
from wakelamp.engine.layers import Tensor, Weighted
from wakelamp.support.phonemes import ARPABET

TABLE = Path(__file__).with_suffix(".npy")
_UNIT = 1 / 16  # of an output, whose spread is 1
_INDEX = -5  # of its input, after the verifier's tensors


@cache
def layer(phonemes: tuple[str, ...]) -> Weighted:
    """`phonemes` are a model's labels, after the blank."""
    table = np.load(TABLE).astype(np.float64)
    mean, matrix = table[0] * lib.WL_COST_ONE, table[1:]
    steps = np.abs(matrix).max(axis=1) / 120
    stored = np.rint(matrix / steps[:, None])
    # What all the costs share tells nothing, so it must cancel exactly.
    stored -= np.diag(stored.sum(axis=1))
    weights = np.zeros((len(ARPABET), lib.WL_MAX_LABELS))
    for label, phoneme in enumerate(phonemes, 1):
        if phoneme in ARPABET:
            weights[:, label] = stored[:, ARPABET.index(phoneme)]
    unused = 0, lib.WL_FRAME_SIZE - len(ARPABET)
    return Weighted(
        depthwise=False,
        input=Tensor(_INDEX, lib.WL_MAX_LABELS, 1 / lib.WL_COST_ONE, -128),
        output=Tensor(_INDEX - 1, lib.WL_FRAME_SIZE, _UNIT, 0),
        relu=False,
        weights=np.pad(weights, (unused, (0, 0))).clip(-128, 127).astype(np.int8),
        scales=np.pad(steps, unused, "edge"),
        bias=np.pad(np.rint(-stored @ mean), unused).astype(np.int32),
    )
