"""The encoder and the trigger head. Each is a stack of causal residual blocks.

A stack is defined by its named weights, so any stored one runs as it was trained:

    bands.kernel, patches.kernel   the spectral front's two convolutions, if it has one
    entry.kernel                   the dense layer that starts the residual stream
    filterN, mixerN.kernel         block N: a depthwise convolution, then a dense layer and ReLU
    projectionN.kernel             back to the stream, if the block has a second dense layer
    exit.kernel                    the logits

Each kernel is a matrix, as the optimiser needs, with a `bias` or a batch norm beside it.
"""

from collections.abc import Sequence

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy import fft

from wakelamp.engine.frontend import BANDS, INPUT_FRAMES, MFCC_STEPS
from wakelamp.language.phrases import PHONEMES
from wakelamp_training.backends import backend
from wakelamp_training.models.shapes import ENCODER, HEAD, Shape
from wakelamp_training.models.weights import Weights
from wakelamp_training.tensors import LENGTHS, Listener, Tensor, bucketed

INPUT_SIZE = INPUT_FRAMES * BANDS
INPUT_SCALE = 1 / 32  # the value of one int8 step of a feature

# From features to the logarithm of each mel band's power, in units of 3 nats.
INVERSE_DCT = fft.idct(np.diag(MFCC_STEPS / INPUT_SCALE / 3), norm="ortho").astype(np.float32)
# The front's windows, in time and bands. Each moves two bands at a time.
BANDS_WINDOW, PATCHES_WINDOW = (INPUT_FRAMES, 5), (2, 4)
FRONT_STRIDES = 1, 2
BANDS_POSITIONS = (BANDS - BANDS_WINDOW[1]) // 2 + 1
_FRONT_POSITIONS = (BANDS_POSITIONS - PATCHES_WINDOW[1]) // 2 + 1
BLOCK_LAYERS = "filter", "mixer", "projection"
_NORM_MOMENTUM, _NORM_EPSILON = 0.98, 1e-3
_HEAD_DROPOUT = 0.2  # of the embedding, or a head learns what only made-up speech has

Activations = dict[str, Tensor]


def as_float(features: Tensor, dtype: str = "float32") -> Tensor:
    """From the front end's int8. A stack computes in the type that it is given."""
    return ops.cast(features, dtype) * INPUT_SCALE


class Stack(keras.layers.Layer):
    """Maps a stream, `[step, input]`, to its embedding and its logits. No step sees a later one."""

    def __init__(self, weights: Weights, input_dropout: float = 0) -> None:
        super().__init__(autocast=False)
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
        self._dropout = keras.layers.Dropout(input_dropout, autocast=False)

    def arrays(self) -> Weights:
        return {name: variable.numpy() for name, variable in self.named.items()}

    def freeze(self, blocks: int) -> None:
        """Keep training from changing the first blocks, and the layers before them."""
        later = [f"{kind}{at}" for at in self.blocks[blocks:] for kind in BLOCK_LAYERS]
        for name, variable in self.named.items():
            variable.trainable &= name.partition(".")[0] in (*later, "exit")

    def folded(self, layer: str, dtype: str = "float32") -> Sequence[Tensor]:
        """Return a layer's kernel and bias, with any batch norm folded into them."""
        kernel = self.named[f"{layer}.kernel"]
        if f"{layer}.bias" in self.named:
            return ops.cast(kernel, dtype), ops.cast(self.named[f"{layer}.bias"], dtype)
        gamma, beta, mean, variance = self._norm(layer)
        scale = gamma * ops.rsqrt(variance + _NORM_EPSILON)
        return ops.cast(kernel * scale, dtype), ops.cast(beta - mean * scale, dtype)

    def _norm(self, layer: str) -> list[keras.Variable]:
        parts = "gamma", "beta", "moving_mean", "moving_variance"
        return [self.named[f"{layer}.{part}"] for part in parts]

    def _dense(self, layer: str, inputs: Tensor, *, training: bool = False) -> Tensor:
        if not training or f"{layer}.bias" in self.named:
            kernel, bias = self.folded(layer, inputs.dtype)
            return ops.add(inputs @ kernel, bias)
        gamma, beta, *averages = self._norm(layer)
        sums = ops.matmul(inputs, self.named[f"{layer}.kernel"])
        moments = ops.moments(sums, [0])
        for average, moment in zip(averages, moments, strict=True):
            average.assign_add((1 - _NORM_MOMENTUM) * (moment - average))
        normalised = ops.batch_normalization(sums, *moments, -1, beta, gamma, _NORM_EPSILON)
        return ops.cast(normalised, inputs.dtype)

    def _convolve(self, layer: str, image: Tensor, window: tuple[int, int]) -> Tensor:
        kernel, bias = self.folded(layer, image.dtype)
        kernel = ops.reshape(kernel, [*window, -1, bias.shape[0]])
        return ops.relu(ops.add(ops.conv(image, kernel, FRONT_STRIDES), bias))

    def _front(self, features: Tensor) -> Activations:
        spectra = ops.reshape(features, [-1, BANDS]) @ ops.cast(INVERSE_DCT, features.dtype)
        image = ops.reshape(spectra, [-1, INPUT_FRAMES, BANDS, 1])
        bands = self._convolve("bands", image, BANDS_WINDOW)
        bands = ops.reshape(bands, [1, -1, *bands.shape[2:]])
        padded = ops.pad(bands, [[0, 0], [PATCHES_WINDOW[0] - 1, 0], [0, 0], [0, 0]])
        return {"bands": bands, "patches": self._convolve("patches", padded, PATCHES_WINDOW)}

    def _filter(self, name: str, stream: Tensor) -> Tensor:
        """Time runs down the image, for which oneDNN has a gradient that is three times faster."""
        taps = ops.reshape(ops.cast(self.named[name], stream.dtype), [-1, 1, self.channels, 1])
        padded = ops.pad(stream, [[taps.shape[0] - 1, 0], [0, 0]])
        image = ops.reshape(padded, [1, -1, 1, self.channels])
        return ops.reshape(ops.depthwise_conv(image, taps), [-1, self.channels])

    def activations(self, inputs: Tensor, *, training: bool = False) -> Activations:
        """Return each layer's output. `streamN` is what block N is given, or the embedding."""
        seen, inputs = {}, self._dropout(inputs, training=True) if training else inputs
        if "bands.kernel" in self.named:
            seen = self._front(inputs)
            inputs = ops.reshape(seen["patches"], [-1, self.named["entry.kernel"].shape[0]])
        seen["stream0"] = stream = ops.relu(self._dense("entry", inputs, training=training))
        for block in self.blocks:
            seen[f"filter{block}"] = branch = self._filter(f"filter{block}", stream)
            branch = ops.relu(self._dense(f"mixer{block}", branch, training=training))
            seen[f"mixer{block}"] = branch
            if f"projection{block}.kernel" in self.named:
                branch = self._dense(f"projection{block}", branch)
            seen[f"stream{block + 1}"] = stream = stream + branch
        return seen

    def call(self, inputs: Tensor, *, training: bool = False) -> tuple[Tensor, Tensor]:
        last = self.activations(inputs, training=training)[f"stream{len(self.blocks)}"]
        embedding = ops.cast(last, "float32")
        return embedding, self._dense("exit", embedding)

    def listener(self) -> Listener:
        """Compile the function from a stream of the front end's int8 to what `call` gives."""
        run = backend.compiled(lambda features: self(as_float(features)))
        return lambda features: [
            np.asarray(part)[: len(features)] for part in run(bucketed(features, LENGTHS))
        ]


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
    return Stack({**weights, "exit.bias": np.full(phrases, -3, np.float32)}, _HEAD_DROPOUT)


def idle_head(encoder: Stack) -> Stack:
    """The least that the engine takes, for a model that is tuned for nothing."""
    return new_head(encoder, 1, Shape(channels=8, blocks=1, taps=2))
