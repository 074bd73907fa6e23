"""Turns the trained stacks into one streaming, fully int8 TensorFlow Lite network.

The file takes one step's `features` and each convolution's `history`, and gives `phonemes`,
`heads` and the next histories. A stream starts with each history at its zero point.
"""

import contextlib
import io
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import tensorflow as tf
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from wakelamp_training.models.networks import INPUT_SCALE, INPUT_SIZE, Projection, Stack

# How much the head's logit counts beside the matcher's score. The export folds it in.
HEAD_WEIGHT = 1.5

Array = NDArray[np.float32]
Dense = tuple[Array, Array]


@dataclass(frozen=True)
class _Block:
    taps: Array  # [tap, channel]
    mixer: Dense
    histories: Array  # [step, tap, channel]: what it held at each step of the calibration


@dataclass(frozen=True)
class _Folded:
    entry: Dense
    blocks: list[_Block]
    exit: Dense
    embedding: Array  # [step, channel] on the calibration
    units: Array  # of the embedding's channels


def _units(activations: Array) -> Array:
    """A tensor has one int8 scale, so each channel is put in a unit that fills it about as well."""
    peaks = np.abs(activations).max(axis=0)
    units: Array = np.maximum(peaks, peaks.max() / 100) ** 0.75
    return units


def _converted(layer: Projection, inputs: Array, outputs: Array) -> Dense:
    """The same layer, taking and giving its channels in these units."""
    kernel, bias = (part.numpy() for part in layer.folded())
    return kernel * inputs[:, None] / outputs, bias / outputs


def _fold(stack: Stack, inputs: Array, input_units: Array, exit_gain: float) -> _Folded:
    """Fold the norms away, and run the result on the calibration."""
    units = _units(stack(inputs * input_units)[0].numpy())
    entry = _converted(stack.entry, input_units, units)
    stream = np.maximum(inputs @ entry[0] + entry[1], 0)
    blocks = []
    for variable, projection in zip(stack.filters, stack.mixers, strict=True):
        taps = variable.numpy()[0, :, :, 0] * units
        padded = np.pad(stream, ((len(taps) - 1, 0), (0, 0)))
        windows = sliding_window_view(padded, len(taps), axis=0).transpose(0, 2, 1)
        filtered = np.einsum("stc,tc->sc", windows, taps)
        filter_units = _units(filtered)
        mixer = _converted(projection, filter_units, units)
        blocks.append(_Block(taps / filter_units, mixer, windows[:, :-1]))
        stream = stream + np.maximum((filtered / filter_units) @ mixer[0] + mixer[1], 0)
    kernel, bias = stack.exit.kernel.numpy() * exit_gain, stack.exit.bias.numpy() * exit_gain
    return _Folded(entry, blocks, (kernel * units[:, None], bias), stream, units)


def _dense(inputs: tf.Tensor, layer: Dense) -> tf.Tensor:
    return tf.nn.bias_add(tf.matmul(inputs, layer[0]), layer[1])


def _step(
    stack: _Folded, inputs: tf.Tensor, histories: list[tf.Tensor]
) -> tuple[tf.Tensor, tf.Tensor, list[tf.Tensor]]:
    stream = tf.nn.relu(_dense(inputs, stack.entry))
    kept = []
    for block, history in zip(stack.blocks, histories, strict=True):
        window = tf.concat([history, tf.reshape(stream, [1, 1, 1, -1])], axis=2)
        kept.append(window[:, :, 1:])
        filtered = tf.nn.depthwise_conv2d(window, block.taps[None, :, :, None], [1] * 4, "VALID")
        stream += tf.nn.relu(_dense(tf.reshape(filtered, [1, -1]), block.mixer))
    return stream, _dense(stream, stack.exit), kept


def to_tflite(encoder: Stack, head: Stack, calibration: NDArray[np.int8]) -> bytes:
    """`calibration` is a stream of network inputs, with the phrases in it: it sets the ranges."""
    features = calibration.astype(np.float32) * INPUT_SCALE
    # With both extremes present, the input's scale comes out as the front end's own.
    features[0, -2:] = -128 * INPUT_SCALE, 127 * INPUT_SCALE
    lower = _fold(encoder, features, np.ones(INPUT_SIZE, np.float32), 1)
    upper = _fold(head, lower.embedding, lower.units, HEAD_WEIGHT)
    blocks = {f"history{index:02}": one for index, one in enumerate(lower.blocks + upper.blocks)}

    def network(features: tf.Tensor, *histories: tf.Tensor) -> dict[str, tf.Tensor]:
        split = len(lower.blocks)
        embedding, phonemes, first = _step(lower, features, list(histories[:split]))
        _, heads, second = _step(upper, embedding, list(histories[split:]))
        kept = dict(zip((f"next_{name}" for name in blocks), first + second, strict=True))
        return {"phonemes": phonemes, "heads": heads, **kept}

    def examples() -> Iterator[dict[str, Array]]:
        for step, row in enumerate(features):
            held = {name: block.histories[step][None, None] for name, block in blocks.items()}
            yield {"features": row[None], **held}

    specs = [tf.TensorSpec((1, INPUT_SIZE), name="features")]
    specs += [tf.TensorSpec((1, 1, *b.histories.shape[1:]), name=n) for n, b in blocks.items()]
    module = tf.Module()
    module.network = tf.function(network, specs, autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [module.network.get_concrete_function()], module
    )
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = examples
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return bytes(converter.convert())
