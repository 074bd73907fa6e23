"""Dimming, and control from the console."""

from itertools import pairwise

import pytest

from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support.voices import spoken
from tests.support.watching import PRESS, hiss

MINUTE_MS = 60_000


def told(*commands):
    return play(spoken(*(f"Matilda, {command}" for command in commands)))


def levels(result):
    return [line["percent"] * line["on"] for line in result.lines("light")]


def test_spoken_commands_step_the_level_and_on_returns_to_the_last(run, lamp_with):
    wanted = [
        ("dimmer", None), ("turn on", 100), ("brighter", None), ("dimmer", 80), ("turn off", 0),
        ("turn on", 80), ("night light", 5), ("dimmer", 1), ("dimmer", None), ("brighter", 20),
        ("full brightness", 100), ("turn off", 0), ("brighter", 20),
    ]  # fmt: skip
    result = run([power_up(), told(*(text for text, _ in wanted))], lamp_with(output="pwm"))
    assert len(result.lines("detection")) == len(wanted)
    assert levels(result) == [level for _, level in wanted if level is not None]


@pytest.mark.parametrize(
    ("commands", "shown"),
    [
        (["night light", "turn off", "turn on"], [5, 0, 60]),
        (["night light", "turn on"], [5, 60]),
        (["night light", "dimmer", "turn off", "turn on"], [5, 1, 0, 60]),
        (["dimmer", "dimmer", "dimmer", "turn on"], [40, 20, 1, 20]),
    ],
)
def test_on_returns_to_the_last_level_to_read_by(run, lamp_with, commands, shown):
    result = run([power_up(), typed(b"level 60\n"), told(*commands)], lamp_with(output="pwm"))
    assert levels(result) == [60, *shown]


@pytest.mark.parametrize(("power_on", "shown"), [("last", [5, 0, 60]), ("off", [60, 0])])
def test_the_level_to_read_by_outlives_a_power_cut_in_the_night(run, lamp_with, power_on, shown):
    orders = [power_up(), typed(b"level 60\n"), told("night light"), power_up(), PRESS, PRESS]
    assert levels(run(orders, lamp_with(output="pwm", power_on=power_on))) == [60, 5, *shown]


def test_the_sleep_timer_turns_the_light_off_for_good_through_a_power_cut(run, lamp_with):
    orders = [power_up(), PRESS, told("sleep timer"), power_up()]
    assert not run(orders, lamp_with(output="pwm", power_on="last")).lines("boot")[1]["on"]


@pytest.mark.parametrize(("percent", "luminance"), [(100, 1), (76, 0.5), (50, 0.184), (1, 0.0011)])
def test_a_level_is_a_lightness_above_the_lowest_duty(run, lamp_with, percent, luminance):
    """The luminances are those of CIE 1976's tables."""
    lamp = lamp_with(output="pwm", lowest_duty_percent=10)
    result = run([power_up(), typed(b"level %d\n" % percent)], lamp)
    assert result.shown["duty"][-1][1] / 65535 == pytest.approx(0.1 + 0.9 * luminance, abs=0.002)


def test_a_fade_is_smooth_and_turns_back_where_it_is(run, lamp_with):
    orders = [power_up(), typed(b"light on\n"), play(hiss(0.2)), typed(b"light off\n")]
    _, *duties = run(orders, lamp_with(output="pwm")).shown["duty"]
    up, down = duties[:64], duties[64:]
    assert 390 <= up[-1][0] - up[0][0] <= 400
    assert all(0 < after - before < 0.04 * 65535 for (_, before), (_, after) in pairwise(up))
    assert down[0][1] == pytest.approx(up[31][1], rel=0.05)
    assert down[-1][1] == 0


@pytest.mark.parametrize(("then", "last"), [([], 0), (["dimmer"], 0), (["turn on"], 100)])
def test_the_sleep_timer_turns_the_light_off_unless_it_is_turned_on_again(
    run, lamp_with, then, last
):
    orders = [power_up(), PRESS, told("sleep timer", *then), order("W", 3 * MINUTE_MS)]
    result = run(orders, lamp_with(output="pwm", sleep_minutes=2))
    assert levels(result)[-1] == last
    asked_ms = result.lines("detection")[0]["ms"]
    sleeps = [line["ms"] - asked_ms for line in result.lines("light") if line["cause"] == "sleep"]
    assert sleeps == [2 * MINUTE_MS] * (last == 0)


def test_another_controller_sets_and_reads_the_light_the_level_and_mute(run, lamp_with):
    text = b"state\nlevel 35\nlight off\nmute on\nlight on\nlevel 0\nmute off\n"
    result = run([power_up(), typed(text)], lamp_with(output="pwm"))
    assert [(one["on"], one["percent"], one["muted"]) for one in result.lines("state")] == [
        (False, 100, False), (True, 35, False), (False, 35, False), (False, 35, True),
        (True, 35, True), (False, 35, True), (False, 35, False),
    ]  # fmt: skip
    assert levels(result) == [35, 0, 35, 0]


def test_a_relay_takes_any_level_for_on_and_still_rests(run):
    result = run([power_up(), typed(b"level 35\nlevel 0\n"), play(hiss(1))])
    assert result.switchings == [(100, True), (610, False)]
    assert [line["percent"] for line in result.lines("state")] == [100, 100]
