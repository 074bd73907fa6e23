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
from wakelamp.image import pack
from wakelamp_training.models import networks, weights
from wakelamp_training.models.export import HEAD_WEIGHT


@dataclass(frozen=True)
class InFloat(Wakelamp):
    """The features and the matcher are the engine's, so the last layers' outputs are rounded."""

    folder: Path

    @cached_property
    def _weights(self) -> list[weights.Weights]:
        """The encoder's, and the head's if a phrase uses it."""
        is_tuned = any(phrase.head is not None for phrase in self.lamp.phrases)
        return [weights.load(self.folder, part) for part in ("encoder", "head")[: 1 + is_tuned]]

    @cached_property
    def _networks(self) -> list[Any]:
        return list(map(networks.Stack, self._weights))

    @cached_property
    def _network_key(self) -> object:
        code = sys.modules[__name__], networks, frontend, front_end_key(), HEAD_WEIGHT
        return code, self._weights, pack(self.lamp.model.network, [])

    def _network_outputs(self, inputs: NDArray[np.int8]) -> NDArray[np.int8]:
        network, (encoder, *head) = self.lamp.model.network, self._networks
        embedding, logits = encoder(inputs * np.float32(network.input.scale))
        heads = head[0](embedding)[1] if head else np.zeros((len(inputs), network.heads.size))
        pairs = (logits, network.logits), (heads * HEAD_WEIGHT, network.heads)
        steps = [np.asarray(values) / tensor.scale + tensor.zero for values, tensor in pairs]
        return np.hstack(steps).round().clip(-128, 127).astype(np.int8)
