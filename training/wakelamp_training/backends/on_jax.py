"""Compiling, gradients and calls to the host, on JAX."""

from collections.abc import Callable, Sequence

import jax
import keras
import numpy as np

from wakelamp_training.tensors import Batch, Losses, Tensor, TrainingStep

Values = list[Tensor]
compiled = jax.jit


def has_gpu() -> bool:
    return jax.default_backend() != "cpu"


def on_host(function: Callable[..., object], first: Tensor, *others: Tensor) -> Sequence[Tensor]:
    """Call a NumPy function that gives a float32 number, and an array shaped like `first`."""
    shapes = [jax.ShapeDtypeStruct(shape, np.float32) for shape in ((), first.shape)]
    return jax.pure_callback(lambda *given: function(*map(np.array, given)), shapes, first, *others)


def _with_state(function: Callable[..., Tensor], state: Values) -> Callable[..., Tensor]:
    """Compile a function that reads and assigns these variables."""

    @jax.jit
    def pure(values: Values, *arguments: object) -> tuple[Tensor, Values]:
        with keras.StatelessScope(zip(state, values, strict=True)) as scope:
            return function(*arguments), [*map(scope.get_current_value, state)]

    def call(*arguments: object) -> Tensor:
        result, values = pure([variable.value for variable in state], *arguments)
        for variable, value in zip(state, values, strict=True):
            variable.assign(value)
        return result

    return call


def training_step(
    layer: keras.layers.Layer,
    losses_of: Callable[..., Losses],
    update: Callable[[Sequence[Tensor]], None],
    optimiser: keras.optimizers.Optimizer,
    _example: Sequence[Batch],
) -> TrainingStep:
    """`update` is given the gradients of the streams' mean loss. The streams run in turn."""
    trained, others = layer.trainable_variables, layer.non_trainable_variables

    def total(values: Values, batch: Batch) -> tuple[Tensor, tuple[Losses, Values]]:
        given = [*zip(trained, values, strict=True), *((one, one.value) for one in others)]
        with keras.StatelessScope(given) as scope:
            losses = losses_of(*batch)
        return sum(losses.values()), (losses, [*map(scope.get_current_value, others)])

    def gradients_of(values: Values, batch: Batch) -> tuple[Values, Losses]:
        gradients, (losses, changed) = jax.grad(total, has_aux=True)(values, batch)
        for variable, value in zip(others, changed, strict=True):
            variable.assign(value)
        return gradients, losses

    def learn(*each: tuple[Values, Losses]) -> Losses:
        gradients, losses = jax.tree.map(lambda *same: sum(same) / len(same), *each)
        update(gradients)
        return losses

    first = _with_state(gradients_of, others)
    then = _with_state(learn, [*trained, *optimiser.variables])
    return lambda batches: then(*(first([one.value for one in trained], own) for own in batches))
