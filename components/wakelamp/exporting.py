"""Turns the YAML's texts into a library with `wakelamp export`, so that the rules are its own.

It runs the command, since Wakelamp and ESPHome pin their dependencies and may be installed apart.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

# Each command takes the next key of `[commands]` in lamp.toml, which means nothing to the engine.
ACTIONS = "on", "off", "brighter", "dimmer", "night", "full", "sleep"


class ExportError(Exception):
    """One line for the user."""


def _in_yaml_terms(message: str) -> str:
    for index, action in enumerate(ACTIONS):
        message = re.sub(rf"commands\.{action}\b", f"commands[{index}].wordings", message)
    message = re.sub(r"under \[(\w+)\]( in lamp\.toml)?", r"under `\1`", message)
    message = message.replace("--phrase", "wake_words")
    return message.replace(' = "PHONEMES"', ': "PHONEMES"').replace("lamp.toml: ", "")


def _export(lamp_toml: str, library: Path, wake_words: Sequence[str]) -> list[str]:
    places = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    if not (program := shutil.which("wakelamp", path=places)):
        raise ExportError(
            "The `wakelamp` command is not on the PATH. Install Wakelamp with pip. In Home "
            "Assistant's add-on, export a library on another computer, and name it as `library`."
        )
    phrases = [f"--phrase={text}".replace("\0", " ") for text in wake_words]
    with TemporaryDirectory() as scratch:
        Path(scratch, "lamp.toml").write_text(lamp_toml, encoding="utf-8")
        done = subprocess.run(
            [program, "export", "--library", "--out", library, *phrases],
            cwd=scratch,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
    lines = [*map(_in_yaml_terms, done.stderr.splitlines())]
    if done.returncode != 0:
        raise ExportError(lines[-1] if lines else "`wakelamp export` failed.")
    return lines


def _toml(table: Mapping[str, object]) -> str:
    """JSON spells strings, numbers and lists as TOML does, except that it leaves DEL bare."""
    pairs = ([json.dumps(part, ensure_ascii=False) for part in pair] for pair in table.items())
    return "".join(f"{key} = {value}\n" for key, value in pairs).replace("\x7f", r"\u007f")


def export_library(
    settings: Mapping[str, object],
    commands: Sequence[Sequence[str]],
    pronunciations: Mapping[str, Sequence[str]],
    library: Path,
    wake_words: Sequence[str] = (),
) -> list[str]:
    """Return the warnings. `library` is an absolute path."""
    if len(commands) > len(ACTIONS):
        raise ExportError(f"There are {len(commands)} commands. Give {len(ACTIONS)} at most.")
    unused = dict.fromkeys(ACTIONS, ())  # or they would keep their default wordings
    wordings = unused | dict(zip(ACTIONS, commands, strict=False))
    tables = f"[pronunciations]\n{_toml(pronunciations)}"
    tables += f"[commands]\n{_toml(wordings)}" if commands else ""
    return _export(_toml(settings) + tables, library, wake_words)


def check_library(library: Path) -> None:
    if not (library / "src/exported_model.h").is_file():
        raise ExportError(
            f"{library} is not a library. Name the folder that `wakelamp export --library` wrote."
        )
