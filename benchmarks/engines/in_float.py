"""A model's float weights in place of its int8 network, to show what int8 costs."""

import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.data.streams import front_end_key
from benchmarks.engines.detectors import Wakelamp
from wakelamp.engine import frontend
from wakelamp.engine.binding import Outputs
from wakelamp_training.models import networks, weights

_FORMAT_2_HEAD_GAIN = 1.5  # the int8 networks of that format have it folded in


@dataclass(frozen=True, kw_only=True)
class InFloat(Wakelamp):
    """The features and the decoder are the engine's, so the last layers' outputs are rounded."""

    folder: Path

    @cached_property
    def _weights(self) -> dict[str, weights.Weights]:
        """The parts that the decoder reads."""
        used = {
            "encoder": True,
            "head": bool(self.model.description.phrases),
            "evidence": self.model.network.evidence is not None,
        }
        return {part: weights.load(self.folder, part) for part in used if used[part]}

    @cached_property
    def _stacks(self) -> dict[str, Any]:
        parts = self._weights.keys() - {"evidence"}
        return {part: networks.Stack(self._weights[part]) for part in parts}

    @cached_property
    def _network_key(self) -> object:
        code = sys.modules[__name__], networks, frontend
        return code, front_end_key(), self._weights, self.model.description.network_sha256

    def _run_network(self, inputs: NDArray[np.int8]) -> Outputs:
        network = self.model.network
        embedding, logits = self._stacks["encoder"](inputs * np.float32(network.input.scale))
        heads = np.zeros((len(inputs), network.heads.size))
        if "head" in self._stacks:
            gain = 1 if self.model.description.verifier_sha256 else _FORMAT_2_HEAD_GAIN
            heads = gain * self._stacks["head"](embedding)[1]
        pairs = [(logits, network.logits), (heads, network.heads)]
        if network.evidence:
            layer = self._weights["evidence"]
            evidence = np.asarray(embedding) @ layer["kernel"] + layer["bias"]
            pairs.append((evidence, network.evidence))
        steps = [np.asarray(values) / tensor.scale + tensor.zero for values, tensor in pairs]
        return (
            np.column_stack([*steps, frontend.levels(inputs)])
            .round()
            .clip(-128, 127)
            .astype(np.int8)
        )
