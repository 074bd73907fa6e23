"""A `.tflite` file as plain data. Nothing here knows what the engine can run."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite
from numpy.typing import NDArray

_OPTIONS = {
    "ADD": tflite.AddOptions,
    "CONCATENATION": tflite.ConcatenationOptions,
    "CONV_2D": tflite.Conv2DOptions,
    "DEPTHWISE_CONV_2D": tflite.DepthwiseConv2DOptions,
    "FULLY_CONNECTED": tflite.FullyConnectedOptions,
    "STRIDED_SLICE": tflite.StridedSliceOptions,
}
_FIELDS = (
    "FusedActivationFunction", "Padding", "StrideH", "StrideW", "DilationHFactor",
    "DilationWFactor", "DepthMultiplier", "WeightsFormat", "Axis", "BeginMask", "EndMask",
    "EllipsisMask", "NewAxisMask", "ShrinkAxisMask", "Offset",
)  # fmt: skip


@dataclass(frozen=True)
class Stored:
    """A tensor of the file."""

    index: int
    kind: int  # a tflite.TensorType
    shape: tuple[int, ...]
    scales: NDArray[np.float32]
    zeros: NDArray[np.int64]
    scaled_axis: int  # if it has several scales
    data: bytes  # of a constant
    is_sparse: bool


@dataclass(frozen=True)
class Operator:
    name: str
    inputs: tuple[Stored, ...]  # without a bias that is left out
    outputs: tuple[Stored, ...]
    options: dict[str, int]  # by their names in the schema


@dataclass(frozen=True)
class Graph:
    operators: tuple[Operator, ...]
    inputs: dict[str, Stored]  # by their names in the signature
    outputs: dict[str, Stored]


def _vector(table: Any, field: str) -> NDArray[Any]:
    present = table is not None and getattr(table, f"{field}Length")()
    return np.asarray(getattr(table, f"{field}AsNumpy")() if present else ())


def _tensor(model: Any, index: int) -> Stored:
    tensor = model.Subgraphs(0).Tensors(index)
    quantisation = tensor.Quantization()
    return Stored(
        index,
        tensor.Type(),
        tuple(_vector(tensor, "Shape").tolist()),
        _vector(quantisation, "Scale"),
        _vector(quantisation, "ZeroPoint"),
        quantisation.QuantizedDimension() if quantisation else 0,
        _vector(model.Buffers(tensor.Buffer()), "Data").tobytes(),
        tensor.Sparsity() is not None,
    )


def _operator(model: Any, operator: Any, tensors: list[Stored]) -> Operator:
    name = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
    options = {}
    if name in _OPTIONS and (table := operator.BuiltinOptions()):
        reader = _OPTIONS[name]()
        reader.Init(table.Bytes, table.Pos)
        options = {field: getattr(reader, field)() for field in _FIELDS if hasattr(reader, field)}
    inputs, outputs = (
        tuple(tensors[index] for index in _vector(operator, field) if index >= 0)
        for field in ("Inputs", "Outputs")
    )
    return Operator(name, inputs, outputs, options)


def _graph(model: Any) -> Graph:
    if model.SubgraphsLength() != 1 or model.SignatureDefsLength() != 1:
        raise ValueError("it must have one graph, and one signature that names its outputs")
    graph, signature = model.Subgraphs(0), model.SignatureDefs(0)
    tensors = [_tensor(model, index) for index in range(graph.TensorsLength())]
    operators = map(graph.Operators, range(graph.OperatorsLength()))
    inputs = map(signature.Inputs, range(signature.InputsLength()))
    outputs = map(signature.Outputs, range(signature.OutputsLength()))
    return Graph(
        tuple(_operator(model, operator, tensors) for operator in operators),
        {entry.Name().decode(): tensors[entry.TensorIndex()] for entry in inputs},
        {entry.Name().decode(): tensors[entry.TensorIndex()] for entry in outputs},
    )


def read_graph(flatbuffer: bytes) -> Graph:
    """Raises ValueError, with the cause as a clause."""
    if not tflite.Model.ModelBufferHasIdentifier(flatbuffer, 0):
        raise ValueError("it is not a TensorFlow Lite file")
    try:
        return _graph(tflite.Model.GetRootAs(flatbuffer))
    except (struct.error, IndexError, TypeError, AttributeError) as error:
        raise ValueError("it is cut off or damaged") from error
