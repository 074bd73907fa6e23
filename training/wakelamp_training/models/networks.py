"""The encoder and the trigger head. Each is a stack of causal residual blocks.

A stack is defined by its named weights, so any stored one runs as it was trained:

    bands.kernel, patches.kernel   the spectral front's two convolutions, if it has one
    entry.kernel                   the dense layer that starts the residual stream
    filterN, mixerN.kernel         block N: a depthwise convolution, then a dense layer and ReLU
    projectionN.kernel             back to the stream, if the block has a second dense layer
    exit.kernel                    the logits

Each kernel is a matrix, as the optimiser needs, with a `bias` or a batch norm beside it.
"""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from scipy import fft

from wakelamp.engine.frontend import BANDS, INPUT_FRAMES, MFCC_STEPS
from wakelamp.language.phrases import PHONEMES
from wakelamp_training.models.weights import Weights

INPUT_SIZE = INPUT_FRAMES * BANDS
INPUT_SCALE = 1 / 32  # the value of one int8 step of a feature

# From features to the logarithm of each mel band's power, in units of 3 nats.
INVERSE_DCT = fft.idct(np.diag(MFCC_STEPS / INPUT_SCALE / 3), norm="ortho").astype(np.float32)
# The front's windows, in time and bands. Each moves two bands at a time.
BANDS_WINDOW, PATCHES_WINDOW = (INPUT_FRAMES, 5), (2, 4)
FRONT_STRIDES = [1, 1, 2, 1]
_FRONT_POSITIONS = ((BANDS - BANDS_WINDOW[1]) // 2 + 1 - PATCHES_WINDOW[1]) // 2 + 1
_NORM_MOMENTUM, _NORM_EPSILON = 0.98, 1e-3

Activations = dict[str, tf.Tensor]


@dataclass(frozen=True)
class Shape:
    channels: int
    blocks: int
    taps: int
    hidden: int = 0  # between a block's two dense layers; with none, a block has one layer
    front: tuple[int, int] | None = None  # the channels of its convolutions


ENCODER = Shape(channels=160, blocks=10, taps=7, hidden=144, front=(16, 32))
# It sees 1.3 s, which holds a slow name.
HEAD = Shape(channels=48, blocks=3, taps=15)


class Stack(keras.layers.Layer):
    """Maps a stream, `[step, input]`, to its embedding and its logits. No step sees a later one."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.named = {
            name: self.add_weight(
                array.shape, keras.initializers.Zeros(), name=name, trainable="moving" not in name
            )
            for name, array in weights.items()
        }
        for name, array in weights.items():
            self.named[name].assign(array)
        self.blocks = range(sum(name.startswith("filter") for name in weights))
        self.channels, self.logits = weights["exit.kernel"].shape

    def arrays(self) -> Weights:
        return {name: variable.numpy() for name, variable in self.named.items()}

    def folded(self, layer: str) -> tuple[tf.Tensor, tf.Tensor]:
        """Return a layer's kernel and bias, with any batch norm folded into them."""
        kernel = tf.convert_to_tensor(self.named[f"{layer}.kernel"])
        if f"{layer}.bias" in self.named:
            return kernel, tf.convert_to_tensor(self.named[f"{layer}.bias"])
        gamma, beta, mean, variance = self._norm(layer)
        scale = gamma * tf.math.rsqrt(variance + _NORM_EPSILON)
        return kernel * scale, beta - mean * scale

    def _norm(self, layer: str) -> list[keras.Variable]:
        parts = "gamma", "beta", "moving_mean", "moving_variance"
        return [self.named[f"{layer}.{part}"] for part in parts]

    def _dense(self, layer: str, inputs: tf.Tensor, *, training: bool = False) -> tf.Tensor:
        if not training or f"{layer}.bias" in self.named:
            kernel, bias = self.folded(layer)
            return tf.nn.bias_add(inputs @ kernel, bias)
        gamma, beta, *averages = self._norm(layer)
        sums = (inputs @ self.named[f"{layer}.kernel"])[None, None]
        outputs, *moments = tf.compat.v1.nn.fused_batch_norm(
            sums, gamma, beta, epsilon=_NORM_EPSILON
        )
        for average, moment in zip(averages, moments, strict=True):
            average.assign_add((1 - _NORM_MOMENTUM) * (moment - average))
        return tf.reshape(outputs, [-1, gamma.shape[0]])

    def _convolve(self, layer: str, image: tf.Tensor, window: tuple[int, int]) -> tf.Tensor:
        kernel, bias = self.folded(layer)
        kernel = tf.reshape(kernel, [*window, -1, bias.shape[0]])
        return tf.nn.relu(tf.nn.bias_add(tf.nn.conv2d(image, kernel, FRONT_STRIDES, "VALID"), bias))

    def _front(self, features: tf.Tensor) -> Activations:
        spectra = tf.reshape(features, [-1, BANDS]) @ INVERSE_DCT
        image = tf.reshape(spectra, [-1, INPUT_FRAMES, BANDS, 1])
        bands = self._convolve("bands", image, BANDS_WINDOW)
        bands = tf.reshape(bands, [1, -1, *bands.shape[2:]])
        padded = tf.pad(bands, [[0, 0], [PATCHES_WINDOW[0] - 1, 0], [0, 0], [0, 0]])
        return {"bands": bands, "patches": self._convolve("patches", padded, PATCHES_WINDOW)}

    def activations(self, inputs: tf.Tensor, *, training: bool = False) -> Activations:
        """Return each layer's output. `streamN` is what block N is given, or the embedding."""
        seen = {}
        if "bands.kernel" in self.named:
            seen = self._front(inputs)
            inputs = tf.reshape(seen["patches"], [-1, self.named["entry.kernel"].shape[0]])
        seen["stream0"] = stream = tf.nn.relu(self._dense("entry", inputs, training=training))
        for block in self.blocks:
            taps = self.named[f"filter{block}"]
            padding = [[0, 0], [0, 0], [taps.shape[1] - 1, 0], [0, 0]]
            image = tf.reshape(stream, [1, 1, -1, self.channels])
            branch = tf.nn.depthwise_conv2d(image, taps, [1, 1, 1, 1], padding)
            seen[f"filter{block}"] = branch = tf.reshape(branch, [-1, self.channels])
            branch = tf.nn.relu(self._dense(f"mixer{block}", branch, training=training))
            seen[f"mixer{block}"] = branch
            if f"projection{block}.kernel" in self.named:
                branch = self._dense(f"projection{block}", branch)
            seen[f"stream{block + 1}"] = stream = stream + branch
        return seen

    def call(self, inputs: tf.Tensor, *, training: bool = False) -> tuple[tf.Tensor, tf.Tensor]:
        embedding = self.activations(inputs, training=training)[f"stream{len(self.blocks)}"]
        return embedding, self._dense("exit", embedding)


def initial_weights(inputs: int, shape: Shape, outputs: int, seed: int) -> Weights:
    """Blocks of one layer only ever add to the stream, and need a batch norm. The others do not."""
    rng = np.random.default_rng(seed)
    weights: dict[str, NDArray[np.floating]] = {}

    def layer(name: str, rows: int, columns: int, gain: float = 1, *, norm: bool = False) -> None:
        weights[f"{name}.kernel"] = rng.normal(
            0, (1 if norm else gain) / rows**0.5, (rows, columns)
        )
        parts = {"gamma": gain, "beta": 0, "moving_mean": 0, "moving_variance": 1}
        for part, value in (parts if norm else {"bias": 0}).items():
            weights[f"{name}.{part}"] = np.full(columns, value)

    if shape.front:
        layer("bands", int(np.prod(BANDS_WINDOW)), shape.front[0])
        layer("patches", int(np.prod(PATCHES_WINDOW)) * shape.front[0], shape.front[1], 1.4)
        inputs = _FRONT_POSITIONS * shape.front[1]
    channels, norm = shape.channels, not shape.hidden
    layer("entry", inputs, channels, norm=norm)
    for block in range(shape.blocks):
        weights[f"filter{block}"] = rng.normal(0, 0.3, (1, shape.taps, channels, 1))
        layer(f"mixer{block}", channels, shape.hidden or channels, 0.5 if norm else 1.4, norm=norm)
        if shape.hidden:
            layer(f"projection{block}", shape.hidden, channels, 0.3)
    layer("exit", channels, outputs, 0.1)
    return {name: array.astype(np.float32) for name, array in weights.items()}


def new_encoder(shape: Shape = ENCODER, seed: int = 0) -> Stack:
    return Stack(initial_weights(INPUT_SIZE, shape, len(PHONEMES) + 1, seed))


def new_head(encoder: Stack, phrases: int, shape: Shape = HEAD, seed: int = 0) -> Stack:
    """It starts out sure that nothing is said, which is nearly always right."""
    weights = initial_weights(encoder.channels, shape, phrases, seed)
    return Stack({**weights, "exit.bias": np.full(phrases, -3, np.float32)})


def idle_head(encoder: Stack) -> Stack:
    """The least that the engine takes, for a model that is tuned for nothing."""
    return new_head(encoder, 1, Shape(channels=8, blocks=1, taps=2))
