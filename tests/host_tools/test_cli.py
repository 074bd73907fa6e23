import io
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import examples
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
    "command",
    [
        *(name for name, command in cli.COMMANDS.items() if name != "data" and not command.extra),
        *(f"data {name}" for name in ("import", "summary", "list", "split", "check", "remove")),
    ],
)
def test_every_command_takes_json(wakelamp, command):
    assert "--json" in wakelamp(*command.split(), "--help").output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["detcet"], "Did you mean 'detect'?"),
        (["detect"], "AUDIO"),
        (["data", "import", "recordings"], "then the data set"),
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
    audio.write(folder / "小.wav", examples.samples("robert"))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(output := io.BytesIO(), "cp1252"))
    assert cli.main(["detect", "小.wav", "--peaks"]) == 0
    assert output.getvalue().startswith(rb"\u5c0f.wav")


def test_data_alone_lists_its_commands(wakelamp):
    run = wakelamp("data")
    assert run.status == 0
    assert {"import", "split", "remove"} <= set(run.output.split())


def test_a_full_disk_gets_one_line():
    command = [sys.executable, "-m", "wakelamp", "init"]
    with Path("/dev/full").open("w") as full:
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert run.stderr == "No space left on device. Free some space, and run the command again.\n"
    assert run.returncode == 2


def test_a_file_in_place_of_a_folder_is_named_and_kept(wakelamp, folder):
    (folder / "out").write_text("mine")
    assert "out: File exists. A file stands where" in wakelamp("export", "--out", "out").refusal
    assert (folder / "out").read_text() == "mine"


def test_ctrl_c_while_a_command_loads_ends_it_quietly(wakelamp, monkeypatch, folder):
    (folder / "slow_to_load.py").write_text("raise KeyboardInterrupt\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(cli.COMMANDS, "detect", cli.Command("slow_to_load", ""))
    run = wakelamp("detect")
    assert (run.status, run.errors) == (130, "")
