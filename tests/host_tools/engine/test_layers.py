"""The reader refuses whatever the engine would not run as TensorFlow Lite Micro does."""

from dataclasses import replace

import flatbuffers
import numpy as np
import pytest
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

from tests.support.random_models import random_model
from tests.support.tflite_files import converted
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import read_network
from wakelamp.errors import InputError
from wakelamp.image import pack

RELU6, SAME = schema.ActivationFunctionType.RELU6, schema.Padding.SAME


class File:
    """A good file, to be spoilt."""

    def __init__(self):
        self.model = schema.ModelT.InitFromPackedBuf(bytearray(converted("usual")))
        self.graph, self.signature = self.model.subgraphs[0], self.model.signatureDefs[0]

    def operator(self, name, number=0):
        wanted, codes = getattr(schema.BuiltinOperator, name), self.model.operatorCodes
        found = [
            one for one in self.graph.operators if codes[one.opcodeIndex].builtinCode == wanted
        ]
        return found[number]

    def input(self, name, place):
        return self.graph.tensors[self.operator(name).inputs[place]]

    def output(self, name):
        return next(one for one in self.signature.outputs if one.name == name.encode())

    def read(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return read_network(bytes(builder.Output()))


@pytest.fixture
def file():
    return File()


def test_a_convolution_counts_once_for_each_place_that_it_is_applied(file):
    convolutions = 5 * 40 * 40 + 18 * 16 * 25 + 8 * 32 * 2 * 4 * 16
    blocks = 48 * (5 + 2 * 512) + 48 * (2 + 48)
    assert file.read().macs_per_step == convolutions + 256 * 48 + blocks + 48 * (40 + 6)


@pytest.mark.parametrize(
    ("operator", "option", "value", "cause"),
    [
        ("CONV_2D", "padding", SAME, "padding is other than VALID"),
        ("CONV_2D", "dilationWFactor", 2, "dilation"),
        ("CONV_2D", "dilationHFactor", 2, "dilation"),
        ("CONV_2D", "strideW", 0, "stride"),
        ("CONV_2D", "strideW", 2, "output has the wrong size"),
        ("CONV_2D", "fusedActivationFunction", RELU6, "activation is other than ReLU"),
        ("DEPTHWISE_CONV_2D", "padding", SAME, "padding is other than VALID"),
        ("DEPTHWISE_CONV_2D", "strideW", 2, "stride"),
        ("DEPTHWISE_CONV_2D", "dilationWFactor", 2, "dilation"),
        ("DEPTHWISE_CONV_2D", "depthMultiplier", 2, "depth multiplier"),
        ("FULLY_CONNECTED", "weightsFormat", 1, "shuffled"),
        ("FULLY_CONNECTED", "fusedActivationFunction", RELU6, "activation is other than ReLU"),
        ("ADD", "fusedActivationFunction", RELU6, "activation is other than ReLU"),
        ("CONCATENATION", "axis", 3, "outermost axis"),
        ("STRIDED_SLICE", "beginMask", 15, "more than drop a history's oldest step"),
        ("STRIDED_SLICE", "shrinkAxisMask", 1, "changes the axes"),
    ],
)
def test_an_option_that_the_engine_lacks_is_named(file, operator, option, value, cause):
    options = file.operator(operator).builtinOptions
    assert getattr(options, option) != value
    setattr(options, option, value)
    with pytest.raises(ValueError, match=rf"at operator \d+, {operator}, .*{cause}"):
        file.read()


def test_an_unknown_operator_is_named(file):
    code = file.model.operatorCodes[file.operator("ADD").opcodeIndex]
    code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.MUL
    with pytest.raises(ValueError, match="MUL, the engine has no such operator"):
        file.read()


@pytest.mark.parametrize(
    ("operator", "place", "kind", "cause"),
    [
        ("FULLY_CONNECTED", 0, "INT16", "not int8"),
        ("FULLY_CONNECTED", 1, "INT4", "constant of int8"),
        ("FULLY_CONNECTED", 2, "INT64", "constant of int32"),
    ],
)
def test_a_tensor_of_another_type_is_refused(file, operator, place, kind, cause):
    file.input(operator, place).type = getattr(schema.TensorType, kind)
    with pytest.raises(ValueError, match=cause):
        file.read()


@pytest.mark.parametrize(
    ("operator", "place", "cause"),
    [("CONV_2D", 1, "weights have a zero point"), ("CONCATENATION", 0, "differ in scale or zero")],
)
def test_a_zero_point_that_the_engine_would_ignore_is_refused(file, operator, place, cause):
    quantisation = file.input(operator, place).quantization
    quantisation.zeroPoint = quantisation.zeroPoint + 1
    with pytest.raises(ValueError, match=cause):
        file.read()


def test_a_history_that_comes_after_the_newest_step_is_refused(file):
    joining = file.operator("CONCATENATION")
    joining.inputs = joining.inputs[::-1].copy()
    with pytest.raises(ValueError, match="does not join a history and one newest step"):
        file.read()


def test_a_history_that_is_handed_to_another_layer_is_refused(file):
    file.output("next_history01").tensorIndex = file.output("next_history02").tensorIndex
    with pytest.raises(ValueError, match="no output `next_history01` that is `history01` a step"):
        file.read()


@pytest.mark.parametrize("name", ["phonemes", "heads", "next_history00"])
def test_a_missing_output_is_named_and_not_guessed(file, name):
    file.output(name).name = b"output_0"
    with pytest.raises(ValueError, match=f"no output (named )?`{name}`"):
        file.read()


def test_outputs_are_found_by_name_whatever_their_sizes():
    network = read_network(converted("awkward"))
    assert (network.logits.size, network.heads.size) == (40, 41)


def test_a_list_of_phonemes_must_be_as_long_as_the_output():
    longer = Decoding(phonemes=(*Decoding().phonemes, "DX"))
    with pytest.raises(ValueError, match=r"gives 40 `phonemes`, .* make 41"):
        read_network(converted("usual"), longer)


@pytest.mark.parametrize(("size", "cause"), [(0, "not a TensorFlow"), (3000, "cut off")])
def test_a_file_that_is_cut_off_is_refused(size, cause):
    with pytest.raises(ValueError, match=cause):
        read_network(converted("usual")[:size])


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("weights", 127, "a sum over 768 inputs could overflow"),
        ("bias", 2**31 - 1, "a bias is too large"),
        ("scales", 100, "finer steps than its sums"),
    ],
)
def test_numbers_that_would_overflow_the_kernels_are_refused(field, value, cause):
    network = random_model(width=16, head_width=4, blocks=1, hidden=768).network
    pack(network, [])
    layers = list(network.layers)
    layers[3] = replace(layers[3], **{field: np.full_like(getattr(layers[3], field), value)})
    with pytest.raises(InputError, match=cause):
        pack(replace(network, layers=tuple(layers)), [])
