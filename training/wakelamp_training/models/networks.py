"""The encoder and the trigger head. Both are one shape: a stack of causal residual blocks."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

from wakelamp.engine.frontend import BANDS, INPUT_FRAMES
from wakelamp.language.phrases import PHONEMES
from wakelamp_training.models.weights import Weights

INPUT_SIZE = INPUT_FRAMES * BANDS
INPUT_SCALE = 1 / 32  # the value of one int8 step of a feature


@dataclass(frozen=True)
class Shape:
    channels: int
    blocks: int
    taps: int


ENCODER = Shape(channels=160, blocks=10, taps=7)
# It sees 2.4 s, so that it still has the name at the end of a slow command with a pause in it.
HEAD = Shape(channels=64, blocks=4, taps=21)


class Projection(keras.layers.Layer):
    """A dense layer, batch norm and ReLU."""

    def __init__(self, inputs: int, outputs: int, gain: float) -> None:
        super().__init__()
        self.kernel = self.add_weight(shape=(inputs, outputs), initializer="lecun_normal")
        self.norm = keras.layers.BatchNormalization(
            momentum=0.98, gamma_initializer=keras.initializers.Constant(gain)
        )
        self.norm.build((None, outputs))

    def folded(self) -> tuple[tf.Tensor, tf.Tensor]:
        """Return the kernel and bias that do the same, once the norm's statistics are fixed."""
        norm = self.norm
        scale = norm.gamma * tf.math.rsqrt(norm.moving_variance + norm.epsilon)
        return self.kernel * scale, norm.beta - norm.moving_mean * scale

    def call(self, inputs: tf.Tensor, *, training: bool) -> tf.Tensor:
        if training:
            return tf.nn.relu(self.norm(inputs @ self.kernel, training=True))
        kernel, bias = self.folded()
        return tf.nn.relu(tf.nn.bias_add(inputs @ kernel, bias))


class Stack(keras.layers.Layer):
    """Maps a stream, `[step, input]`, to its embedding and its logits. No step sees a later one."""

    def __init__(self, inputs: int, shape: Shape, outputs: int) -> None:
        super().__init__()
        channels, blocks = shape.channels, range(shape.blocks)
        start = keras.initializers.RandomNormal
        self.entry = Projection(inputs, channels, 1)
        self.filters = [
            self.add_weight(shape=(1, shape.taps, channels, 1), initializer=start(0, 0.3))
            for _ in blocks
        ]
        self.mixers = [Projection(channels, channels, 0.5) for _ in blocks]
        self.exit = keras.layers.Dense(outputs, kernel_initializer=start(0, 0.01), name="exit")
        self.exit.build((None, channels))

    def call(self, inputs: tf.Tensor, *, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        stream = self.entry(inputs, training=training)
        for taps, mixer in zip(self.filters, self.mixers, strict=True):
            padding = [[0, 0], [0, 0], [taps.shape[1] - 1, 0], [0, 0]]
            image = tf.reshape(stream, [1, 1, -1, stream.shape[-1]])
            filtered = tf.nn.depthwise_conv2d(image, taps, [1, 1, 1, 1], padding)
            stream += mixer(tf.reshape(filtered, [-1, stream.shape[-1]]), training=training)
        return stream, self.exit(stream)

    def named(self) -> dict[str, keras.Variable]:
        """Every variable under the name that it is stored by."""
        found = {"exit.kernel": self.exit.kernel, "exit.bias": self.exit.bias}
        found |= {f"filter{index}": taps for index, taps in enumerate(self.filters)}
        mixers = {f"mixer{index}": mixer for index, mixer in enumerate(self.mixers)}
        for name, layer in {"entry": self.entry, **mixers}.items():
            found[f"{name}.kernel"] = layer.kernel
            found |= {f"{name}.{variable.name}": variable for variable in layer.norm.weights}
        return found

    def arrays(self) -> Weights:
        return {name: variable.numpy() for name, variable in self.named().items()}


def new_encoder(shape: Shape = ENCODER) -> Stack:
    return Stack(INPUT_SIZE, shape, len(PHONEMES) + 1)


def new_head(encoder: Stack, phrases: int, shape: Shape = HEAD) -> Stack:
    """It starts out sure that nothing is said, which is nearly always right."""
    head = Stack(encoder.exit.kernel.shape[0], shape, phrases)
    head.exit.bias.assign(np.full(phrases, -3.0))
    return head


def idle_head(encoder: Stack) -> Stack:
    """The least that the engine takes, for a model that is tuned for nothing."""
    return new_head(encoder, 1, Shape(channels=8, blocks=1, taps=2))


def from_arrays(weights: Weights) -> Stack:
    """Rebuild a stack, whose shape its weights tell."""
    inputs, channels = weights["entry.kernel"].shape
    blocks = sum(name.startswith("filter") for name in weights)
    shape = Shape(channels, blocks, weights["filter0"].shape[1])
    stack = Stack(inputs, shape, len(weights["exit.bias"]))
    for name, variable in stack.named().items():
        variable.assign(weights[name])
    return stack
