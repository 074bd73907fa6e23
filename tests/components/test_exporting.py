"""The part of the ESPHome component that needs no ESPHome. `tests/platforms` has the rest."""

import re
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import examples
from wakelamp.lamp.definition import configure
from wakelamp.lamp.settings import Settings

FILE = examples.FOLDER.with_name("components") / "wakelamp/exporting.py"
exporting = SimpleNamespace(**runpy.run_path(str(FILE)))


def image_in(library):
    words = Path(library, "src/wakelamp_engine/exported_model.c").read_text().split("0x")[1:]
    return b"".join(bytes.fromhex(word[:8])[::-1] for word in words)


def test_the_library_listens_for_the_typed_texts_and_no_others(tmp_path):
    settings = {
        "names": ['Lena"], \\ (x'],
        "pronunciations": {"x": ["EH K S"]},
        "lists": {"pace": {"very slowly": 1, "fast": 'a "b"'}, "the.side": ["left", 2]},
    }
    wordings = [["open up"], ["go {pace}", "turn {the.side}"]]
    warnings = exporting.export_library(settings, wordings, [], tmp_path)
    intents = {"commands[0].wordings": wordings[0], "commands[1].wordings": wordings[1]}
    assert image_in(tmp_path) == configure(Settings(**settings, intents=intents), None, ()).image
    assert warnings == []


def test_wake_words_need_no_names_or_commands(tmp_path):
    wake_words = ["Hey Oscar", "okay kitchen"]
    exporting.export_library({"sensitivity": 0.7}, [], wake_words, tmp_path)
    assert image_in(tmp_path) == configure(Settings(sensitivity=0.7), None, wake_words).image
    exporting.check_library(tmp_path, [])
    with pytest.raises(exporting.ExportError, match="has wake words"):
        exporting.check_library(tmp_path, ["speed"])


def test_a_library_must_have_each_intent_that_the_yaml_names(tmp_path):
    export = [sys.executable, "-m", "wakelamp", "export", "--library", "--out", tmp_path]
    subprocess.run(export, cwd=examples.FOLDER / "fan", check=True)
    exporting.check_library(tmp_path, ["speed", "stop"])
    for actions, message in (["sped"], 'no intent "sped". Its intents are point'), ([], "no wake"):
        with pytest.raises(exporting.ExportError, match=message):
            exporting.check_library(tmp_path, actions)


@pytest.mark.parametrize(
    ("wording", "message"),
    [
        ("50% \x7f", r"^commands\[1\]\.wordings.* cannot be pronounced"),
        ("go {pace}", r"^commands\[1\]\.wordings.* no list called"),
        ("turn on", r"^commands\[.\]\.wordings.*commands\[.\]\.wordings"),
    ],
)
def test_a_refusal_is_in_the_yamls_terms(tmp_path, wording, message):
    with pytest.raises(exporting.ExportError, match=message) as refusal:
        exporting.export_library({"names": ["Lena"]}, [["turn on"], [wording]], [], tmp_path)
    assert not re.search(r"intents|toml|\[lists\]", str(refusal.value))
