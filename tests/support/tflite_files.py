"""Small untrained networks from TensorFlow's converter, and TensorFlow Lite Micro to run them."""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
import tflite
from tflite_micro.python.tflite_micro import runtime


@dataclass(frozen=True)
class Convolution:
    kernel: tuple[int, int]
    stride: tuple[int, int]
    channels: int
    earlier_steps: int = 0


@dataclass(frozen=True)
class Shape:
    convolutions: tuple[Convolution, ...]
    width: int
    hidden: int
    heads: int
    per_channel: bool = True


SHAPES = {
    "usual": Shape(
        (Convolution((5, 5), (1, 2), 16), Convolution((2, 4), (1, 2), 32, 1)), 48, 512, heads=6
    ),
    # No size fits a tile or a vector, and there are more heads than phonemes.
    "awkward": Shape(
        (Convolution((5, 3), (1, 3), 7), Convolution((2, 3), (2, 1), 5, 4)), 37, 1021, heads=41
    ),
    "two-dimensional, scaled by tensor": Shape(
        (Convolution((3, 4), (2, 2), 6), Convolution((1, 1), (1, 1), 9)), 20, 80, 1, False
    ),
}
_TAPS = 5, 2


def _step(tf, shape, features, histories):
    """`histories` has the earlier steps that are known. Any other starts as zeros."""
    rng, outputs = np.random.default_rng(0), {}

    def weights(*size):
        return rng.normal(0, np.prod(size[:-1]) ** -0.5, size).astype(np.float32)

    def biased(x):
        return tf.nn.bias_add(x, rng.normal(0, 0.3, x.shape[-1]).astype(np.float32))

    def dense(x, size):
        return biased(tf.matmul(x, weights(x.shape[-1], size)))

    def window(x, earlier_steps, axis):
        name = f"history{len(outputs):02}"
        history = histories[name] if name in histories else tf.repeat(0 * x, earlier_steps, axis)
        joined = tf.concat([history, x], axis)
        kept = joined[:, 1:] if axis == 1 else joined[:, :, 1:]
        outputs[f"next_{name}"] = x if (earlier_steps, axis) == (1, 1) else kept
        return joined

    x = tf.nn.conv2d(tf.reshape(features, [1, 1, 5, 40]), weights(1, 1, 40, 40), 1, "VALID")
    x = tf.reshape(x, [1, 5, 40, 1])
    for one in shape.convolutions:
        x = window(x, one.earlier_steps, 1) if one.earlier_steps else x
        kernel = weights(*one.kernel, x.shape[-1], one.channels)
        x = tf.nn.relu(biased(tf.nn.conv2d(x, kernel, list(one.stride), "VALID")))
    x = tf.nn.relu(dense(tf.reshape(x, [1, -1]), shape.width))
    for taps, hidden in zip(_TAPS, (shape.hidden, None), strict=True):
        recent = window(tf.reshape(x, [1, 1, 1, -1]), taps - 1, 2)
        kernel = weights(1, taps, shape.width, 1) * shape.width**0.5
        filtered = tf.reshape(tf.nn.depthwise_conv2d(recent, kernel, [1] * 4, "VALID"), [1, -1])
        mixed = tf.nn.relu(dense(filtered, hidden or shape.width))
        x += dense(mixed, shape.width) if hidden else mixed
    return outputs | {"phonemes": dense(x, 40), "heads": dense(x, shape.heads)}


@cache
def converted(name):
    """Return the streaming int8 file for one of SHAPES."""
    import tensorflow as tf

    shape, examples, histories = SHAPES[name], [], {}
    rows = np.random.default_rng(1).normal(0, 1, (12, 1, 200)).clip(-3, 3).astype(np.float32)
    rows[-1, 0, :2] = -128 / 32, 127 / 32
    for row in rows:
        examples.append({"features": row, **histories})
        outputs = _step(tf, shape, row, histories)
        histories = {key[5:]: one.numpy() for key, one in outputs.items() if "next_" in key}

    def network(features, *earlier):
        return _step(tf, shape, features, dict(zip(histories, earlier, strict=True)))

    specs = [tf.TensorSpec(one.shape, name=key) for key, one in examples[-1].items()]
    module = tf.Module()
    module.network = tf.function(network, specs, autograph=False)
    functions = [module.network.get_concrete_function()]
    converter = tf.lite.TFLiteConverter.from_concrete_functions(functions, module)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: examples[1:]
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    converter._experimental_disable_per_channel = not shape.per_channel  # noqa: SLF001
    with warnings.catch_warnings(action="ignore"):
        return bytes(converter.convert())


def interpret(flatbuffer, inputs):
    """Run the file in TensorFlow Lite Micro, passing each history on by its name."""
    file = tflite.Model.GetRootAs(flatbuffer)
    graph, signature = file.Subgraphs(0), file.SignatureDefs(0)

    def places(named, count, order):
        return {
            named(i).Name().decode(): list(order).index(named(i).TensorIndex())
            for i in range(count)
        }

    takes = places(signature.Inputs, signature.InputsLength(), graph.InputsAsNumpy())
    gives = places(signature.Outputs, signature.OutputsLength(), graph.OutputsAsNumpy())
    interpreter = runtime.Interpreter.from_bytes(flatbuffer)
    histories = {}
    for name in takes.keys() - {"features"}:
        details = interpreter.get_input_details(takes[name])
        zero = details["quantization_parameters"]["zero_points"][0]
        histories[name] = np.full(details["shape"], zero, np.int8)
    for row in inputs:
        for name, value in {"features": row[None], **histories}.items():
            interpreter.set_input(value, takes[name])
        interpreter.invoke()
        histories = {name: interpreter.get_output(gives[f"next_{name}"]) for name in histories}
        names = [name for name in ("phonemes", "heads", "evidence") if name in gives]
        yield np.hstack([interpreter.get_output(gives[name])[0] for name in names])
