"""A tuned model's float weights in place of its int8 network, to show what int8 costs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.engines.listeners import Wakelamp
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import Power, network_inputs
from wakelamp_training import networks, weights
from wakelamp_training.export import HEAD_WEIGHT


@dataclass(frozen=True)
class InFloat(Wakelamp):
    """The features and the matcher are the engine's, so the last layers' outputs are rounded."""

    folder: Path

    @cached_property
    def _stacks(self) -> list[networks.Stack]:
        parts = (weights.load(self.folder, part) for part in ("encoder", "head"))
        return list(map(networks.from_arrays, parts))

    def _listen(self, power: Power) -> NDArray[np.float32]:
        encoder, head = self._stacks
        embedding, logits = encoder(network_inputs(power) * np.float32(networks.INPUT_SCALE))
        network = self.lamp.model.network
        pairs = (logits, network.logits), (head(embedding)[1] * HEAD_WEIGHT, network.heads)
        steps = np.hstack([values.numpy() / tensor.scale + tensor.zero for values, tensor in pairs])
        return Engine(self._image).match(steps.round().clip(-128, 127).astype(np.int8))
