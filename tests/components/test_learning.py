"""What the ESPHome component learns and stores. ESPHome's own `host` platform keeps no preference
so large, so the component is compiled against stand-ins."""

import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import wakelamp
from benchmarks.chip import templates
from tests.support import examples
from tests.support.compilers import WARNINGS
from tests.support.learning import KEEN, ON
from tests.support.voices import RATE, said, scene
from wakelamp.firmware.export import write_sources
from wakelamp.lamp.definition import configure
from wakelamp.lamp.settings import Settings

HERE = Path(__file__).parent
COMPONENT = examples.FOLDER.with_name("components") / "wakelamp"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("component")
    write_sources(configure(Settings(**KEEN), None, ()), folder)
    for source in COMPONENT.glob("*.[ch]*"):
        for name in re.findall(r'#include "(esphome/.*)"', source.read_text()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text('#include "stand_ins.h"\n')
    subprocess.run(["cc", "-c", *folder.glob("*.c")], cwd=folder, check=True)
    includes = [f"-I{one}" for one in (folder, HERE, COMPONENT)]
    compiler = ["c++", "-std=c++20", "-pthread", *WARNINGS, *includes, HERE / "run_listener.cpp"]
    subprocess.run([*compiler, *folder.glob("*.o"), "-o", folder / "run"], check=True)
    return folder / "run"


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Files of one command: whole, and cut off just before it would be obeyed."""
    folder = tmp_path_factory.mktemp("command")
    samples = scene(0.4, said(ON, "rms", 0.1), 0.8, noise=0.002)[0].astype(np.int16)
    [event] = wakelamp.load(**KEEN).feed(samples)
    samples.tofile(folder / "whole")
    samples[: round((event.time_s - 0.06) * RATE)].tofile(folder / "cut")
    return folder


@pytest.fixture
def flash(tmp_path):
    return tmp_path / "preference"


@pytest.fixture
def run(program, command, flash):
    """Returns how many commands were obeyed."""

    def powered(*orders, learn=True):
        given = [program, flash, str(learn), *orders]
        return subprocess.check_output(given, cwd=command, text=True, timeout=60).count("Heard")

    return powered


@pytest.fixture(scope="module")
def learnt(program, command):
    orders = ["stop_after_detection", "start", "whole", "start", "sync"]
    subprocess.run([program, "learnt", "True", *orders], cwd=command, check=True, timeout=60)
    return (command / "learnt").read_bytes()


def takes(stored):
    [count] = struct.unpack_from("<I", stored)
    return [one.takes for one in templates.read(stored[4 : 4 + count])]


def test_it_learns_the_command_that_stopped_it_and_adds_to_that_after_a_restart(run, flash, learnt):
    flash.write_bytes(learnt)
    assert run("start", "whole", "stop", "start", "sync") == 1
    assert (takes(learnt), takes(flash.read_bytes())) == ([1, 1], [2, 2])


@pytest.mark.parametrize(
    "orders", [("cut", "stop"), ("stop", "whole")], ids=["undecided", "decided after a stop"]
)
def test_a_command_that_was_not_obeyed_is_not_learnt(run, flash, orders):
    assert (run("start", *orders, "start", "sync"), flash.exists()) == (0, False)


@pytest.mark.parametrize("is_damaged", [False, True], ids=["whole", "damaged"])
@pytest.mark.parametrize("way", ["forget", "learn: false"])
def test_erasing_reaches_the_flash_without_waiting_for_a_sync(run, flash, learnt, way, is_damaged):
    flash.write_bytes(learnt[:4] + b"?" + learnt[5:] if is_damaged else learnt)
    run(*["forget"] * (way == "forget"), learn=way == "forget")
    assert not any(flash.read_bytes())


def test_a_device_that_never_learnt_stores_nothing(run, flash):
    assert run("start", "whole", "stop", "start", "forget", "sync", learn=False) == 1
    assert not flash.exists()
