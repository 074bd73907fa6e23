"""Compiling, gradients and calls to the host, on TensorFlow."""

from collections.abc import Callable, Sequence

import keras
import tensorflow as tf

from wakelamp_training.tensors import Batch, Losses, Tensor, TrainingStep


def has_gpu() -> bool:
    return bool(tf.config.list_physical_devices("GPU"))


def on_host(function: Callable[..., object], first: Tensor, *others: Tensor) -> Sequence[Tensor]:
    """Call a NumPy function that gives a float32 number, and an array shaped like `first`."""
    number, array = tf.numpy_function(function, [first, *others], [tf.float32] * 2, stateful=False)
    return tf.reshape(number, []), tf.ensure_shape(array, first.shape)


def _any_length(example: Batch) -> tuple[tf.TensorSpec, ...]:
    return tuple(tf.TensorSpec((None, *part.shape[1:]), part.dtype) for part in example)


def compiled(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """The function must change no weights."""
    return tf.function(function, autograph=False, reduce_retracing=True)


def training_step(
    layer: keras.layers.Layer,
    losses_of: Callable[..., Losses],
    update: Callable[[Sequence[Tensor]], None],
    _optimiser: keras.optimizers.Optimizer,
    example: Sequence[Batch],
) -> TrainingStep:
    """`update` is given the gradients of the streams' mean loss. The streams run side by side."""

    def step(batches: Sequence[Batch]) -> Losses:
        with tf.GradientTape() as tape:
            each = [losses_of(*batch) for batch in batches]
            losses = {name: sum(one[name] for one in each) / len(each) for name in each[0]}
            total = sum(losses.values())
        update(tape.gradient(total, layer.trainable_variables))
        return losses

    return tf.function(step, [[*map(_any_length, example)]], autograph=False)
