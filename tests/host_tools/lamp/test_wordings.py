"""`[commands]` in `lamp.toml`."""

import json
import re
from itertools import product

import pytest

from wakelamp.engine.binding import Engine
from wakelamp.engine.cost import ENGINE_RAM_BYTES, MAX_STEP_MS
from wakelamp.errors import InputError
from wakelamp.lamp.definition import resolve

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


def test_a_default_wording_gives_way_to_a_long_name(lamp_toml):
    lamp_toml('names = ["Alexander Montgomery Fitzgerald Richardson Junior"]')
    texts = [wording.text for wording in resolve().phrases[0].wordings]
    assert ("turn on" in texts, "turn on the lights" in texts) == (True, False)


def test_one_command_may_begin_another(wordings):
    assert wordings('on = "light"\noff = "light off"')["on"] == ["light"]


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ('on = ["go", "light"]\noff = "lite"', 'off "lite" sounds the same as commands.on "light"'),
        (f"on = []\n{NO_OTHERS}", "has 0 wordings"),
        (f"on = {json.dumps(FORTY)}", "with the default ones of keys that are left out"),
        (f"on = {json.dumps([*FORTY, 'go'])}\n{NO_OTHERS}", "at most 40"),
        ('on = ["go", ""]', "has no words"),
        ("on = 7", "commands.on must be a list"),
    ],
    ids=["alike", "none", "too many in all", "too many in one", "blank", "number"],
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
    assert Engine(lamp.image).memory_bytes < ENGINE_RAM_BYTES


def test_the_commands_that_init_wrote_in_format_1_mean_todays_defaults(wordings):
    written = 'on = "turn on"\noff = "turn off"'
    assert wordings(written, "format = 1") == wordings("")
    assert wordings(written, "format = 2")["on"] == ["turn on"]
