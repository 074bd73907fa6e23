"""`[intents]` and `[lists]`, from a file and from Python, and `wakelamp match`."""

import re

import pytest

import wakelamp as package
from wakelamp.errors import InputError
from wakelamp.firmware import grammar_cost
from wakelamp.lamp import matching
from wakelamp.lamp.definition import resolve
from wakelamp.support.chip import CHIP

FAN = """
names = ["Breezy"]
[intents]
speed = ["[set the] speed [to] {1..5:speed}", "go {pace:speed}"]
"Stop now" = "stop"
swing = "swing [to the] {side}"
[lists]
side = ["left", "Right"]
pace = { slow = 1, "(fast|quickly)" = 5 }
"""


def test_intents_alone_leave_no_lamp_commands(lamp_toml):
    lamp_toml(FAN)
    assert [one.action for one in resolve().phrases] == ["speed", "Stop now", "swing"]
    lamp_toml(f"{FAN}\n[commands]")
    assert [one.action for one in resolve().phrases][:2] == ["on", "off"]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Breezy, set the speed to 3!", ("speed", {"speed": 3})),
        ("could you go quickly please", ("speed", {"speed": 5})),
        ("SWING RIGHT, Breezy", ("swing", {"side": "Right"})),
        ("stop", ("Stop now", {})),
        ("speed six", None),
        ("Breezy, don't stop", None),
        ("", None),
    ],
)
def test_a_typed_sentence_gives_its_action_and_slots(lamp_toml, text, meaning):
    lamp_toml(FAN)
    assert matching.match(resolve(), text) == meaning


def test_match_prints_each_sentence_and_the_cost(wakelamp, lamp_toml):
    lamp_toml('[hardware]\noutput = "pwm"')
    result = wakelamp("match", "Robert, 40%", "Robert, 400%", "--json")
    level, none, cost = result.records
    assert (level["action"], level["slots"], none["action"]) == ("level", {"percent": 40}, None)
    assert (result.status, cost["fits"]) == (1, True)
    assert wakelamp("match", "turn off in an hour").status == 0


def test_match_says_so_if_a_lamp_needs_more_ram_than_the_chip_has(wakelamp, monkeypatch):
    monkeypatch.setattr(grammar_cost, "CHIP", CHIP._replace(engine_ram_bytes=20_000))
    [cost] = wakelamp("match", "--json").records
    assert not cost["fits"]
    assert "bytes of RAM, and the board has 20,000" in cost["fault"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[intents]\na = "go {far}"', "there is no list called 'far'"),
        ('[intents]\na = "go {x}"\n[lists]\nx = ["on {x}"]', "names a list"),
        ('[intents]\na = "go {x}"\n[lists]\nx = []', "has 0 entries"),
        ('[intents]\na = "go {x}"\n[lists]\nx = "up"', "must be a list"),
        ('[intents]\na = "go {x}"\n[lists]\nx = [1.5]', "neither text nor a whole number"),
        ('[intents]\na = "go {x}"\n[lists]\nx = ["xqzt"]', "lists.x"),
        ('[intents]\na = "go {x}"\n[lists]\nx = ["right", "write"]', "is ambiguous"),
        ('[intents]\na = "go {0..99:a} [{1..9:b}]"', "is ambiguous"),
        ('[intents]\na = "go {1..3:n} to {1..3:n}"', "fills the slot 'n' twice"),
        ('[intents]\na = "go {0..99999999:n}"', "is too large"),
        ('[intents]\na = "go {9..1:n}"', "has no numbers"),
        ('[intents]\na = "go {1..9,0:n}"', "is no range"),
        ('[intents]\na = "go <far>"', "<rule>"),
        ("[intents]\na = []", "has no wording"),
        ('[intents]\n"" = "go"', "cannot be a key"),
        ('[intents]\na = "ice cream"\nb = "eye scream"', 'b "eye scream" sounds the same as'),
        ('[intents]\na = "speed {1..5:n}"\nb = "speed two"', 'Both take "speed two"'),
        ('[commands]\n[intents]\non = "go"', "intents.on is a key of [commands] too"),
        ('names = []\n[commands]\n[intents]\na = "go"', "names is empty"),
        ("names = []", "names is empty"),
        ('group = "Selena"', "sounds too like"),
        ('[commands]\nlevel = "medium [{1..9:percent}]"', "must always have a number"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_grammar_that_cannot_work_is_refused_with_the_cause(lamp_toml, text, cause):
    lamp_toml(text)
    with pytest.raises(InputError, match=f"^lamp.toml: .*{re.escape(cause)}"):
        resolve()


def test_two_commands_that_the_model_hardly_tells_apart_are_named(lamp_toml, caplog):
    lamp_toml('[intents]\na = "show the bed"\nb = "show the bad"\nc = "show the door"')
    resolve()
    assert 'intents.b "show the bad" is too hard to tell from intents.a' in caplog.text
    caplog.clear()
    lamp_toml('[intents]\na = "timer for fifteen minutes"\nb = "timer for fifty minutes"')
    resolve()
    assert not caplog.text


def test_load_takes_the_keys_of_a_file_as_arguments(lamp_toml):
    fan = package.load(names=[], intents={"go": "go {x}"}, lists={"x": ["left"]}, sensitivity=0.75)
    assert fan.thresholds == {"go left": -2}
    lamp_toml(FAN)
    renamed = package.load(settings="lamp.toml", names="Matilda", commands={"on": "wake up"})
    assert {"matilda wake up", "matilda stop"} <= renamed.thresholds.keys()


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        ({"sensitivity": 2}, "sensitivity is 2"),
        ({"names": ["Bo"]}, "names[0]"),
        ({"intents": {"go": "go {x}"}}, "intents.go"),
        ({"commands": {"of": "off"}}, "commands.of is not a setting"),
    ],
)
def test_an_error_of_load_names_the_argument_and_no_file(arguments, start):
    with pytest.raises(InputError, match=f"^{re.escape(start)}"):
        package.load(**arguments)
