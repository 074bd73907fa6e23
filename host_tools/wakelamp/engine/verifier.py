"""The verifier's float weights, and how they become the int8 layers of `engine/verifier.c`.

    accents                          [heard, meant]: the nats that the search pays to take one
                                     label for another. Label 0 is no phoneme at all.
    codes                            for each label: its code, and then its code as a competitor
    phoneme.kernel, phoneme.bias     from a phoneme's row
    sentence.kernel, sentence.bias   from the pooled outputs of that, and the context
    output.kernel, output.bias       to the log-odds of each `wl_alternative`
    slopes                           what a lead takes off the filler's and the rival's log-odds

Training clips each activation to the range that it has here, so no calibration is needed.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wakelamp._engine import lib
from wakelamp.engine.layers import Network, Tensor, Weighted

UNIT = 1 / 32  # the value of one int8 step of every input and activation, but for the evidence
CODE_SIZE: int = lib.WL_CODE_SIZE + lib.WL_COMPETITOR_CODE_SIZE
POOLED: int = lib.WL_SENTENCE_SIZE - lib.WL_CONTEXT_SIZE
NO_ACCENT = 255 / lib.WL_COST_ONE  # the highest cost

Weights = Mapping[str, NDArray[np.float32]]


def shapes(labels: int) -> dict[str, tuple[int, ...]]:
    layers = {
        "phoneme": (lib.WL_ROW_SIZE, lib.WL_PHONEME_CHANNELS),
        "sentence": (lib.WL_SENTENCE_SIZE, lib.WL_SENTENCE_CHANNELS),
        "output": (lib.WL_SENTENCE_CHANNELS, lib.WL_ALTERNATIVES),
    }
    kernels = {f"{name}.kernel": shape for name, shape in layers.items()}
    biases = {f"{name}.bias": shape[1:] for name, shape in layers.items()}
    return (
        {"accents": (labels, labels), "codes": (labels, CODE_SIZE), "slopes": (2,)}
        | kernels
        | biases
    )


def untrained(labels: int) -> Weights:
    """It knows no accents. Each code is its own label, which is how training learns those."""
    weights = {name: np.zeros(shape, np.float32) for name, shape in shapes(labels).items()}
    weights["codes"] += np.arange(labels)[:, None] * UNIT
    weights["accents"] += NO_ACCENT
    return weights


@dataclass(frozen=True)
class Quantised:
    phoneme: Weighted
    sentence: Weighted
    accents: NDArray[np.uint8]
    codes: NDArray[np.int8]
    outputs: NDArray[np.int8]  # [alternative, channel]
    output_scale: float  # the log-odds of a sum of 1
    output_biases: NDArray[np.float32]
    slopes: NDArray[np.float32]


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
        output=Tensor(index - 1, len(kernel), UNIT, -128),
        relu=True,
        weights=stored.astype(np.int8),
        scales=steps,
        bias=bias.astype(np.int32),
    )


def quantised(network: Network) -> Quantised:
    weights = network.verifier or untrained(network.logits.size)
    row = np.tile([[UNIT], [0]], lib.WL_ROW_SIZE)  # each input's scale and zero point
    sentence = np.tile([[UNIT], [0]], lib.WL_SENTENCE_SIZE)
    sentence[1, :POOLED] = -128
    if evidence := network.evidence:
        own = [[evidence.scale], [evidence.zero]]
        row[:, lib.WL_ROW_EVIDENCE : lib.WL_ROW_CODE] = own
        sentence[:, POOLED + lib.WL_CONTEXT_SOUNDS :] = own
    output_step = max(float(np.abs(weights["output.kernel"]).max()) / 127, 1e-7)
    return Quantised(
        # The network's own tensors are numbered from 0 upwards.
        _dense(weights, "phoneme", -1, *row),
        _dense(weights, "sentence", -3, *sentence),
        np.clip(np.rint(weights["accents"] * lib.WL_COST_ONE), 0, 255).astype(np.uint8),
        np.clip(np.rint(weights["codes"] / UNIT), -128, 127).astype(np.int8),
        np.rint(weights["output.kernel"].T / output_step).astype(np.int8),
        output_step * UNIT,
        weights["output.bias"],
        weights["slopes"],
    )
