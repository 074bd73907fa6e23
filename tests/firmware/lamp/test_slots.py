"""Numbers, a maker's own intents, a second name, and what the lamp says of what it missed."""

import numpy as np
import pytest

from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support.voices import spoken
from tests.support.watching import PRESS, hiss, lesson
from wakelamp import log
from wakelamp.device.monitoring import events
from wakelamp.engine.binding import Engine
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

MINUTE_MS = 60_000
AT_60 = power_up() + typed(b"level 60\n")


@pytest.fixture(scope="module")
def made(lamp):
    keen = {"names": ("Matilda",), "sensitivity": 0.8, "hardware": {"output": "pwm"}}
    return lambda **settings: assemble(Settings(**keen | settings), lamp.model)


@pytest.fixture(scope="module")
def dimmer(made):
    return made(group="All lamps")


def told(*sentences):
    return play(spoken(*sentences, pause_s=1))


def levels(result):
    return [line["percent"] * line["on"] for line in result.lines("light")]


def after(minutes):
    return order("J", minutes * MINUTE_MS - 10_000) + order("W", 12_000)


def timer_ms(result):
    [ended] = (line["ms"] for line in result.lines("light") if line["cause"] == "sleep")
    [asked] = (line["ms"] for line in result.lines("detection") if line["action"] == "timer")
    return ended - asked


def test_a_level_is_set_in_percent_or_to_half_and_zero_is_off(run, dimmer):
    wanted = {"thirty percent": 30, "set it to half": 50, "zero percent": 0, "turn on": 50}
    result = run([power_up(), told(*(f"Matilda, {text}" for text in wanted))], dimmer)
    assert levels(result) == [*wanted.values()]
    slots = [line["slots"] for line in result.lines("detection")]
    assert slots == [{"percent": 30}, {"percent": 50}, {"percent": 0}, {}]


@pytest.mark.parametrize(("text", "minutes"), [("twenty five minutes", 25), ("an hour", 60)])
def test_a_timer_turns_the_light_off_then_and_a_new_level_leaves_it_running(
    run, dimmer, text, minutes
):
    said = told(f"Matilda, turn off in {text}", "Matilda, thirty percent")
    result = run([AT_60, said, after(minutes)], dimmer)
    assert levels(result) == [60, 30, 0]
    assert timer_ms(result) == pytest.approx(minutes * MINUTE_MS, abs=10)


@pytest.mark.parametrize(("first", "level"), [([], 60), (["Matilda, night light"], 5)])
def test_a_timers_words_after_a_pause_undo_the_turn_off_that_came_first(run, dimmer, first, level):
    hesitant = play(spoken("Matilda, turn off", "in ten minutes", pause_s=0.6))
    result = run([AT_60, told(*first), hesitant, play(hiss(1)), after(10)], dimmer)
    assert levels(result)[-4:] == [level, 0, level, 0]
    assert [line.get("correction") for line in result.lines("detection")][-2:] == [None, True]
    assert timer_ms(result) == pytest.approx(10 * MINUTE_MS, abs=10)


def test_a_correction_does_not_undo_what_was_asked_for_meanwhile(run, dimmer):
    hesitant = spoken("Matilda, turn off", "in ten minutes", pause_s=0.6)
    first, rest = np.split(hesitant, [(len(hesitant) - 16_000) // 160 * 160])
    result = run([AT_60, play(first), typed(b"level 20\n"), play(rest), play(hiss(1))], dimmer)
    assert result.lines("detection")[-1]["correction"]
    assert levels(result) == [60, 0, 20]


def test_an_intent_is_logged_with_its_slots_as_the_host_hears_them_and_moves_nothing(run, made):
    fan = made(
        intents={'fan "speed"': "set the fan to {pace} for {1..20:minutes} minutes"},
        lists={"pace": {"slow": 'très "lent" \\', "fast": "fast"}},
    )
    said = np.r_[spoken("Matilda, set the fan to slow for twelve minutes"), hiss(1.5)]
    result = run([power_up(), play(said)], fan)
    [line], [expected] = result.lines("detection"), Engine(fan.image).feed(said).detections
    assert line["slots"] == expected.slots == {"pace": 'très "lent" \\', "minutes": 12}
    assert (line["action"], line["score"], levels(result)) == ('fan "speed"', expected.score, [])
    assert events.is_complete(line)
    assert "minutes=12" in events.describe(line)


def test_a_lamp_of_intents_alone_needs_no_name_and_keeps_its_button(run, made):
    blind = made(names=(), intents={"open": "open the kitchen blinds"}, sensitivity=1.0)
    result = run([power_up(), told("open the kitchen blinds"), play(hiss(1)), PRESS], blind)
    assert [line["action"] for line in result.lines("detection")] == ["open"]
    assert levels(result) == [100]


def feedback(result):
    kinds = "heard_name", "not_understood", "detection"
    lines = (line for line in log.read(result.texts) if line["event"] in kinds)
    return [(line["event"], line["phrase"]) for line in lines]


def test_the_name_and_words_that_are_no_command_are_logged_and_counted(run, dimmer):
    orders = [power_up(), told("Matilda", "what is the weather"), play(hiss(2)), typed(b"counts\n")]
    result = run(orders, dimmer)
    assert feedback(result) == [("heard_name", "matilda"), ("not_understood", "")]
    assert result.lines("counts")[0]["not_understood"] == 1
    assert "did not understand" in events.describe(result.lines("not_understood")[0])


def test_the_second_name_works_beside_a_typed_name_and_beside_a_taught_one(run, dimmer):
    shared = told("All lamps, turn on", "Matilda, turn off")
    taught = [lesson(*["Katarina"] * 3), shared, play(hiss(3)), told("Katarina, thirty percent")]
    result = run([power_up(), shared, *taught], dimmer)
    assert [line["phrase"].split()[0] for line in result.lines("detection")] == [
        "all", "matilda", "all", "taught",
    ]  # fmt: skip
    assert levels(result)[-2:] == [100, 30]
