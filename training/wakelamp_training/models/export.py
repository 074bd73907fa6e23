"""Turns the trained stacks into one streaming, fully int8 TensorFlow Lite network.

The file takes one step's `features` and each convolution's `history`, and gives `phonemes`,
`heads`, any `evidence` and the next histories. A stream starts with each history at its zero point.
"""

import contextlib
import io
import warnings
from collections.abc import Iterator

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp.engine.frontend import BANDS, INPUT_FRAMES
from wakelamp_training.models import networks
from wakelamp_training.models.networks import FRONT_STRIDES, INPUT_SCALE, INPUT_SIZE, Stack
from wakelamp_training.models.quantisation import Quantised, quantised
from wakelamp_training.models.weights import Weights

# For the encoder, this gave the least error on the development set. A head needs its rare peaks.
_CLIPPED_SHARE = 0.001


def _in_range(tensor: tf.Tensor, least: float, most: float) -> tf.Tensor:
    """The converter takes the tensor's scale from this, and leaves the operator out."""
    return tf.quantization.fake_quant_with_min_max_args(tensor, least, most)


def _filters(stack: Quantised) -> list[NDArray[np.float32]]:
    return [taps for name, taps in stack.weights.items() if name.startswith("filter")]


def _history_shapes(stack: Quantised) -> Iterator[tuple[int, ...]]:
    if "bands.bias" in stack.weights:
        earlier = networks.PATCHES_WINDOW[0] - 1
        yield 1, earlier, networks.BANDS_POSITIONS, len(stack.weights["bands.bias"])
    yield from ((1, 1, taps.shape[1] - 1, taps.shape[2]) for taps in _filters(stack))


def _step(
    stack: Quantised, inputs: tf.Tensor, histories: Iterator[tf.Tensor], kept: list[tf.Tensor]
) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
    """One step of `Stack.call`. It takes its histories in turn, and puts the next in `kept`."""
    weights = stack.weights

    def named(name: str, tensor: tf.Tensor) -> tf.Tensor:
        return _in_range(tensor, *stack.ranges[name])

    def dense(layer: str, values: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(values @ weights[f"{layer}.kernel"], weights[f"{layer}.bias"])

    def convolve(layer: str, image: tf.Tensor, window: tuple[int, int]) -> tf.Tensor:
        kernel = weights[f"{layer}.kernel"].reshape(*window, image.shape[-1], -1)
        sums = tf.nn.conv2d(image, kernel, [1, *FRONT_STRIDES, 1], "VALID")
        return named(layer, tf.nn.relu(tf.nn.bias_add(sums, weights[f"{layer}.bias"])))

    def with_history(name: str, latest: tf.Tensor, axis: int) -> tf.Tensor:
        window = tf.concat([named(name, next(histories)), latest], axis)
        kept.append(window[(slice(None),) * axis + (slice(1, None),)])
        return window

    if "bands.kernel" in weights:
        image = tf.reshape(inputs, [1, 1, INPUT_FRAMES, BANDS])
        image = named("spectra", tf.nn.conv2d(image, networks.INVERSE_DCT[None, None], 1, "VALID"))
        image = tf.reshape(image, [1, INPUT_FRAMES, BANDS, 1])
        window = with_history("bands", convolve("bands", image, networks.BANDS_WINDOW), 1)
        inputs = tf.reshape(convolve("patches", window, networks.PATCHES_WINDOW), [1, -1])
    stream = named("stream0", tf.nn.relu(dense("entry", inputs)))
    for at, taps in enumerate(_filters(stack)):
        window = with_history(f"stream{at}", tf.reshape(stream, [1, 1, 1, -1]), 2)
        branch = named(f"filter{at}", tf.nn.depthwise_conv2d(window, taps, [1] * 4, "VALID"))
        branch = named(f"mixer{at}", tf.nn.relu(dense(f"mixer{at}", tf.reshape(branch, [1, -1]))))
        if f"projection{at}.kernel" in weights:
            branch = named(f"projection{at}", dense(f"projection{at}", branch))
        stream = named(f"stream{at + 1}", stream + branch)
    outputs = {"logits": named("logits", dense("exit", stream))}
    if "evidence" in stack.ranges:
        outputs["evidence"] = named("evidence", dense("evidence", stream))
    return stream, outputs


def to_tflite(
    encoder: Stack, head: Stack, calibration: NDArray[np.int8], evidence: Weights | None = None
) -> bytes:
    """`calibration` is a stream of network inputs, with the phrases in it: it sets the ranges."""
    inputs = calibration * np.float32(INPUT_SCALE)
    lower = quantised(encoder, inputs, np.ones(1, np.float32), _CLIPPED_SHARE, evidence)
    upper = quantised(head, lower.embeddings, lower.units)

    def network(features: tf.Tensor, *histories: tf.Tensor) -> dict[str, tf.Tensor]:
        kept: list[tf.Tensor] = []
        waiting, features = (
            iter(histories),
            _in_range(features, -128 * INPUT_SCALE, 127 * INPUT_SCALE),
        )
        embedding, outputs = _step(lower, features, waiting, kept)
        heads = _step(upper, embedding, waiting, kept)[1]["logits"]
        following = {f"next_history{at:02}": history for at, history in enumerate(kept)}
        return {"phonemes": outputs.pop("logits"), "heads": heads, **outputs, **following}

    shapes = *_history_shapes(lower), *_history_shapes(upper)
    specs = [tf.TensorSpec(shape, name=f"history{at:02}") for at, shape in enumerate(shapes)]
    module = tf.Module()
    module.network = tf.function(
        network, [tf.TensorSpec((1, INPUT_SIZE), name="features"), *specs], autograph=False
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [module.network.get_concrete_function()], module
    )
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return bytes(converter.convert())
