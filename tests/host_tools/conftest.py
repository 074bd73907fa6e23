import json
from dataclasses import dataclass

import pytest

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
