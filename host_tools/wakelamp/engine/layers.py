"""Reads a streaming int8 `.tflite` file as the list of layers that the engine runs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

# These only pass a convolution's history along, which the engine keeps for itself.
_PLUMBING = {
    tflite.BuiltinOperator.CONCATENATION,
    tflite.BuiltinOperator.RESHAPE,
    tflite.BuiltinOperator.STRIDED_SLICE,
}


@dataclass(frozen=True)
class Tensor:
    """An activation, whose real value is `scale * (stored - zero)`."""

    index: int
    size: int
    scale: float
    zero: int


@dataclass(frozen=True)
class Weighted:
    """A dense layer (`weights[output, input]`) or a depthwise one (`weights[tap, channel]`)."""

    depthwise: bool
    input: Tensor
    output: Tensor
    relu: bool
    weights: NDArray[np.int8]
    scales: NDArray[np.float64]
    bias: NDArray[np.int32]


@dataclass(frozen=True)
class Addition:
    input: Tensor
    other: Tensor
    output: Tensor
    relu: bool


@dataclass(frozen=True)
class Network:
    layers: tuple[Weighted | Addition, ...]
    input: Tensor
    logits: Tensor
    heads: Tensor

    @property
    def macs_per_step(self) -> int:
        return sum(layer.weights.size for layer in self.layers if isinstance(layer, Weighted))


def _activation(graph: Any, index: int) -> Tensor:
    tensor = graph.Tensors(index)
    quantisation = tensor.Quantization()
    size = int(tensor.ShapeAsNumpy()[-1])
    return Tensor(int(index), size, quantisation.Scale(0), quantisation.ZeroPoint(0))


def _has_relu(operator: Any, options: Any) -> bool:
    table = operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    activation = options.FusedActivationFunction()
    if activation not in (tflite.ActivationFunctionType.NONE, tflite.ActivationFunctionType.RELU):
        raise ValueError("it has an activation other than ReLU")
    return bool(activation)


def _weighted(model: Any, operator: Any, source: Tensor, *, depthwise: bool) -> Weighted:
    graph = model.Subgraphs(0)
    output = _activation(graph, operator.Outputs(0))
    kernel = graph.Tensors(operator.Inputs(1))
    weights = model.Buffers(kernel.Buffer()).DataAsNumpy().view(np.int8)
    bias = np.zeros(output.size, np.int32)
    if operator.InputsLength() > 2 and operator.Inputs(2) >= 0:
        bias = model.Buffers(graph.Tensors(operator.Inputs(2)).Buffer()).DataAsNumpy().view("<i4")
    options = tflite.DepthwiseConv2DOptions() if depthwise else tflite.FullyConnectedOptions()
    return Weighted(
        depthwise,
        source,
        output,
        _has_relu(operator, options),
        weights.reshape(-1, source.size),
        np.broadcast_to(kernel.Quantization().ScaleAsNumpy(), output.size).astype(np.float64),
        bias,
    )


def read_network(flatbuffer: bytes) -> Network:
    """Read a file from `wakelamp_training.export`. Raises ValueError for other operators."""
    model = tflite.Model.GetRootAs(flatbuffer)
    graph = model.Subgraphs(0)
    layers: list[Weighted | Addition] = []
    origins: dict[int, Tensor] = {}

    def origin(index: int) -> Tensor:
        return origins.get(index) or _activation(graph, index)

    for operator in map(graph.Operators, range(graph.OperatorsLength())):
        code = model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()
        if code in _PLUMBING:
            newest = operator.Inputs(1 if code == tflite.BuiltinOperator.CONCATENATION else 0)
            origins[operator.Outputs(0)] = origin(newest)
            continue
        source = origin(operator.Inputs(0))
        if code == tflite.BuiltinOperator.ADD:
            output = _activation(graph, operator.Outputs(0))
            relu = _has_relu(operator, tflite.AddOptions())
            layers.append(Addition(source, origin(operator.Inputs(1)), output, relu))
        elif code == tflite.BuiltinOperator.DEPTHWISE_CONV_2D:
            layers.append(_weighted(model, operator, source, depthwise=True))
        elif code == tflite.BuiltinOperator.FULLY_CONNECTED:
            layers.append(_weighted(model, operator, source, depthwise=False))
        else:
            raise ValueError(f"the engine has no {tflite.opcode2name(code)} operator")

    # The two results are the only tensors that no layer reads.
    read = {layer.input.index for layer in layers}
    read |= {layer.other.index for layer in layers if isinstance(layer, Addition)}
    results = [layer.output for layer in layers if layer.output.index not in read]
    heads, logits = sorted(results, key=lambda tensor: tensor.size)
    return Network(tuple(layers), layers[0].input, logits, heads)
