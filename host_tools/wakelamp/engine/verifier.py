"""The verifier's float weights, and how they become the int8 layers of `engine/verifier.c`.

    codes                          for each label: its code, and then its code as a competitor
    phoneme.kernel, phoneme.bias   from a phoneme's row
    whole.kernel, whole.bias       from the pooled outputs of that, and the context
    exit.kernel, exit.bias         to the log-odds of each `wl_exit`

Training clips each activation to the range that it has here, so no calibration is needed.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import lib
from wakelamp.engine.layers import Network, Tensor, Weighted

UNIT = 1 / 32  # the value of one int8 step of every input and activation, but for the evidence
CHANNELS: int = lib.WL_VERIFIER_CHANNELS
CODE_SIZE: int = lib.WL_CODE_SIZE + lib.WL_COMPETITOR_CODE_SIZE
_POOLED = 4 * CHANNELS

Weights = Mapping[str, NDArray[np.float32]]


def shapes(labels: int) -> dict[str, tuple[int, ...]]:
    layers = {
        "phoneme": (lib.WL_ROW_SIZE, CHANNELS),
        "whole": (lib.WL_WHOLE_SIZE, CHANNELS),
        "exit": (CHANNELS, lib.WL_EXITS),
    }
    kernels = {f"{name}.kernel": shape for name, shape in layers.items()}
    biases = {f"{name}.bias": shape[1:] for name, shape in layers.items()}
    return {"codes": (labels, CODE_SIZE), **kernels, **biases}


def untrained(labels: int) -> Weights:
    """It gives log-odds of 0. Each code is its own label, which is how training learns those."""
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes(labels).items()}
    weights["codes"] += np.arange(labels)[:, None] * UNIT
    return weights


@dataclass(frozen=True)
class Quantised:
    phoneme: Weighted
    whole: Weighted
    codes: NDArray[np.int8]
    exits: NDArray[np.int8]  # [exit, channel]
    exit_scale: float  # the log-odds of a sum of 1
    exit_biases: NDArray[np.float32]


def _dense(
    weights: Weights, name: str, index: int, scales: NDArray[np.float64], zeros: NDArray[np.float64]
) -> Weighted:
    """Each input has a scale and a zero point of its own, which go into the weights."""
    kernel = weights[f"{name}.kernel"].T * scales
    steps = np.maximum(np.abs(kernel).max(axis=1) / 127, 1e-7)
    stored = np.rint(kernel / steps[:, None])
    bias = np.rint(weights[f"{name}.bias"] / steps - stored @ zeros)
    return Weighted(
        depthwise=False,
        input=Tensor(index, len(scales), 1, 0),
        output=Tensor(index - 1, CHANNELS, UNIT, -128),
        relu=True,
        weights=stored.astype(np.int8),
        scales=steps,
        bias=bias.astype(np.int32),
    )


def quantised(network: Network) -> Quantised:
    weights = network.verifier or untrained(network.logits.size)
    row = np.tile([[UNIT], [0]], lib.WL_ROW_SIZE)  # each input's scale and zero point
    whole = np.tile([[UNIT], [0]], lib.WL_WHOLE_SIZE)
    whole[1, :_POOLED] = -128
    if evidence := network.evidence:
        own = [[evidence.scale], [evidence.zero]]
        row[:, lib.WL_ROW_EVIDENCE : lib.WL_ROW_CODE] = own
        whole[:, _POOLED + lib.WL_CONTEXT_SOUNDS :] = own
    exit_step = max(float(np.abs(weights["exit.kernel"]).max()) / 127, 1e-7)
    return Quantised(
        # The network's own tensors are numbered from 0 upwards.
        _dense(weights, "phoneme", -1, *row),
        _dense(weights, "whole", -3, *whole),
        np.clip(np.rint(weights["codes"] / UNIT), -128, 127).astype(np.int8),
        np.rint(weights["exit.kernel"].T / exit_step).astype(np.int8),
        exit_step * UNIT,
        weights["exit.bias"],
    )
