"""Reads a streaming int8 `.tflite` file as the list of layers that the engine runs.

The file takes `features` and any number of `history...` inputs, and gives `phonemes`, `heads`,
perhaps `evidence`, and a `next_history...` for each history. Whatever the engine would not run
exactly as TensorFlow Lite Micro does is refused.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import NDArray
from tflite import ActivationFunctionType, Padding, TensorType

from wakelamp._engine import lib
from wakelamp.engine.decoding import DEFAULT_DECODING, Decoding
from wakelamp.engine.flatbuffer import Graph, Operator, Stored, read_graph
from wakelamp.engine.frontend import BANDS, INPUT_FRAMES


@dataclass(frozen=True)
class Tensor:
    """An activation, whose real value is `scale * (stored - zero)`."""

    index: int
    size: int
    scale: float
    zero: int


@dataclass(frozen=True)
class Patches:
    """Where a two-dimensional convolution reads. Each pair is rows, then columns."""

    input_shape: tuple[int, int]
    kernel: tuple[int, int]
    stride: tuple[int, int]

    @property
    def output_shape(self) -> tuple[int, int]:
        sizes = zip(self.input_shape, self.kernel, self.stride, strict=True)
        down, across = ((whole - part) // step + 1 for whole, part, step in sizes)
        return down, across


@dataclass(frozen=True)
class Weighted:
    """A dense layer (`weights[output, input]`) or a depthwise one (`weights[tap, channel]`).

    A convolution is a dense layer that has `patches`, and is applied to each.
    """

    depthwise: bool
    input: Tensor
    output: Tensor
    relu: bool
    weights: NDArray[np.int8]
    scales: NDArray[np.float64]
    bias: NDArray[np.int32]
    patches: Patches | None = None

    @property
    def positions(self) -> int:
        """How often a step uses each weight."""
        return prod(self.patches.output_shape) if self.patches else 1


@dataclass(frozen=True)
class Addition:
    input: Tensor
    other: Tensor
    output: Tensor
    relu: bool


@dataclass(frozen=True)
class Window:
    """The input's latest values, oldest first. A depthwise layer keeps its own."""

    input: Tensor
    output: Tensor

    @property
    def steps(self) -> int:
        return self.output.size // self.input.size


Layer = Weighted | Addition | Window


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]
    input: Tensor
    logits: Tensor
    heads: Tensor
    evidence: Tensor | None = None  # for the verifier, which otherwise has only the logits
    decoding: Decoding = DEFAULT_DECODING
    verifier: Mapping[str, NDArray[np.float32]] | None = None  # see `engine.verifier`

    @property
    def weighted(self) -> list[Weighted]:
        return [layer for layer in self.layers if isinstance(layer, Weighted)]

    @property
    def weight_count(self) -> int:
        return sum(layer.weights.size for layer in self.weighted)

    @property
    def macs_per_step(self) -> int:
        return sum(layer.weights.size * layer.positions for layer in self.weighted)


def search_only(logit_scale: float, decoding: Decoding = DEFAULT_DECODING) -> Network:
    """A network with no layers and no heads, for searching logits that are at hand.

    It knows no accents and gives no bonus, so a path's score is minus its plain cost.
    """
    decoding = decoding.model_copy(update={"phoneme_bonus": 0})
    logits = Tensor(1, len(decoding.phonemes) + 1, logit_scale, 0)
    features = Tensor(0, INPUT_FRAMES * BANDS, 1, 0)
    return Network((), features, logits, Tensor(2, 0, 1, 0), decoding=decoding)


def padded(size: int, unit: int) -> int:
    """Round up to whole units, as the engine stores a layer."""
    return size + -size % unit


def evidence_size(labels: int) -> int:
    size: int = lib.WL_EVIDENCE_TAPS * labels + lib.WL_SOUND_SIZE
    return size


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _activation(stored: Stored) -> Tensor:
    is_scaled = len(stored.scales) == len(stored.zeros) == 1 and 0 < stored.scales[0] < np.inf
    _require(stored.kind == TensorType.INT8 and is_scaled, "a tensor is not int8 with one scale")
    _require(-128 <= stored.zeros[0] <= 127, "a tensor's zero point is out of range")
    _require(min(stored.shape, default=1) > 0, "a tensor is empty")
    return Tensor(stored.index, prod(stored.shape), float(stored.scales[0]), int(stored.zeros[0]))


def _require_same_scale(*stored: Stored) -> None:
    scales = {(tensor.scale, tensor.zero) for tensor in map(_activation, stored)}
    _require(len(scales) == 1, "its tensors differ in scale or zero point")


def _has_relu(operator: Operator) -> bool:
    activation = operator.options.get("FusedActivationFunction", ActivationFunctionType.NONE)
    known = ActivationFunctionType.NONE, ActivationFunctionType.RELU
    _require(activation in known, "its activation is other than ReLU")
    return bool(activation == ActivationFunctionType.RELU)


def _constant(stored: Stored, kind: int, dtype: str) -> NDArray[np.int64]:
    wanted = np.dtype(dtype)
    is_plain = len(stored.data) == prod(stored.shape) * wanted.itemsize and not stored.is_sparse
    _require(stored.kind == kind and is_plain, f"it needs a plain constant of {wanted.name}")
    return np.frombuffer(stored.data, wanted).reshape(stored.shape).astype(np.int64)


def _weighted(operator: Operator, source: Tensor, patches: Patches | None = None) -> Weighted:
    _, kernel, *biases = operator.inputs
    depthwise = operator.name == "DEPTHWISE_CONV_2D"
    axis = 3 if depthwise else 0
    weights, channels = _constant(kernel, TensorType.INT8, "i1"), kernel.shape[axis]
    _require(not kernel.zeros.any(), "its weights have a zero point")
    per_channel = len(kernel.scales) == channels and kernel.scaled_axis == axis
    _require(len(kernel.scales) == 1 or per_channel, "its weights are not scaled by output")
    _require(np.all((kernel.scales > 0) & np.isfinite(kernel.scales)), "a scale is not positive")
    scales = np.broadcast_to(kernel.scales, channels).astype(np.float64)
    if operator.name == "FULLY_CONNECTED" and len(kernel.scales) == 1:
        # TensorFlow Lite takes this one product in single precision.
        scales = (
            np.full(channels, float(kernel.scales[0] * np.float32(source.scale))) / source.scale
        )
    bias = _constant(biases[0], TensorType.INT32, "<i4") if biases else np.zeros(channels)
    _require(bias.shape == (channels,), "it has not one bias for each output")
    matrix = weights.reshape(-1, channels) if depthwise else weights.reshape(channels, -1)
    _require(
        max(matrix.shape) <= lib.WL_MAX_CHANNELS,
        f"its weights are {len(matrix):,} by {matrix.shape[1]:,}, "
        f"and the engine takes at most {lib.WL_MAX_CHANNELS:,} either way",
    )
    layer = Weighted(
        depthwise,
        source,
        _activation(operator.outputs[0]),
        _has_relu(operator),
        matrix.astype(np.int8),
        scales,
        bias.astype(np.int32),
        patches,
    )
    _require(layer.output.size == layer.positions * channels, "its output has the wrong size")
    return layer


def _patches(operator: Operator) -> Patches:
    image, kernel, options = operator.inputs[0].shape, operator.inputs[1].shape, operator.options
    _require(len(image) == len(kernel) == 4 and image[0] == 1, "its input is not one image")
    _require(options.get("Padding") == Padding.VALID, "its padding is other than VALID")
    _require(options["DilationHFactor"] == options["DilationWFactor"] == 1, "it has a dilation")
    _require(options["StrideH"] > 0 and options["StrideW"] > 0, "its stride is not positive")
    _require(kernel[1] <= image[1] and kernel[2] <= image[2], "its kernel exceeds its input")
    stride = options["StrideH"], options["StrideW"]
    return Patches((image[1], image[2]), (kernel[1], kernel[2]), stride)


def _kept_ranges(operator: Operator) -> list[range]:
    """Return what a slice keeps of each axis."""
    source, *bounds = operator.inputs
    options = operator.options
    unknown = "EllipsisMask", "NewAxisMask", "ShrinkAxisMask", "Offset"
    _require(not any(map(options.get, unknown)), "it changes the axes")
    begins, ends, *steps = (_constant(one, TensorType.INT32, "<i4").tolist() for one in bounds)
    kept = []
    for axis, size in enumerate(source.shape):
        begin, end = begins[axis], ends[axis]
        if operator.name == "SLICE":
            kept.append(range(begin, size if end < 0 else begin + end))
        else:
            begin = None if options.get("BeginMask", 0) >> axis & 1 else begin
            end = None if options.get("EndMask", 0) >> axis & 1 else end
            kept.append(range(size)[begin : end : steps[0][axis]])
    return kept


class _Reader:
    """Follows the operators in order. Those that only pass a history along make no layer."""

    def __init__(self, graph: Graph) -> None:
        _require("features" in graph.inputs, "it has no input named `features`")
        self._graph = graph
        self.features = _activation(graph.inputs["features"])
        self.layers: list[Layer] = []
        self._values = {self.features.index: self.features}
        self._windows: dict[int, Window] = {}  # by their outputs
        self._shortened: dict[int, Window] = {}  # tensors that are a window less its oldest step
        self._histories: dict[int, Window] = {}  # by the input that holds their earlier steps

    def _made(self, stored: Stored) -> Tensor:
        _require(stored.index in self._values, "it reads a tensor that no layer has made")
        return self._values[stored.index]

    def value(self, stored: Stored) -> Tensor:
        """Return what a tensor holds. A window is made only once something reads it whole."""
        tensor = self._made(stored)
        window = self._windows.get(tensor.index)
        if window and not any(layer is window for layer in self.layers):
            self.layers.append(window)
        return tensor

    def take(self, operator: Operator) -> None:
        match operator.name, operator.inputs, operator.outputs:
            case "RESHAPE", (source, *_), (output,):
                self._reshape(source, output)
            case "CONCATENATION", _, (output,):
                self._concatenate(operator, output)
            case "SLICE" | "STRIDED_SLICE", (source, _, _, *_), (output,):
                self._slice(operator, source, output)
            case "ADD", (first, second), (output,):
                same = first.shape == second.shape and prod(first.shape) == prod(output.shape)
                _require(same, "its inputs differ in shape")
                _require(prod(output.shape) <= lib.WL_MAX_CHANNELS, "its tensors are too large")
                tensors = self.value(first), self.value(second), _activation(output)
                self._add(Addition(*tensors, _has_relu(operator)))
            case "FULLY_CONNECTED", (source, kernel, *_), (_,):
                _require(not operator.options.get("WeightsFormat"), "its weights are shuffled")
                _require(kernel.shape[1:] == (prod(source.shape),), "its input is not one row")
                self._add(_weighted(operator, self.value(source)))
            case "CONV_2D", (source, kernel, *_), (_,):
                patches = _patches(operator)
                _require(kernel.shape[3] == source.shape[3], "its channels are in groups")
                self._add(_weighted(operator, self.value(source), patches))
            case "DEPTHWISE_CONV_2D", (source, kernel, *_), (_,):
                self._depthwise(operator, source, kernel)
            case _:
                raise ValueError("the engine has no such operator")

    def _add(self, layer: Layer) -> None:
        self.layers.append(layer)
        self._values[layer.output.index] = layer.output

    def _reshape(self, source: Stored, output: Stored) -> None:
        _require_same_scale(source, output)
        _require(prod(source.shape) == prod(output.shape), "it changes the size")
        if source.index in self._shortened:
            self._shortened[output.index] = self._shortened[source.index]
        else:
            self._values[output.index] = self._made(source)

    def _concatenate(self, operator: Operator, output: Stored) -> None:
        history, *rest = operator.inputs
        inputs = {stored.index for stored in self._graph.inputs.values()} - {self.features.index}
        is_history = history.index in inputs - self._histories.keys()
        _require(is_history and len(rest) == 1, "it does not join a history and one newest step")
        _require_same_scale(history, rest[0], output)
        _require(not _has_relu(operator), "it has an activation")
        window = Window(self.value(rest[0]), _activation(output))
        in_order = prod(output.shape[: operator.options.get("Axis", 0)]) == 1
        is_whole = prod(history.shape) == (window.steps - 1) * window.input.size
        _require(in_order and is_whole, "it does not join whole steps along the outermost axis")
        _require(window.steps <= lib.WL_MAX_TAPS, f"it holds over {lib.WL_MAX_TAPS} steps")
        self._values[output.index] = window.output
        self._windows[output.index] = self._histories[history.index] = window

    def _slice(self, operator: Operator, source: Stored, output: Stored) -> None:
        fault = "it does more than drop a history's oldest step"
        _require(source.index in self._values, fault)
        _require(self._values[source.index].index in self._windows, fault)
        window = self._windows[self._values[source.index].index]
        places = np.arange(window.output.size).reshape(source.shape)
        kept = places[np.ix_(*_kept_ranges(operator))]
        _require(np.array_equal(kept.ravel(), places.ravel()[window.input.size :]), fault)
        _require_same_scale(source, output)
        self._shortened[output.index] = window

    def _depthwise(self, operator: Operator, source: Stored, kernel: Stored) -> None:
        patches = _patches(operator)
        _require(patches.stride == (1, 1), "it has a stride")
        _require(
            operator.options["DepthMultiplier"] <= 1 and kernel.shape[3] == source.shape[3],
            "it has a depth multiplier",
        )
        window = self._windows.get(self._made(source).index)
        newest = window.input if window else self.value(source)
        over_time = patches.kernel == patches.input_shape and newest.size == source.shape[3]
        _require(over_time, "its kernel does not run over the whole of a history")
        self._add(_weighted(operator, newest))

    def check_histories(self) -> None:
        """The engine keeps each history itself, so the file must do no more than hand it on."""
        for name, stored in self._graph.inputs.items():
            if name == "features":
                continue
            _require(stored.index in self._histories, f"its input `{name}` is not a history")
            window = self._histories[stored.index]
            after = self._graph.outputs.get(f"next_{name}")
            is_handed_on = after and (
                self._shortened.get(after.index) is window
                or (window.steps == 2 and self._values.get(after.index) == window.input)
            )
            _require(is_handed_on, f"it has no output `next_{name}` that is `{name}` a step later")


def read_network(flatbuffer: bytes, decoding: Decoding = DEFAULT_DECODING) -> Network:
    """Raises ValueError, with the cause as a clause, if the engine cannot run the file."""
    graph = read_graph(flatbuffer)
    reader = _Reader(graph)
    for number, operator in enumerate(graph.operators):
        try:
            reader.take(operator)
        except ValueError as error:
            raise ValueError(f"at operator {number}, {operator.name}, {error}") from error
    reader.check_histories()
    for name in "phonemes", "heads":
        _require(name in graph.outputs, f"it has no output named `{name}`")
    features, logits = reader.features, reader.value(graph.outputs["phonemes"])
    heads = reader.value(graph.outputs["heads"])
    _require(
        features.size == INPUT_FRAMES * BANDS and features.zero == 0,
        f"its `features` are not {INPUT_FRAMES * BANDS} values with a zero point of 0",
    )
    _require(
        logits.size == len(decoding.phonemes) + 1,
        f"it gives {logits.size} `phonemes`, and the blank and the model's list "
        f"make {len(decoding.phonemes) + 1}",
    )
    evidence = reader.value(graph.outputs["evidence"]) if "evidence" in graph.outputs else None
    size = evidence_size(logits.size)
    _require(not evidence or evidence.size == size, f"its `evidence` is not {size} values")
    return Network(tuple(reader.layers), features, logits, heads, evidence, decoding)
