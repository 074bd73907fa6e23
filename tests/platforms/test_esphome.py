"""The external component, in ESPHome itself."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support import examples, voices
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
    defaults = {"names": "Lena", "commands": [command("on", "turn on")]}
    if options.keys() & {"wake_words", "library"}:
        defaults = {}
    config = {
        "external_components": [{"source": str(source)} for source in sources],
        "file_microphone": {},
        "esphome": {"name": "lamp", "on_boot": {"then": on_boot}},
        "host": {},
        "logger": {},
        "microphone": [{"platform": "file_microphone", "sample_rate": rate}],
        "wakelamp": {"id": "voice"} | defaults | options,
    }
    (folder / "lamp.yaml").write_text(json.dumps(config, indent=1), encoding="utf-8")
    return folder / "lamp.yaml"


def built(esphome, yaml, **options):
    """Return a function that plays samples to the program, and returns its log."""
    done = esphome("compile", yaml, **options)
    assert done.returncode == 0, done.stdout
    assert "warning:" not in done.stdout
    [program] = (path for path in yaml.parent.rglob("program") if path.is_file())
    return lambda samples, **variables: subprocess.check_output(
        [program], input=samples.tobytes(), env={"HOME": yaml.parent, **variables}
    ).decode()


def test_a_recording_fires_the_right_triggers_of_the_chosen_name(esphome, tmp_path):
    names = ["Robert", 'Leenah */ "\\']  # never shipped, and no part of it may become code
    commands = [
        command("blinds", "open the blinds"),
        *(command("other", text) for text in ("close the door", "play music", "good morning")),
        command("dark", "lights off", "turn off"),
        command("light", "turn on"),
    ]
    on_boot = [{"lambda": "id(voice).select_name(1);"}]
    play = built(esphome, on_host(tmp_path, names=names, commands=commands, on_boot=on_boot))
    log = play(np.concatenate([examples.samples(name) for name in ("robert", "lena")]))
    assert re.findall(r"FIRED (\w+): leenah.* (turn \w+);", log) == [
        ("light", "turn on"),
        ("dark", "turn off"),
    ]
    assert log.count("FIRED") == 2


WOKE = {"logger.log": {"format": "<woke: %s>", "args": ["wake_word.c_str()"]}}
ON, OFF = "robert turn on", "robert turn off"


def story(log):
    return re.findall(r"<([\w :]+)>", log)


def test_a_wake_word_frees_the_microphone_until_it_is_started_again(esphome, tmp_path):
    """The recording says ON and OFF twice. The pause after the first ON outlasts the first OFF."""
    again = {"condition": {"not": "wakelamp.is_running"}, "then": ["wakelamp.start"]}
    pause = {"delay": f"{int(examples.phrase_ends_s('robert')[1] - 2)}s"}
    options = {"wake_words": [ON, OFF], "on_wake_word_detected": [WOKE, pause, {"if": again}]}
    play = built(esphome, on_host(tmp_path, on_boot=["wakelamp.start"], **options))
    log = play(np.tile(examples.samples("robert"), 2))
    assert story(log)[:6] == 2 * ["microphone on", f"woke: {ON}", "microphone off"]
    assert f"woke: {OFF}" not in story(log)


def test_an_exported_library_needs_no_wakelamp_and_outlives_a_stalled_microphone(esphome, tmp_path):
    """As in Home Assistant's add-on. It is also stopped before the microphone has started."""
    export = ["export", "--library", "--phrase", ON, "--phrase", OFF, "--out", "robert"]
    subprocess.run([sys.executable, "-m", "wakelamp", *export], cwd=tmp_path, check=True)
    options = {"library": "robert", "on_wake_word_detected": [WOKE], "stop_after_detection": False}
    wait, mark = {"delay": "1s"}, {"logger.log": "<start>"}
    hasty = {"lambda": "id(voice).start(); id(voice).loop(); id(voice).stop(); id(voice).loop();"}
    on_boot = [wait, mark, hasty, wait, mark, "wakelamp.start"]
    play = built(esphome, on_host(tmp_path, on_boot=on_boot, **options), path=os.defpath)
    samples = np.pad(examples.samples("robert"), (7 * 16000, 0))
    on, off = "microphone on", "microphone off"
    heard = [f"woke: {ON}", f"woke: {OFF}"]
    assert story(play(samples)) == ["start", on, off, "start", on, *heard]
    assert story(play(samples, STALLED_START="2"))[4:] == [on, off, on, *heard]


def test_a_command_gets_its_slots_and_the_name_alone_is_answered(esphome, tmp_path):
    def log(text, *arguments):
        return [{"logger.log": {"format": f"<{text}>", "args": arguments}}]

    speed = log("speed %d %d", 'slots.number("speed")', "is_correction")
    side = log("side %s %d", 'slots.text("side", "none").c_str()', 'slots.has("side")')
    options = {
        "names": "Matilda",
        "lists": {"side": ["left", "right"], "pace": {"slowly": 1, "fast": 5}},
        "commands": [
            {"wordings": ["set the speed to {1..5:speed}", "go {pace:speed}"], "then": speed},
            {"wordings": "swing around [to the {side}]", "then": side},
        ],
        "on_name_heard": log("name"),
        "on_not_understood": log("what"),
    }
    said = "set the speed to three", "go fast", "swing around to the left", "swing around"
    samples = voices.spoken(*(f"Matilda, {text}" for text in said), "Matilda", pause_s=2)
    told = story(built(esphome, on_host(tmp_path, **options))(np.pad(samples, (0, 4 * 16000))))
    obeyed = ["speed 3 0", "speed 5 0", "side left 1", "side none 0"]
    assert [one for one in told[1:] if one != "name"] == [*obeyed, "what"]
    assert told[-2:] == ["name", "what"]


def checked_example(esphome, folder, name, old="", new=""):
    text = (examples.FOLDER / name).read_text().replace("../components", str(ROOT / "components"))
    assert old in text
    (folder / name).write_text(text.replace(old, new))
    secrets = {"wifi_ssid": "home", "wifi_password": "12345678", "api_key": "B" * 42 + "A="}
    (folder / "secrets.yaml").write_text(json.dumps(secrets))
    return esphome("config", folder / name)


@pytest.mark.parametrize("name", [path.name for path in examples.FOLDER.glob("*.yaml")])
def test_each_example_is_valid(esphome, tmp_path, name):
    checked = checked_example(esphome, tmp_path, name)
    assert "Configuration is valid" in checked.stdout
    assert "wakelamp: " not in checked.stdout.partition("esphome:")[0]
    assert checked.returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "is_refused", "message"),
    [
        ("240MHz", "160MHz", True, "cannot keep up at 160 MHz"),
        ("psram:\n  mode: octal\n  speed: 80MHz", "", True, "needs PSRAM"),
        ("mode: octal", "mode: octal\n  disabled: true", True, "needs PSRAM"),
        ("  speed: 80MHz", "", True, "`speed` to 80MHz or more"),
        ("mode: octal", "mode: quad", False, "may be too slow"),
    ],
)
def test_an_esp32_that_cannot_keep_up_is_named(esphome, tmp_path, old, new, is_refused, message):
    checked = checked_example(esphome, tmp_path, "esp32-s3-lamp.yaml", old, new)
    assert message in checked.stdout
    assert (checked.returncode != 0) == is_refused


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "Al"}, 'names[0] "Al" is too short'),
        ({"names": MARKUP}, f'"{MARKUP}" cannot be pronounced'),
        ({"model": "."}, "model.json"),
        ({"rate": 48000}, "16000"),
        ({"wake_words": "--help 50%"}, 'wake_words "--help 50%" cannot be pronounced'),
        ({"wake_words": ON, "names": "Lena"}, "more than one of"),
        ({"library": ".", "sensitivity": 0.7}, "`sensitivity` cannot be used with `library`"),
        ({"library": "."}, "is not a library"),
        ({"commands": [{"intent": "speed", "then": []}]}, "a command needs `wordings`"),
        ({"commands": [command("go", "go {pace}")]}, "commands[0].wordings"),
        ({"lists": {"state": [True, False]}}, "quotes"),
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


def test_it_learns_when_asked_to_and_forgets(esphome, tmp_path):
    """The host platform stores no preference this large, so `tests/components` restarts it."""
    commands = [command("on", "turn on"), command("off", "turn off")]
    samples = np.concatenate([voices.spoken(*["Lena, turn on"] * 3), np.zeros(48_000, np.int16)])
    on_boot = [{"delay": f"{len(samples) // 16000}s"}, "wakelamp.forget"]
    log = built(esphome, on_host(tmp_path, commands=commands, learn=True, on_boot=on_boot))(samples)
    sizes = [int(size) for size in re.findall(r"learnt takes (\d+) bytes", log)]
    assert (max(sizes) > 200, sizes[-1]) == (True, 0)
