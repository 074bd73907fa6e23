"""The part of the ESPHome component that needs no ESPHome. `tests/platforms` has the rest."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import examples
from wakelamp.lamp.definition import configure
from wakelamp.lamp.settings import Settings
from wakelamp.language.phrases import ACTIONS

FILE = examples.FOLDER.with_name("components") / "wakelamp/exporting.py"
exporting = SimpleNamespace(**runpy.run_path(str(FILE)))


def image_in(library):
    words = Path(library, "src/wakelamp_engine/exported_model.c").read_text().split("0x")[1:]
    return b"".join(bytes.fromhex(word[:8])[::-1] for word in words)


def test_it_has_a_key_for_each_of_the_engines_commands():
    assert ACTIONS[: len(exporting.ACTIONS)] == exporting.ACTIONS


def test_the_library_listens_for_the_typed_texts_and_no_others(tmp_path):
    name, own = 'Lena"], \\ (x', {"x": ["EH K S"]}
    warnings = exporting.export_library({"names": [name]}, [["open up"]], own, tmp_path)
    commands = {"on": "open up", "off": [], "brighter": [], "dimmer": []}
    lamp = configure(Settings(names=[name], commands=commands, pronunciations=own), None, ())
    assert image_in(tmp_path) == lamp.image
    assert warnings == []


def test_wake_words_need_no_names_or_commands(tmp_path):
    exporting.export_library({"sensitivity": 0.7}, [], {}, tmp_path, ["Hey Oscar", "okay kitchen"])
    lamp = configure(Settings(sensitivity=0.7), None, ["Hey Oscar", "okay kitchen"])
    assert image_in(tmp_path) == lamp.image


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ([["turn on"], ["50% \x7f"]], r"^commands\[1\]\.wordings.* cannot be pronounced"),
        ([["turn on"]] * 8, "There are 8 commands. Give 7 at most."),
    ],
)
def test_a_refusal_is_in_the_yamls_terms(tmp_path, commands, message):
    with pytest.raises(exporting.ExportError, match=message):
        exporting.export_library({"names": ["Lena"]}, commands, {}, tmp_path)
