import json
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from tests.support import examples
from wakelamp.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test runs in a folder of its own, with no lamp.toml."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def lamp_toml(folder):
    return lambda text: (folder / "lamp.toml").write_text(text, encoding="utf-8")


@dataclass
class Run:
    status: int
    output: str
    errors: str

    @property
    def records(self):
        return [json.loads(line) for line in self.output.splitlines()]

    @property
    def refusal(self):
        """The one line that bad input gets."""
        assert (self.status, self.output) == (2, "")
        [line] = self.errors.splitlines()
        return line


@pytest.fixture
def wakelamp(capsys):
    return lambda *arguments: Run(main([*map(str, arguments)]), *capsys.readouterr())


@pytest.fixture
def started():
    """Starts `wakelamp` as a process of its own, which Ctrl+C reaches."""
    # A script's background job ignores the signal, and its children would too.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with ExitStack() as stack:

        def start(*arguments):
            pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
            command = [sys.executable, "-m", "wakelamp", *arguments]
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.kill)
            return process

        yield start
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def labelled(folder):
    """Put an example in the folder `set`, with these lines in a label file beside it."""

    def put(name, *lines):
        (folder / "set").mkdir(exist_ok=True)
        shutil.copy(examples.FOLDER / f"{name}.flac", folder / "set")
        (folder / "set" / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")

    return put
