"""Mute, the status LED, and a name that is taught by voice."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support.voices import spoken
from tests.support.watching import PRESS, held, hiss, lesson, turned
from wakelamp.lamp import settings
from wakelamp.lamp.definition import assemble

MUTE_SWITCH = 8
RED, GREEN, BLUE, CYAN = 1, 2, 4, 6
LONG_PRESS = held(hiss(2))
NEW_NAME = "Katarina"


def told(name, command="turn on"):
    return play(spoken(f"{name}, {command}"))


def states(result):
    return [on for _, on in result.switchings]


def values(result, what):
    return [value for _, value in result.shown[what]]


def verdict(result):
    last = result.lines("teaching")[-1]
    return last.get("reason", last["state"])


def test_a_long_press_stops_the_microphone_through_a_power_cut_until_the_next(run, lamp_with):
    muted = [LONG_PRESS, told("Matilda"), power_up(), told("Matilda")]
    result = run([power_up(), *muted, LONG_PRESS, told("Matilda")], lamp_with())
    assert values(result, "microphone") == [1, 0, 1]
    assert [boot["microphone"] for boot in result.lines("boot")] == ["ok", "muted"]
    assert (len(result.lines("detection")), states(result)) == (1, [True])
    assert values(result, "led")[:3] == [GREEN, BLUE, RED]


def test_a_mute_is_saved_at_once_however_often_the_light_has_changed(run, lamp_with):
    busy = typed(b"level 10\nmute on\nlevel 20\nmute off\n" * 30)
    orders = [power_up(), busy, typed(b"level 30\nlevel 40\n" * 20 + b"mute on\n"), power_up()]
    for kept in orders, [orders[0], *orders[2:]]:
        assert run(kept, lamp_with(output="pwm")).lines("boot")[1]["microphone"] == "muted"


@pytest.mark.parametrize("seconds", [1.6, 2, 2.5, 4, 7])
@pytest.mark.parametrize(
    "talk",
    [("well maybe", "not today", "see you later", "all right"), [NEW_NAME] * 5],
    ids=["talk", "three takes"],
)
def test_a_long_press_mutes_whatever_is_said_meanwhile(run, lamp_with, talk, seconds):
    sound = np.resize(spoken(*talk, pause_s=0.6)[8000:], round(16000 * seconds))
    result = run([power_up(), held(sound), play(hiss(1.2))], lamp_with())
    assert (values(result, "microphone"), result.lines("teaching")) == ([1, 0], [])


@pytest.mark.parametrize(
    "before", [PRESS, PRESS * 2 + play(hiss(0.7))], ids=["one press", "two and a pause"]
)
def test_a_long_press_mutes_just_after_the_light_was_switched(run, lamp_with, before):
    assert values(run([power_up(), before, LONG_PRESS], lamp_with()), "microphone") == [1, 0]


def test_the_gesture_for_teaching_never_mutes_or_unmutes(run, lamp_with):
    nothing_said = PRESS * 2 + LONG_PRESS + play(hiss(1.2))
    result = run([power_up(), nothing_said, LONG_PRESS, play(hiss(1)), nothing_said], lamp_with())
    assert [line["reason"] for line in result.lines("teaching")] == ["unfinished"] * 2
    assert values(result, "microphone") == [1, 0]


def test_nothing_overrules_the_mute_switch_and_the_button_still_works(run, lamp_with):
    closed = [order("N", MUTE_SWITCH), power_up(), typed(b"mute off\nrestore\n"), PRESS]
    result = run([*closed, order("N", 0), play(hiss(0.1))], lamp_with(mute_pin="D9"))
    [(started_ms, _)], [(pressed_ms, _)] = result.shown["microphone"], result.switchings
    assert started_ms > pressed_ms
    assert result.lines("state")[0]["muted"]


def test_the_led_blinks_green_for_three_seconds_after_the_name_alone(run, lamp_with):
    _, *blinks = run([power_up(), play(spoken("Matilda")), play(hiss(5))], lamp_with()).shown["led"]
    assert [colours for _, colours in blinks] == [0, GREEN] * (len(blinks) // 2)
    assert len(blinks) >= 20
    assert blinks[-1][0] - blinks[0][0] == pytest.approx(3000, abs=300)


def test_a_command_ends_the_blinking_after_the_name(run, lamp_with):
    result = run([power_up(), play(spoken("Matilda", "turn on")), play(hiss(3))], lamp_with())
    assert (values(result, "led")[:3], states(result)) == ([GREEN, 0, GREEN], [True])
    assert values(result, "led")[-2:] == [BLUE, GREEN]


def test_a_name_before_a_mute_never_joins_a_command_after_it(run, lamp_with):
    name, command = play(spoken("Matilda", pause_s=0.3)), play(spoken("turn on", pause_s=0.5))
    assert states(run([power_up(), name, command], lamp_with())) == [True]
    orders = [power_up(), name, typed(b"mute on\nmute off\n"), command]
    assert states(run(orders, lamp_with())) == []


def test_a_dark_led_shows_nothing_but_a_mute_or_a_fault(run, lamp_with):
    result = run([power_up(), told("Matilda"), PRESS], lamp_with(status_led="off"))
    assert (states(result), values(result, "led")) == ([True, False], [])
    assert RED in values(run([power_up(), order("W", 2000)], lamp_with(status_led="off")), "led")


@pytest.mark.parametrize(
    "mute",
    [LONG_PRESS, typed(b"mute on\n"), order("N", MUTE_SWITCH)],
    ids=["button", "console", "switch"],
)
def test_a_muted_lamp_shows_red_though_its_led_is_off_and_after_a_power_cut(run, lamp_with, mute):
    lamp, muted = lamp_with(status_led="off", mute_pin="D9"), [power_up(), mute, play(hiss(5))]
    before, after = (values(run(muted + more, lamp), "led") for more in ([], [power_up()]))
    assert (before[-1:], after[len(before) :]) == ([RED], [RED])


def test_a_lamp_with_no_red_led_shows_a_mute_by_winking_its_light(run, lamp_with):
    pins = {"relay_pin": "P0.02", "microphone_clock_pin": "P0.03", "microphone_data_pin": "P0.04"}
    lamp, wait = lamp_with(board="custom", button_pin="P0.05", **pins), play(hiss(3))
    assert states(run([power_up(), PRESS, wait], lamp)) == [True]
    muted = [power_up(), LONG_PRESS, wait]
    assert states(run(muted, lamp)) == [True, False]
    after_cut = run([*muted, power_up(), wait, PRESS, wait, PRESS, wait], lamp)
    assert states(after_cut)[2:] == [True, False, True, False]


def test_the_button_of_a_version_0_1_lamp_acts_as_it_is_pressed_and_never_mutes(run, lamp):
    released = Path(__file__).parents[2] / "host_tools/released/lamp-format-1.toml"
    result = run([power_up(), LONG_PRESS], assemble(settings.read(released), lamp.model))
    assert (result.switchings, values(result, "microphone")) == ([(140, True)], [1])


def test_three_takes_rename_the_lamp_for_good_and_leave_the_light_as_it_was(run, lamp_with):
    taught = [lesson(*[NEW_NAME] * 3), told("Matilda"), told("Robert"), play(spoken("turn on"))]
    after_cut = [power_up(), told(NEW_NAME), told(NEW_NAME, "turn off")]
    result = run([power_up(), *taught, *after_cut], lamp_with())
    assert [line["state"] for line in result.lines("teaching")] == ["take", "take", "learned"]
    heard = [line["phrase"] for line in result.lines("detection")]
    assert heard == ["taught name turn on", "taught name turn off"]
    assert (states(result), result.lines("boot")[1]["name"]) == ([True, False] * 2, "taught name")
    assert values(result, "led")[:6] == [GREEN, CYAN, 0, CYAN, 0, CYAN]


def test_the_button_may_be_let_go_as_the_last_take_ends(run, lamp_with):
    takes = spoken(*[NEW_NAME] * 3)[: -round(0.8 * 16000)]
    assert (
        verdict(run([power_up(), PRESS * 2, held(takes), play(hiss(1.2))], lamp_with()))
        == "learned"
    )


@pytest.mark.parametrize(
    ("takes", "reason"),
    [
        (["Tim"] * 3, "too_short"),
        (["Max"] * 3, "too_short"),  # a long vowel
        (["Oscar", "Oscar", "Benjamin"], "different"),
        (["Benjamin", "Oscar", "Oscar"], "different"),
        (["the lamp in the corner beside the window"] * 3, "too_long"),
        (["Benjamin"] * 2, "unfinished"),
    ],
)
def test_a_refused_lesson_leaves_the_name_that_was_taught_before(run, lamp_with, takes, reason):
    orders = [power_up(), lesson(*[NEW_NAME] * 3), lesson(*takes), told(NEW_NAME)]
    result = run(orders, lamp_with())
    assert (verdict(result), len(result.lines("detection"))) == (reason, 1)
    assert RED in values(result, "led")


def test_a_taught_name_takes_only_its_own_position_of_the_switch(run, lamp_with):
    orders = [power_up(), lesson(*[NEW_NAME] * 3), turned(1), told(NEW_NAME), told("Robert")]
    result = run([*orders, typed(b"status\n"), turned(0)], lamp_with(("Matilda", "Robert")))
    assert [line["name"] for line in result.lines("name")] == ["Robert", "taught name"]
    assert [line["phrase"] for line in result.lines("detection")] == ["robert turn on"]
    assert (result.lines("boot")[0]["taught"], result.lines("status")[0]["taught"]) == (False, True)


@pytest.mark.parametrize(("seconds", "name"), [(3, "taught name"), (5.2, "Matilda")])
def test_only_a_long_press_at_power_up_restores_the_makers_name(run, lamp_with, seconds, name):
    pressed = [order("B", 1), power_up(), held(hiss(seconds)), typed(b"status\n")]
    result = run([power_up(), lesson(*[NEW_NAME] * 3), *pressed], lamp_with())
    assert (result.lines("status")[0]["name"], states(result)) == (name, [True, False])


def test_a_button_that_sticks_does_not_leave_the_lamp_deaf(run, lamp_with):
    stuck = [order("B", 1), play(np.tile(hiss(1), 21))]
    assert states(run([power_up(), *stuck, told("Matilda")], lamp_with())) == [True]
