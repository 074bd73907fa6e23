"""The engine on microcontrollers other than the lamp's, under QEMU."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from benchmarks.chip.simulator import ENGINE, compile_program
from benchmarks.xtensa import program as xtensa
from tests.support import examples
from tests.support.compilers import MICROCONTROLLERS, WARNINGS
from tests.support.tflite_files import SHAPES, converted, interpret
from wakelamp.engine.layers import read_network
from wakelamp.image import pack
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def on_m33(tmp_path_factory):
    """Runs a test program on a Cortex-M33, and returns its output."""
    folder = tmp_path_factory.mktemp("m33")
    compiler = [*MICROCONTROLLERS["cortex-m33"], "-O2", *WARNINGS, f"-I{ENGINE[0].parent}"]
    subprocess.run([*compiler, "-c", *ENGINE, HERE / "start_m33.c"], cwd=folder, check=True)
    placed = "-Wl,--section-start=.vectors=0x10000000,-Ttext-segment=0x80000000"  # its 16 MB of RAM
    link = [*compiler, "--specs=rdimon.specs", placed, *folder.glob("*.o")]
    board = ["qemu-system-arm", "-M", "mps2-an505", "-nodefaults", "-display", "none"]

    def run(name, arguments, given):
        subprocess.run([*link, HERE / f"{name}.c", "-o", name], cwd=folder, check=True)
        command = [*board, "-semihosting", "-kernel", name, "-append", " ".join(arguments)]
        return subprocess.check_output(command, cwd=folder, input=given, timeout=300)

    return run


@pytest.fixture(scope="module")
def for_xtensa(tmp_path_factory):
    return xtensa.compile_network(tmp_path_factory.mktemp("xtensa") / "network")


@pytest.mark.parametrize(
    ("core", "is_fast"),
    [("m4", True), ("m7", True), ("m33", True), ("m55", True), ("m33+nodsp", False), ("m3", False)],
)
def test_a_cortex_m_gets_the_fast_kernels_if_it_has_their_instructions(core, is_fast):
    source = ENGINE[0].with_name("sums_m4.c")
    command = ["arm-none-eabi-gcc", f"-mcpu=cortex-{core}", "-S", source, "-o", "-"]
    assert ("smlad" in subprocess.check_output(command, text=True)) == is_fast


@pytest.mark.parametrize("shape", SHAPES)
def test_the_operators_equal_tflite_micro_on_a_cortex_m33_and_on_xtensa(on_m33, for_xtensa, shape):
    inputs = np.random.default_rng(0).normal(0, 40, (60, 200))
    inputs[40:] *= 5  # so that every layer saturates
    inputs = inputs.clip(-128, 127).astype(np.int8)
    expected = np.array(list(interpret(converted(shape), inputs))).tobytes()
    image = pack(read_network(converted(shape)), [])
    assert len(set(expected)) > 100
    assert on_m33("run_network", [str(len(image)), "0"], image + inputs.tobytes()) == expected
    assert xtensa.run_network(for_xtensa, image, inputs) == expected


def test_a_cortex_m33_hears_what_the_host_hears_with_the_same_scores(on_m33, shipped, tmp_path):
    image = assemble(Settings(), shipped).image
    arguments, given = [str(len(image)), "512"], image + examples.samples("lena").tobytes()
    host = compile_program([*ENGINE, HERE / "run_detector.c"], tmp_path / "run", [])
    expected = subprocess.check_output([host, *arguments], input=given)
    assert b"lena turn off" in expected
    assert on_m33("run_detector", arguments, given) == expected
