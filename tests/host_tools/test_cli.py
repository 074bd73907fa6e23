import io
import subprocess
import sys

import numpy as np
import pytest

from wakelamp import audio, cli


def test_help_lists_every_command_and_imports_none():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "wakelamp", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert {"init", "build", "detect", "emulate", "train"} <= set(run.stdout.split())
    imported = set(run.stderr.split())
    assert "typer" in imported
    assert not imported & {"numpy", "pydantic", "av", "wakelamp_training"}


@pytest.mark.parametrize(
    "command", ["init", "build", "detect", "emulate", "flash", "monitor", "doctor"]
)
def test_every_command_takes_json(wakelamp, command):
    assert "--json" in wakelamp(command, "--help").output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["detcet"], "Did you mean 'detect'?"),
        (["detect"], "AUDIO"),
        (["detect", "a.wav", "--swich", "1"], "--switch"),
        (["detect", "a.wav", "--switch", "Lena"], "integer"),
    ],
)
def test_a_mistyped_command_line_gets_one_line(wakelamp, arguments, cause):
    assert cause in wakelamp(*arguments).refusal


def test_training_without_its_extra_says_how_to_install_it(wakelamp, monkeypatch, folder):
    (folder / "needs_tensorflow.py").write_text("def train():\n    import tensorflow\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(sys.modules, "tensorflow", None)
    monkeypatch.setitem(cli.COMMANDS, "train", cli.Command("needs_tensorflow", "", "train"))
    line = wakelamp("train").refusal
    assert "needs tensorflow" in line
    assert sys.executable in line
    assert '"wakelamp[train]"' in line


def test_a_name_that_the_terminal_cannot_show_is_escaped(folder, monkeypatch):
    audio.write(folder / "小.wav", np.zeros(16000, np.int16))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output := io.BytesIO(), "cp1252"))
    assert cli.main(["detect", "小.wav", "--peaks"]) == 0
    assert output.getvalue().startswith(rb"\u5c0f.wav")
