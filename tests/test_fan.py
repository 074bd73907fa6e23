"""The manual's worked example, in Python and in C."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import examples, voices
from tests.support.compilers import WARNINGS

FAN = examples.FOLDER / "fan"
PAGE = (Path(__file__).parents[1] / "docs/product.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("## A worked example: a fan")[2].partition("\n## ")[0]
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", SECTION, re.DOTALL))


@pytest.fixture(scope="module")
def tried(tmp_path_factory):
    """A copy of the folder in which the manual's commands have run, and what they printed."""
    folder = shutil.copytree(FAN, tmp_path_factory.mktemp("example") / "fan")
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = ["sh", "-ec", BLOCKS["sh"]]
    return folder, subprocess.check_output(command, cwd=folder, env=variables, text=True)


def test_the_manual_quotes_the_files_as_they_are():
    assert BLOCKS["toml"] in (FAN / "lamp.toml").read_text()
    assert BLOCKS["python"] in (FAN / "fan.py").read_text()


def test_the_manuals_commands_set_the_speed_of_both_fans(tried):
    folder, printed = tried
    assert printed.splitlines().count("motor: 3") == 2
    check = ["cc", *WARNINGS, "-fsyntax-only", "-Ibuild/engine", "fan.c"]
    subprocess.run(check, cwd=folder, check=True)


def test_both_fans_obey_each_command_and_beep_at_a_name_alone(tried):
    folder, _ = tried
    story = {
        "Matilda, speed two": "motor: 2",
        "Matilda, go fast": "motor: 5",
        "Matilda, point to the left": "head: left",
        "Matilda, stop the fan": "motor: 0",
        "Matilda": "beep",
    }
    samples = np.pad(voices.spoken(*story, pause_s=1.5), (0, 4 * voices.RATE))
    voices.save(folder / "story.wav", samples)
    in_python = subprocess.check_output([sys.executable, "fan.py", "story.wav"], cwd=folder)
    in_c = subprocess.check_output([folder / "build/fan"], input=samples.tobytes())
    assert in_python.decode().splitlines() == in_c.decode().splitlines() == [*story.values()]
