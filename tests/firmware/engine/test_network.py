import subprocess
from pathlib import Path

import numpy as np
import pytest

from benchmarks.chip.simulator import ENGINE, SANITIZED, compile_program
from tests.support.compilers import WARNINGS
from tests.support.tflite_files import SHAPES, converted, interpret
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.engine.layers import read_network
from wakelamp.errors import InputError
from wakelamp.image import pack
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Commands that run the engine with each set of inner loops that a host has."""
    sources = [*ENGINE, Path(__file__).with_name("run_network.c")]
    folder = tmp_path_factory.mktemp("programs")
    for_arm = ["aarch64-linux-gnu-gcc", "-static", "-O2", *WARNINGS, f"-I{ENGINE[0].parent}"]
    subprocess.run([*for_arm, *sources, "-o", folder / "NEON"], check=True)
    return {
        name: [compile_program(sources, folder / name, [*SANITIZED, f"-D{name}"])]
        for name in ("WL_PORTABLE", "WL_NO_VNNI", "FASTEST")
    } | {"NEON": ["qemu-aarch64", "-cpu", "cortex-a53", folder / "NEON"]}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_form_of_the_operators_equals_tflite_micro(programs, shape):
    inputs = np.random.default_rng(0).normal(0, 40, (300, 200))
    inputs[200:] *= 5  # far beyond the calibration, so that every layer saturates
    inputs = inputs.clip(-128, 127).astype(np.int8)
    expected = np.array(list(interpret(converted(shape), inputs)))
    assert len(np.unique(expected)) > 200
    image = pack(read_network(converted(shape)), [])
    assert np.array_equal(Engine(image).network_outputs(inputs)[:, :-1], expected)
    for name, program in programs.items():
        for spare_bytes in 0, len(image) * 3 // 4:
            command = [*program, str(len(image)), str(spare_bytes)]
            outputs = subprocess.check_output(command, input=image + inputs.tobytes())
            assert outputs == expected.tobytes(), (name, spare_bytes)


def test_the_network_equals_tflite_micro_on_speech_and_on_wild_input(shipped, speech):
    heard = frontend.network_inputs(frontend.mel_power(np.tile(speech, 3)))
    wild = np.random.default_rng(0).integers(-128, 128, (1000, 200), np.int8)
    inputs = np.concatenate([heard, wild])
    expected = np.array(list(interpret((model.SHIPPED / model.NETWORK_FILE).read_bytes(), inputs)))
    assert len(expected) > 3000
    assert len(np.unique(expected)) > 200
    assert np.array_equal(
        Engine(pack(shipped.network, [])).network_outputs(inputs)[:, :-1], expected
    )


def test_the_network_takes_features_at_the_front_ends_scale(shipped):
    assert (shipped.network.input.scale, shipped.network.input.zero) == (1 / 32, 0)


def test_training_sees_the_inputs_that_the_streaming_engine_sees(shipped, speech):
    image = assemble(Settings(), shipped).image
    outputs = Engine(image).network_outputs(frontend.network_inputs(frontend.mel_power(speech)))
    assert np.array_equal(Engine(image).decode(outputs).scores, Engine(image).feed(speech).scores)


@pytest.mark.parametrize("place", [0, 4, 8, 12, 20, 5000, 200000, -1])
def test_an_image_with_one_wrong_bit_is_refused(shipped, place):
    image = bytearray(assemble(Settings(), shipped).image)
    image[place] ^= 4
    with pytest.raises(InputError, match="damaged"):
        Engine(bytes(image))
