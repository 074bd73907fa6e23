"""The training loop: two streams a step on each machine, resumed after a kill."""

import json
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp.errors import InputError
from wakelamp.support.cache import cache_folder, digest
from wakelamp.support.storage import atomic
from wakelamp_training.progress import say, track
from wakelamp_training.runtime import cores
from wakelamp_training.train import cluster

STREAMS = 2
SAVE_EVERY_S = 60
# oneDNN compiles its kernels for each length that it meets, so streams come in multiples of this.
LENGTH_UNIT = 32
_RECENT_STEPS = 200  # that a reported loss is the mean of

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


def _optimiser(layer: keras.layers.Layer, weight_decay: float) -> keras.optimizers.Optimizer:
    """Muon for the hidden layers' kernels, and AdamW for the rest."""
    optimiser = keras.optimizers.Muon(
        weight_decay=weight_decay, adam_beta_2=0.98, exclude_layers=["exit"], ns_steps=4
    )
    optimiser.build(layer.trainable_variables)
    return optimiser


def _batches(batch_of: Callable[[int, int], Batch], steps: range) -> tf.data.Dataset:
    """This machine's streams for each step, made a step ahead from clips that stay on disk."""
    first = cluster.place()[0] * STREAMS
    example = batch_of(steps.start, first)
    specs = [tuple(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in example)]
    specs *= STREAMS
    flat = tf.nest.flatten(specs)

    def arrays(step: np.int64) -> list[NDArray[Any]]:
        return [part for index in range(STREAMS) for part in batch_of(int(step), first + index)]

    def tensors(step: tf.Tensor) -> tuple[Batch, ...]:
        parts = tf.numpy_function(arrays, [step], [spec.dtype for spec in flat])
        shaped = [tf.ensure_shape(part, spec.shape) for part, spec in zip(parts, flat, strict=True)]
        return tuple(tf.nest.pack_sequence_as(specs, shaped))

    # Threads of its own, or it would take one of the two that the streams learn on.
    options = tf.data.Options()
    options.threading.private_threadpool_size = threads = min(max(cores() // 2, 1), 4)
    options.autotune.enabled = False
    numbers = tf.data.Dataset.range(steps.start, max(steps.start, steps.stop))
    return numbers.map(tensors, threads, deterministic=True).prefetch(1).with_options(options)


def _compile(
    losses_of: Callable[..., Losses],
    variables: Sequence[keras.Variable],
    optimiser: keras.optimizers.Optimizer,
    spec: object,
) -> Callable[[Sequence[Batch]], Losses]:
    def step(batches: Sequence[Batch]) -> Losses:
        with tf.GradientTape() as tape:
            each = [losses_of(*batch) for batch in batches]
            losses = {name: tf.add_n([one[name] for one in each]) / STREAMS for name in each[0]}
            total = tf.add_n(list(losses.values()))
        gradients = cluster.mean(tape.gradient(total, variables))
        optimiser.apply(tf.clip_by_global_norm(gradients, 2.0)[0], variables)
        return losses

    compiled: Callable[[Sequence[Batch]], Losses] = tf.function(step, [spec])
    return compiled


def checkpoint_for(*identity: object) -> Path:
    """Return where the run that these things describe keeps its state."""
    return cache_folder("checkpoints") / digest(*identity)


def _resume(checkpoint: Path, state: Sequence[keras.Variable], steps: int) -> int:
    """Put every machine where the leader's last run stopped, and return that step."""
    step, values = 0, [variable.numpy() for variable in state]
    if checkpoint.exists():
        with np.load(checkpoint) as stored:
            step, values = int(stored["step"]), [stored[f"arr_{at}"] for at in range(len(state))]
    step, agreed, *values = cluster.leaders([tf.constant(one) for one in (step, steps, *values)])
    if agreed != steps:
        raise InputError(f"--steps is {steps} here and {agreed} on worker 0. Give all the same.")
    for variable, value in zip(state, values, strict=True):
        variable.assign(value)
    return int(step)


def _save(
    checkpoint: Path, state: Sequence[keras.Variable], step: int, losses: dict[str, float]
) -> None:
    if cluster.leads():
        with atomic(checkpoint) as file:
            values = (variable.numpy() for variable in state)
            np.savez(file, *values, step=step, losses=json.dumps(losses))


def last_losses(checkpoint: Path) -> dict[str, float]:
    """Return the means over the last steps before this checkpoint, for the run's record."""
    with np.load(checkpoint) as stored:
        losses = json.loads(str(stored.get("losses", "{}")))
    return {f"loss_{name.replace(' ', '_')}": round(loss, 4) for name, loss in losses.items()}


def fit(
    layer: keras.layers.Layer,
    losses_of: Callable[..., Losses],
    batch_of: Callable[[int, int], Batch],
    schedule: Schedule,
    checkpoint: Path,
    *,
    rate: float,
    weight_decay: float = 0.03,
) -> None:
    """Minimise the sum of the losses.

    `batch_of(step, stream)` runs on other threads. Streams are numbered across the machines,
    of which only the leader returns: see `cluster.together`.
    """
    optimiser = _optimiser(layer, weight_decay)
    state = [*layer.variables, *optimiser.variables]
    steps = range(_resume(checkpoint, state, schedule.steps), schedule.steps)
    batches = _batches(batch_of, steps)
    run = _compile(losses_of, layer.trainable_variables, optimiser, batches.element_spec)
    recent: deque[Losses] = deque(maxlen=_RECENT_STEPS)
    saved_at = time.monotonic()
    for step, ready in track(enumerate(batches, steps.start), "Training", steps.stop, steps.start):
        optimiser.learning_rate.assign(rate * schedule.factor(step))
        recent.append(run(ready))
        if time.monotonic() - saved_at > SAVE_EVERY_S or step == steps[-1]:
            means = {name: float(np.mean([one[name] for one in recent])) for name in recent[0]}
            _save(checkpoint, state, step + 1, means)
            shown = (f"{name} {mean:.3f}" for name, mean in means.items())
            say(f"Step {step + 1}, loss: {', '.join(shown)}")
            saved_at = time.monotonic()
    if not cluster.leads():
        raise cluster.NotLeadingError
