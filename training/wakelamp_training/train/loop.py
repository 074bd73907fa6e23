"""The training loop: two streams a step on each machine, resumed after a kill."""

import json
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import keras
import numpy as np
from keras import ops

from wakelamp.errors import InputError
from wakelamp.support.cache import cache_folder, digest
from wakelamp.support.storage import atomic
from wakelamp_training import parallel
from wakelamp_training.backends import FAST_DTYPE, backend
from wakelamp_training.progress import say, track
from wakelamp_training.tensors import Batch, Losses, Tensor
from wakelamp_training.train import cluster

STREAMS = 2
SAVE_EVERY_S = 60
_RECENT_STEPS = 200  # that a reported loss is the mean of


@dataclass(frozen=True)
class Schedule:
    """The rate rises, holds, and falls to nothing over the last `decay_steps`."""

    steps: int
    decay_steps: int
    warm_up_steps: int = 100

    @classmethod
    def brief(cls, steps: int) -> Self:
        """For a small network that learns in minutes."""
        return cls(steps, max(steps * 2 // 3, 1), steps // 30 + 1)

    def factor(self, step: int) -> float:
        return min((step + 1) / self.warm_up_steps, 1, (self.steps - step) / self.decay_steps)


class _Muon(keras.optimizers.Muon):
    """Muon for the hidden layers' kernels, and AdamW for the rest."""

    def __init__(self, weight_decay: float) -> None:
        super().__init__(
            weight_decay=weight_decay,
            adam_beta_2=0.98,
            exclude_layers=["exit"],
            ns_steps=4,
            global_clipnorm=2.0,
            name="muon",
        )

    def zeropower_via_newtonschulz5(self, x: Tensor, steps: int) -> Tensor:
        """The iteration is rough by design, so it needs few bits, unless machines must agree."""
        dtype = FAST_DTYPE if cluster.place()[1] == 1 else x.dtype
        rough = super().zeropower_via_newtonschulz5(ops.cast(x, dtype), steps)
        return ops.cast(rough, x.dtype)


def checkpoint_for(*identity: object) -> Path:
    """Return where the run that these things describe keeps its state."""
    return cache_folder("checkpoints") / digest(*identity)


def _resume(checkpoint: Path, state: Sequence[keras.Variable], steps: int) -> int:
    """Put every machine where the leader's last run stopped, and return that step."""
    step, values = 0, [variable.numpy() for variable in state]
    if checkpoint.exists():
        with np.load(checkpoint) as stored:
            step, values = int(stored["step"]), [stored[f"arr_{at}"] for at in range(len(state))]
    step, agreed, *values = cluster.leaders([*map(ops.convert_to_tensor, (step, steps, *values))])
    if agreed != steps:
        raise InputError(f"--steps is {steps} here and {agreed} on worker 0. Give all the same.")
    if step > steps:
        raise InputError(
            f"This run is at step {int(step)} already. Give that many --steps or more."
        )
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
        losses = json.loads(str(stored["losses"]))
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
    processes: int = 0,
) -> None:
    """Minimise the sum of the losses. A checkpoint that is at the last step is only loaded.

    `batch_of(step, stream)` runs ahead, on a thread or in `processes`. Streams are numbered across
    the machines, which all end with the same weights.
    """
    optimiser = _Muon(weight_decay)
    optimiser.build(layer.trainable_variables)
    state = [*layer.variables, *optimiser.variables]
    steps = range(_resume(checkpoint, state, schedule.steps), schedule.steps)
    if not steps:
        return

    def update(gradients: Sequence[Tensor]) -> None:
        optimiser.apply(cluster.mean(gradients), layer.trainable_variables)

    first = cluster.place()[0] * STREAMS
    places = ((step, first + index) for step in steps for index in range(STREAMS))
    streams = parallel.ahead(batch_of, places, processes)
    run, recent, saved_at = None, deque[Losses](maxlen=_RECENT_STEPS), time.monotonic()
    for step in track(steps, "Training", steps.stop, steps.start):
        ready = [next(streams) for _ in range(STREAMS)]
        run = run or backend.training_step(layer, losses_of, update, optimiser, ready)
        optimiser.learning_rate.assign(rate * schedule.factor(step))
        recent.append(run(ready))
        if time.monotonic() - saved_at > SAVE_EVERY_S or step == steps[-1]:
            means = {name: float(np.mean([one[name] for one in recent])) for name in recent[0]}
            _save(checkpoint, state, step + 1, means)
            shown = (f"{name} {mean:.3f}" for name, mean in means.items())
            say(f"Step {step + 1}, loss: {', '.join(shown)}")
            saved_at = time.monotonic()
