"""The training loop: two streams a step, each on its own core, resumed after a kill."""

import hashlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp.cache import cache_folder
from wakelamp.storage import atomic
from wakelamp_training.progress import say, track

STREAMS = 2
SAVE_EVERY_S = 60

Batch = tuple[NDArray[Any], ...]
Losses = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Schedule:
    """The rate rises, holds, and falls to nothing over the last `decay_steps`."""

    steps: int
    decay_steps: int
    warm_up_steps: int = 100

    def factor(self, step: int) -> float:
        return min((step + 1) / self.warm_up_steps, 1, (self.steps - step) / self.decay_steps)


def _optimiser(layer: keras.layers.Layer, rate: float) -> keras.optimizers.Optimizer:
    """Muon for the square kernels, and AdamW for the rest."""
    optimiser = keras.optimizers.Muon(
        rate, weight_decay=0.03, adam_beta_2=0.98, exclude_layers=["exit"], ns_steps=4
    )
    optimiser.build(layer.trainable_variables)
    return optimiser


def _compile(
    losses_of: Callable[..., Losses],
    variables: Sequence[keras.Variable],
    optimiser: keras.optimizers.Optimizer,
    example: Batch,
) -> Callable[[list[Batch]], Losses]:
    spec = tuple(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in example)

    def step(batches: list[Batch]) -> Losses:
        with tf.GradientTape() as tape:
            each = [losses_of(*batch) for batch in batches]
            losses = {name: tf.add_n([one[name] for one in each]) / STREAMS for name in each[0]}
            total = tf.add_n(list(losses.values()))
        gradients = tape.gradient(total, variables)
        optimiser.apply(tf.clip_by_global_norm(gradients, 2.0)[0], variables)
        return losses

    compiled: Callable[[list[Batch]], Losses] = tf.function(step, [[spec] * STREAMS])
    return compiled


def checkpoint_for(*identity: object) -> Path:
    """Return where the run that these things describe keeps its state."""
    return cache_folder("checkpoints") / hashlib.sha256(repr(identity).encode()).hexdigest()[:24]


def _resume(checkpoint: Path, state: Sequence[keras.Variable]) -> int:
    if not checkpoint.exists():
        return 0
    with np.load(checkpoint) as stored:
        for index, variable in enumerate(state):
            variable.assign(stored[f"arr_{index}"])
        return int(stored["step"])


def fit(
    layer: keras.layers.Layer,
    losses_of: Callable[..., Losses],
    batch_of: Callable[[int, int], Batch],
    schedule: Schedule,
    checkpoint: Path,
    *,
    rate: float,
) -> None:
    """Minimise the sum of the losses. `batch_of(step, stream)` runs a step ahead, on a thread."""
    optimiser = _optimiser(layer, rate)
    state = [*layer.variables, *optimiser.variables]
    first = _resume(checkpoint, state)
    if first >= schedule.steps:
        return
    run = _compile(losses_of, layer.trainable_variables, optimiser, batch_of(first, 0))

    def batches(step: int) -> list[Batch]:
        return [batch_of(step, stream) for stream in range(STREAMS)]

    recent: list[Losses] = []
    saved_at = time.monotonic()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(batches, first)
        for step in track(range(first, schedule.steps), "Training", schedule.steps, first):
            ready, coming = coming.result(), pool.submit(batches, step + 1)
            optimiser.learning_rate.assign(rate * schedule.factor(step))
            recent.append(run(ready))
            if time.monotonic() - saved_at > SAVE_EVERY_S or step + 1 == schedule.steps:
                with atomic(checkpoint) as file:
                    np.savez(file, *(variable.numpy() for variable in state), step=step + 1)
                means = (
                    f"{name} {np.mean([one[name] for one in recent]):.3f}" for name in recent[0]
                )
                say(f"Step {step + 1}, loss: {', '.join(means)}")
                recent, saved_at = [], time.monotonic()
