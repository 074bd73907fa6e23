"""The engine as others take it: through `wakelamp.h`, with their own compiler and flags."""

import re
import subprocess
from pathlib import Path

import pytest

from benchmarks.chip.simulator import ENGINE, SANITIZED, compile_program
from tests.support import examples
from tests.support.compilers import MICROCONTROLLERS, WARNINGS
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.firmware.build import SOURCES
from wakelamp.firmware.export import write_sources
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

HERE = Path(__file__).parent
FRONT_END = [SOURCES / "engine/spectrum.c", SOURCES / "engine/cepstrum.c"]
FUSED = r"\b(v?fn?m(a|s|add|sub)\w*)\.(f32|s)\b"  # on Arm and RISC-V


@pytest.fixture(scope="module")
def lamp(shipped):
    return assemble(Settings(), shipped)


@pytest.fixture(scope="module")
def exported(lamp, tmp_path_factory):
    write_sources(lamp, folder := tmp_path_factory.mktemp("export"))
    return folder


@pytest.fixture(scope="module")
def run_detector(tmp_path_factory):
    program = tmp_path_factory.mktemp("detector") / "run"
    return compile_program([*ENGINE, HERE / "run_detector.c"], program, SANITIZED)


@pytest.mark.parametrize("block", [1, 161, 512, 1_000_000])
def test_blocks_of_any_length_give_the_engines_events(lamp, run_detector, block):
    samples = examples.samples("lena")[:-7]  # so that a reset has part of a hop to forget
    expected = [
        f"{one.time_s * 1000:.0f},{one.text},{one.score:.8f},{action}"
        for one, action in zip(
            Engine(lamp.image, 1).feed(samples).detections, ["on", "off"], strict=True
        )
    ]
    command = [run_detector, str(len(lamp.image)), str(block)]
    output = subprocess.check_output(command, input=lamp.image + samples.tobytes())
    assert output.decode().splitlines() == 2 * expected


def test_null_pointers_and_unknown_names_do_what_the_header_says(lamp, tmp_path):
    program = compile_program([*ENGINE, HERE / "misuse_detector.c"], tmp_path / "run", SANITIZED)
    heard = lamp.image + examples.samples("robert").tobytes()
    subprocess.run([program, str(len(lamp.image))], input=heard, check=True)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("processor", ["host", *MICROCONTROLLERS])
def test_the_export_compiles_without_a_warning_and_cpp_links_to_it(
    exported, tmp_path, processor, level
):
    compiler = [*MICROCONTROLLERS.get(processor, ["cc"]), level, *WARNINGS, f"-I{exported}", "-c"]
    subprocess.run([*compiler, *exported.glob("*.c")], cwd=tmp_path, check=True)
    defined = subprocess.check_output(["nm", "--defined-only", *tmp_path.glob("*.o")], text=True)
    caller = ["-xc++", examples.FOLDER / "detect.c", "-o", "caller.o"]
    subprocess.run([*compiler, *caller], cwd=tmp_path, check=True)
    wanted = subprocess.check_output(["nm", "--undefined-only", tmp_path / "caller.o"], text=True)
    ours = set(re.findall(r"\w*wl_\w+", wanted))
    calls = {"wl_detector_init", "wl_detector_feed", "wl_detector_finish"}
    assert ours == {*calls, "wl_exported_model"}
    assert ours <= set(defined.split())


@pytest.mark.parametrize("level", ["-O2", "-Ofast"])
@pytest.mark.parametrize("processor", ["cortex-m4", "risc-v"])
def test_no_multiplication_is_fused_on_a_microcontroller(processor, level):
    def assembly(source, *flags):
        command = [*MICROCONTROLLERS[processor], level, *flags, "-S", source, "-o", "-"]
        return subprocess.check_output(command, text=True)

    for source in FRONT_END:
        assert re.search(FUSED, assembly(source, "-DWL_EXACT_FLOAT_H"))  # with the guard left out
        assert not re.search(FUSED, assembly(source))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_front_end_gives_the_same_bits_whatever_the_flags(compiler, speech, tmp_path):
    def features(*options):
        sources = [f"-I{SOURCES}/engine", *FRONT_END, SOURCES / "engine/spectra.c"]
        sources.append(HERE / "run_frontend.c")
        subprocess.run([*options, *sources, "-o", tmp_path / "run"], check=True)
        heard = frontend.tables() + speech.tobytes()
        return subprocess.check_output(tmp_path / "run", input=heard)

    expected = features("cc", "-O0", "-ffp-contract=off")
    assert len(expected) > 200 * len(speech) // frontend.HOP
    for flags in ["-O2"], ["-O3", "-ffast-math"]:
        assert features(compiler, *flags, "-march=native") == expected, flags
