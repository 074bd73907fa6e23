import numpy as np
import pytest
import tflite
from tflite_micro.python.tflite_micro import runtime

from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.errors import InputError
from wakelamp.image import pack
from wakelamp.lamp import model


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
        yield np.hstack([interpreter.get_output(gives[name])[0] for name in ("phonemes", "heads")])


def test_the_network_equals_tflite_micro_on_speech_and_on_wild_input(shipped, speech):
    heard = frontend.network_inputs(frontend.mel_power(np.tile(speech, 3)))
    wild = np.random.default_rng(0).integers(-128, 128, (1000, 200), np.int8)
    inputs = np.concatenate([heard, wild])
    expected = np.array(list(interpret((model.SHIPPED / model.NETWORK_FILE).read_bytes(), inputs)))
    assert len(expected) > 3000
    assert len(np.unique(expected)) > 200
    assert np.array_equal(Engine(pack(shipped.network, [])).network_outputs(inputs), expected)


def test_the_network_takes_features_at_the_front_ends_scale(shipped):
    assert (shipped.network.input.scale, shipped.network.input.zero) == (1 / 32, 0)


def test_training_sees_the_inputs_that_the_streaming_engine_sees(shipped, speech):
    image = pack(shipped.network, shipped.tuned)
    outputs = Engine(image).network_outputs(frontend.network_inputs(frontend.mel_power(speech)))
    assert np.array_equal(Engine(image).match(outputs), Engine(image).feed(speech).scores)


@pytest.mark.parametrize("place", [0, 4, 8, 12, 20, 5000, 200000, -1])
def test_an_image_with_one_wrong_bit_is_refused(shipped, place):
    image = bytearray(pack(shipped.network, shipped.tuned))
    image[place] ^= 4
    with pytest.raises(InputError, match="damaged"):
        Engine(bytes(image))
