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


class ExportError(Exception):
    """One line for the user."""


def intent_key(index: int) -> str:
    """A command has no name in the YAML, so its key under `[intents]` is its place there."""
    return f"commands[{index}].wordings"


def _in_yaml_terms(message: str) -> str:
    message = message.replace("intents.commands[", "commands[")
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


def _toml(value: object) -> str:
    """JSON spells strings, numbers and lists as TOML does, except that it leaves DEL bare."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(_pairs(value)) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _pairs(table: Mapping[str, object]) -> list[str]:
    return [f"{_toml(key)} = {_toml(value)}" for key, value in table.items()]


def export_library(
    settings: Mapping[str, object],
    commands: Sequence[Sequence[str]],
    wake_words: Sequence[str],
    library: Path,
) -> list[str]:
    """Return the warnings. `settings` has keys of lamp.toml, and `library` is an absolute path."""
    intents = {intent_key(index): wordings for index, wordings in enumerate(commands)}
    return _export("\n".join(_pairs({**settings, "intents": intents})), library, wake_words)


def check_library(library: Path, actions: Sequence[str]) -> None:
    """Refuse a library with which a trigger would never fire. `actions` are the commands' keys."""
    try:
        known = json.loads((library / "library.json").read_bytes())["actions"]
    except (OSError, ValueError, KeyError) as error:
        raise ExportError(
            f"{library} is not a library. Name the folder that `wakelamp export --library` wrote."
        ) from error
    if actions and not known:
        raise ExportError(f"{library} has wake words. Use `on_wake_word_detected`, not `commands`.")
    choices = f"Its intents are {', '.join(known)}."
    if known and not actions:
        raise ExportError(f"{library} has no wake word. Give `commands`. {choices}")
    for action in actions:
        if action not in known:
            raise ExportError(f'{library} has no intent "{action}". {choices}')
