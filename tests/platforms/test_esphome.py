"""The external component, in ESPHome itself."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import examples
from wakelamp.support.cache import cache_folder
from wheels.pythons import python_folder

ROOT = Path(__file__).parents[2]
ESPHOME, PYTHON = "esphome==2026.10.0", "3.12.13"  # it pins its own dependencies
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def esphome():
    """Runs it from an environment of its own, with `wakelamp` on the PATH."""
    venv, uv = cache_folder("esphome"), [sys.executable, "-m", "uv", "--quiet"]
    python = python_folder("linux-64", PYTHON) / "bin/python"
    subprocess.run([*uv, "venv", "--allow-existing", "--python", python, venv], check=True)
    subprocess.run([*uv, "pip", "install", "--python", venv, ESPHOME], check=True)

    def run(*arguments, path=f"{Path(sys.executable).parent}:{os.defpath}"):
        return subprocess.run(
            [venv / "bin/esphome", *arguments],
            env=os.environ | {"PATH": path},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    return run


def command(label, *wordings):
    log = {"format": f"FIRED {label}: %s;", "args": ["phrase.c_str()"]}
    return {"wordings": wordings, "then": [{"logger.log": log}]}


def on_host(folder, *, rate=16000, on_boot=(), **options):
    """JSON is YAML."""
    sources = [ROOT / "components", Path(__file__).with_name("esphome")]
    defaults = {"id": "voice", "names": "Lena", "commands": [command("on", "turn on")]}
    config = {
        "external_components": [{"source": str(source)} for source in sources],
        "file_microphone": {},
        "esphome": {"name": "lamp", "on_boot": {"then": on_boot}},
        "host": {},
        "logger": {},
        "microphone": [{"platform": "file_microphone", "sample_rate": rate}],
        "wakelamp": defaults | options,
    }
    (folder / "lamp.yaml").write_text(json.dumps(config, indent=1), encoding="utf-8")
    return folder / "lamp.yaml"


def test_a_recording_fires_the_right_triggers_of_the_chosen_name(esphome, tmp_path):
    names = ["Robert", 'Leenah */ "\\']  # never shipped, and no part of it may become code
    commands = [
        command("blinds", "open the blinds"),
        *(command("other", text) for text in ("close the door", "play music", "good morning")),
        command("dark", "lights off", "turn off"),
        command("light", "turn on"),
    ]
    on_boot = [{"lambda": "id(voice).select_name(1);"}]
    built = esphome("compile", on_host(tmp_path, names=names, commands=commands, on_boot=on_boot))
    assert built.returncode == 0, built.stdout
    assert "warning:" not in built.stdout
    [program] = (path for path in tmp_path.rglob("program") if path.is_file())
    heard = b"".join(examples.samples(name).tobytes() for name in ("robert", "lena"))
    log = subprocess.check_output([program], input=heard, env={"HOME": tmp_path}).decode()
    assert re.findall(r"FIRED (\w+): leenah.* (turn \w+);", log) == [
        ("light", "turn on"),
        ("dark", "turn off"),
    ]
    assert log.count("FIRED") == 2


def test_the_esp32_s3_example_is_valid(esphome, tmp_path, monkeypatch):
    monkeypatch.setenv("ESPHOME_DATA_DIR", str(tmp_path))
    checked = esphome("config", examples.FOLDER / "esp32-s3-lamp.yaml")
    assert "Configuration is valid" in checked.stdout
    assert checked.returncode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "Al"}, 'names[0] "Al" is too short'),
        ({"names": MARKUP}, f'"{MARKUP}" cannot be pronounced'),
        ({"model": "."}, "model.json"),
        ({"rate": 48000}, "16000"),
    ],
)
def test_bad_settings_are_refused_in_the_yamls_own_terms(esphome, tmp_path, options, message):
    checked = esphome("config", on_host(tmp_path, **options))
    assert checked.returncode != 0
    assert message in checked.stdout
    assert not re.search(r"Traceback|lamp\.toml", checked.stdout)


def test_a_guessed_name_is_warned_of_until_its_phonemes_are_given(esphome, tmp_path):
    assert "which is a guess" in esphome("config", on_host(tmp_path, names="Saoirse")).stdout
    given = on_host(tmp_path, names="Saoirse", pronunciations={"Saoirse": "S ER SH AH"})
    checked = esphome("config", given)
    assert checked.returncode == 0
    assert "is a guess" not in checked.stdout


def test_without_wakelamp_it_says_what_to_install(esphome, tmp_path):
    assert "Install Wakelamp" in esphome("config", on_host(tmp_path), path=os.defpath).stdout
