"""Turns the trained stacks into one streaming, fully int8 TensorFlow Lite network.

The file takes one step's `features` and each convolution's `history`, and gives `phonemes`,
`heads`, any `evidence` and the next histories. A stream starts with each history at its zero point.
"""

import contextlib
import io
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp.engine.frontend import BANDS, INPUT_FRAMES
from wakelamp_training.models import networks
from wakelamp_training.models.networks import FRONT_STRIDES, INPUT_SCALE, Stack
from wakelamp_training.models.weights import Weights

LOGIT_SCALE = 0.15  # of `rounded_logits`, in nats a step

Array = NDArray[np.float32]


def _peaks(activations: Array) -> Array:
    peaks: Array = np.abs(activations).reshape(-1, activations.shape[-1]).max(axis=0) + 1e-9
    return peaks


def _units(peaks: Array) -> Array:
    """A tensor has one int8 scale, so each channel is put in a unit that fills it about as well."""
    units: Array = np.maximum(peaks, peaks.max() / 100) ** 0.75
    return units


def _equalised(stack: Stack, inputs: Array, input_units: Array) -> tuple[Stack, Array]:
    """Return a stack with no norms that gives the same logits, and its embedding's units."""
    seen = stack.activations(inputs * input_units)
    peaks = {name: _peaks(tensor.numpy()) for name, tensor in seen.items()}
    streams = [one / one.max() for name, one in peaks.items() if name.startswith("stream")]
    stream = _units(np.mean(streams, axis=0))
    weights = {}

    def convert(layer: str, taken: Array, given: Array) -> Array:
        kernel, bias = (part.numpy() for part in stack.folded(layer))
        weights[f"{layer}.kernel"] = kernel * np.resize(taken, len(kernel))[:, None] / given
        weights[f"{layer}.bias"] = bias / given
        return given

    units = input_units
    for layer in ("bands", "patches") if "bands" in seen else ():
        units = convert(layer, units, _units(peaks[layer]))
    convert("entry", units, stream)
    for block in stack.blocks:
        name, mixer, projection = (f"{kind}{block}" for kind in ("filter", "mixer", "projection"))
        units = _units(peaks[name])
        weights[name] = stack.named[name].numpy() * (stream / units)[:, None]
        if f"{projection}.kernel" in stack.named:
            convert(projection, convert(mixer, units, _units(peaks[mixer])), stream)
        else:
            convert(mixer, units, stream)
    convert("exit", stream, np.ones(1, np.float32))
    return Stack(weights), stream


def _tensors(stack: Stack, inputs: Array) -> dict[str, Array]:
    """Return all that `_step` computes on the way, with a row for each step."""
    seen = {name: tensor.numpy() for name, tensor in stack.activations(inputs).items()}
    if "bands" in seen:
        seen |= {name: seen[name][0] for name in ("bands", "patches")}
        seen["spectra"] = inputs.reshape(-1, INPUT_FRAMES, BANDS) @ networks.INVERSE_DCT
    for block in stack.blocks:
        seen[f"branch{block}"] = seen[f"stream{block + 1}"] - seen[f"stream{block}"]
    seen["embedding"] = seen.pop(f"stream{len(stack.blocks)}")
    kernel, bias = (part.numpy() for part in stack.folded("exit"))
    return seen | {"logits": seen["embedding"] @ kernel + bias}


def _extreme_steps(tensors: Sequence[Array]) -> NDArray[np.intp]:
    """The converter keeps only each tensor's least and greatest value, so these steps tell it all.

    A history has such a value one step later.
    """
    places = [at // one[0].size for one in tensors for at in (one.argmin(), one.argmax())]
    return np.unique(np.minimum(np.add.outer(places, [0, 1]), len(tensors[0]) - 1))


def _histories(stack: Stack, seen: dict[str, Array], steps: NDArray[np.intp]) -> list[Array]:
    """Return what each convolution holds from earlier steps, at each of these."""

    def earlier(rows: Array, count: int) -> Array:
        places = steps[:, None] + np.arange(-count, 0)
        held = rows[np.maximum(places, 0)]
        held[places < 0] = 0
        return held

    held = [
        earlier(seen[f"stream{block}"], stack.named[f"filter{block}"].shape[1] - 1)[:, None, None]
        for block in stack.blocks
    ]
    if "bands" in seen:
        held.insert(0, earlier(seen["bands"], networks.PATCHES_WINDOW[0] - 1)[:, None])
    return held


def _step(
    stack: Stack, inputs: tf.Tensor, histories: Iterator[tf.Tensor], kept: list[tf.Tensor]
) -> tuple[tf.Tensor, tf.Tensor]:
    """One step of `Stack.call`. It takes its histories in turn, and puts the next in `kept`."""
    with tf.init_scope():
        weights = stack.arrays()

    def dense(layer: str, values: tf.Tensor) -> tf.Tensor:
        return tf.nn.bias_add(values @ weights[f"{layer}.kernel"], weights[f"{layer}.bias"])

    def convolve(layer: str, image: tf.Tensor, window: tuple[int, int]) -> tf.Tensor:
        kernel = weights[f"{layer}.kernel"].reshape(*window, image.shape[-1], -1)
        sums = tf.nn.conv2d(image, kernel, FRONT_STRIDES, "VALID")
        return tf.nn.relu(tf.nn.bias_add(sums, weights[f"{layer}.bias"]))

    if "bands.kernel" in weights:
        image = tf.reshape(inputs, [1, 1, INPUT_FRAMES, BANDS])
        image = tf.nn.conv2d(image, networks.INVERSE_DCT[None, None], [1] * 4, "VALID")
        image = tf.reshape(image, [1, INPUT_FRAMES, BANDS, 1])
        window = tf.concat([next(histories), convolve("bands", image, networks.BANDS_WINDOW)], 1)
        kept.append(window[:, 1:])
        inputs = tf.reshape(convolve("patches", window, networks.PATCHES_WINDOW), [1, -1])
    stream = tf.nn.relu(dense("entry", inputs))
    for block in stack.blocks:
        window = tf.concat([next(histories), tf.reshape(stream, [1, 1, 1, -1])], axis=2)
        kept.append(window[:, :, 1:])
        branch = tf.nn.depthwise_conv2d(window, weights[f"filter{block}"], [1] * 4, "VALID")
        branch = tf.nn.relu(dense(f"mixer{block}", tf.reshape(branch, [1, -1])))
        if f"projection{block}.kernel" in weights:
            branch = dense(f"projection{block}", branch)
        stream += branch
    return stream, dense("exit", stream)


def rounded_logits(logits: Array) -> NDArray[np.int8]:
    """Float logits as the search takes them. Only each one's distance from the best matters."""
    steps = np.rint((logits - logits.max(axis=1, keepdims=True)) / LOGIT_SCALE)
    rounded: NDArray[np.int8] = np.maximum(steps + 127, -128).astype(np.int8)
    return rounded


def to_tflite(
    encoder: Stack, head: Stack, calibration: NDArray[np.int8], evidence: Weights | None = None
) -> bytes:
    """`calibration` is a stream of network inputs, with the phrases in it: it sets the ranges."""
    features = calibration.astype(np.float32) * INPUT_SCALE
    # With both extremes present, the input's scale comes out as the front end's own.
    features[0, -2:] = -128 * INPUT_SCALE, 127 * INPUT_SCALE
    lower, units = _equalised(encoder, features, np.ones(1, np.float32))
    below = _tensors(lower, features)
    upper, _ = _equalised(head, below["embedding"], units)
    above = _tensors(upper, below["embedding"])
    if evidence:
        evidence = {"kernel": evidence["kernel"] * units[:, None], "bias": evidence["bias"]}
        below["evidence"] = below["embedding"] @ evidence["kernel"] + evidence["bias"]
    steps = _extreme_steps([features, *below.values(), *above.values()])
    held = _histories(lower, below, steps) + _histories(upper, above, steps)
    inputs = {"features": features[steps, None]}
    inputs |= {f"history{at:02}": history for at, history in enumerate(held)}

    def network(features: tf.Tensor, *histories: tf.Tensor) -> dict[str, tf.Tensor]:
        kept: list[tf.Tensor] = []
        waiting = iter(histories)
        embedding, phonemes = _step(lower, features, waiting, kept)
        _, heads = _step(upper, embedding, waiting, kept)
        following = {f"next_history{at:02}": history for at, history in enumerate(kept)}
        if evidence:
            following["evidence"] = tf.nn.bias_add(embedding @ evidence["kernel"], evidence["bias"])
        return {"phonemes": phonemes, "heads": heads, **following}

    specs = [tf.TensorSpec(rows.shape[1:], name=name) for name, rows in inputs.items()]
    module = tf.Module()
    module.network = tf.function(network, specs, autograph=False)
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [module.network.get_concrete_function()], module
    )
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: (
        {name: rows[at] for name, rows in inputs.items()} for at in range(len(steps))
    )
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return bytes(converter.convert())
