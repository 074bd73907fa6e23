"""`[commands]` in `lamp.toml`."""

import json
import re
from itertools import product
from pathlib import Path

import pytest

from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import MAX_STEP_MS
from wakelamp.errors import InputError
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.settings import write_default
from wakelamp.recordings.labels import phrase_of
from wakelamp.support.chip import CHIP

VERBS = "light", "wake", "start", "enable", "switch on"
THINGS = "lamp", "desk", "kitchen", "bedroom", "garden", "ceiling", "hall", "porch"
FORTY = [f"{verb} the {thing}" for verb, thing in product(VERBS, THINGS)]
NO_OTHERS = "off = []\nbrighter = []\ndimmer = []"


@pytest.fixture
def wordings(lamp_toml):
    def by_action(commands, top=""):
        lamp_toml(f'{top}\nnames = ["Oscar"]\n[commands]\n{commands}')
        return {one.action: [way.text for way in one.wordings] for one in resolve().phrases}

    return by_action


def action_of(text):
    phrases = resolve().phrases
    return None if (found := phrase_of(text, phrases)) is None else phrases[found].action


@pytest.mark.parametrize(
    ("text", "relay", "dimmer"),
    [
        ("Oscar, off", "off", "off"),
        ("Oscar, uh, could you please put the lamp back on now, thanks", "on", "on"),
        ("switch it off for me, Oscar", "off", "off"),
        ("Oscar, turn on the night light", "on", "night"),
        ("Oscar, turn off the night light", "off", "off"),
        ("Oscar, turn the lights down a bit", "dimmer", "dimmer"),
        ("Oscar, turn on. Lena, come here", "on", "on"),
        ("Oscar, don't turn on the light", None, None),
        ("don't turn it on, Oscar", None, None),
        ("Oscar, turn on the TV", None, None),
        ("it depends on Oscar", None, None),
        ("Oscar, turn up", None, None),
    ],
)
def test_the_defaults_cover_how_people_speak_to_a_lamp(lamp_toml, text, relay, dimmer):
    for output, action in ("relay", relay), ("pwm", dimmer):
        lamp_toml(f'names = ["Oscar", "Lena"]\n[hardware]\noutput = "{output}"')
        assert action_of(text) == action


def test_a_template_stands_for_all_its_sentences_and_shows_as_its_shortest(wordings):
    assert wordings('on = "(wake|light) up [the LED[s]]"')["on"] == ["wake up"]
    said = "Oscar, light up the LEDs", "Oscar wake up the LED", "Oscar, wake the LED"
    assert [*map(action_of, said)] == ["on", "on", None]


def test_a_default_template_gives_up_only_the_sentences_that_the_maker_takes(wordings):
    wordings('dimmer = "put the (lamp|lite) out"')
    said = "put the lamp out", "put the light out", "put the lights out", "turn the lamp out"
    assert [action_of(f"Oscar {text}") for text in said] == ["dimmer", None, "off", "off"]


def test_by_default_it_takes_the_wordings_that_people_use(wordings):
    found = wordings("")
    assert list(found) == ["on", "off", "brighter", "dimmer"]
    forms = "turn _", "turn _ the light", "turn _ the lights", "turn _ the lamp", "turn it _"
    for word in "on", "off":
        assert {form.replace("_", word) for form in (*forms, "switch _", "lights _")} <= {
            *found[word]
        }


def test_a_key_takes_a_wording_or_a_list_in_place_of_its_own_defaults(wordings):
    found = wordings('on = ["Wake up", "lights, on"]\noff = "sleep"')
    assert (found["on"], found["off"]) == (["wake up", "lights, on"], ["sleep"])
    assert found["dimmer"] == wordings("")["dimmer"]


@pytest.mark.parametrize("between", [" / ", "/", " | ", "; ", ", ", " or ", ", or ", "\\n"])
@pytest.mark.parametrize("form", ['"{}"', '["sleep", "{}"]'])
def test_several_wordings_in_one_string_are_shown_as_a_list(wordings, between, form):
    with pytest.raises(InputError, match=r'commands\.off.*list: \["turn off", "switch off"\]'):
        wordings("off = " + form.format(f"turn off{between}switch off"))


def test_an_empty_list_leaves_a_command_out(wordings):
    assert list(wordings("brighter = []\non = []")) == ["off", "dimmer"]


def test_a_default_wording_gives_way_to_the_makers_own(wordings):
    found = wordings('dimmer = ["lites off"]')
    assert found["off"] == [text for text in wordings("")["off"] if text != "lights off"]


def test_a_long_name_keeps_the_default_wordings(lamp_toml):
    name = "Alexander Montgomery Fitzgerald Richardson Junior"
    lamp_toml(f'names = ["{name}"]')
    assert action_of(f"{name}, turn on the lights") == "on"
    assert resolve().image


def test_one_command_may_begin_another(wordings):
    assert wordings('on = "light"\noff = "light off"')["on"] == ["light"]


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ('on = ["go", "light"]\noff = "lite"', 'off "lite" sounds the same as commands.on "light"'),
        (f"on = []\n{NO_OTHERS}", "has 0 wordings"),
        ('on = "light [on]"\noff = "(lite|lamp) (off|on)"', 'They take "lite on" and "light on"'),
        ('on = "[turn] [on]"', "all its words may be left out"),
        ('on = "turn (on"', "commands.on[0]: its brackets"),
        ('on = "turn (on|xqzt)"', "Spell 'xqzt' as it sounds"),
        (f"on = {json.dumps(['go'] * 1001)}\n{NO_OTHERS}", "at most 1000"),
        ('on = ["go", ""]', "has no words"),
        ("on = 7", "commands.on must be a list"),
    ],
    ids=[
        "alike",
        "none",
        "alike by template",
        "empty",
        "unclosed",
        "no vowel",
        "too many",
        "blank",
        "number",
    ],
)
def test_commands_that_cannot_work_are_refused_with_the_reason(wordings, commands, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        wordings(commands)


@pytest.mark.parametrize("phrases", [[], FORTY[::2][:16]], ids=["wordings", "free phrases"])
def test_forty_wordings_or_sixteen_free_phrases_fit_the_chip(lamp_toml, phrases):
    lamp_toml(f"[commands]\non = {json.dumps(FORTY)}\n{NO_OTHERS}")
    lamp = resolve(None, phrases)
    assert sum(len(one.texts) for one in lamp.phrases_at(0).values()) == len(phrases or FORTY)
    assert lamp.step_ms < MAX_STEP_MS
    assert Engine(lamp.image).memory_bytes < CHIP.engine_ram_bytes


def test_the_commands_that_init_wrote_in_format_1_mean_todays_defaults(wordings):
    written = 'on = "turn on"\noff = "turn off"'
    assert wordings(written, "format = 1") == wordings("")
    assert wordings(written, "format = 2")["on"] == ["turn on"]


def test_the_commands_that_init_wrote_in_format_2_mean_todays_defaults(lamp_toml):
    written = (Path(__file__).parents[1] / "released/lamp-format-2.toml").read_text()
    lamp_toml(written)
    assert action_of("Robert, put the lamp on") == "on"
    lamp_toml(written.replace('"turn off the lamp", ', ""))  # the maker has chosen these
    assert [action_of(f"Robert, put the lamp {word}") for word in ("on", "off")] == ["on", None]


def test_init_leaves_the_commands_to_the_defaults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_default()
    assert action_of("Robert, put the lamp on") == "on"
