"""A lamp whose main loop falls behind its microphone."""

import numpy as np
import pytest

from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support.voices import said, scene, spoken
from tests.support.watching import PRESS, hiss
from wakelamp.engine.frontend import HOP

RED, GREEN = 1, 2
QUEUE_HOPS = 8


def held_up(hops):
    return play(hiss(hops / 100), "H")


def test_a_lamp_that_is_behind_leaves_out_its_trace_and_still_hears(run, lamp_with):
    speech = spoken("Matilda, turn on")
    bursts = np.split(speech, range(0, len(speech), QUEUE_HOPS * HOP))
    late = [play(burst, "H") + order("W", 10) for burst in bursts]
    prompt, behind = (
        run([power_up(), typed(b"trace on\n"), *orders], lamp_with())
        for orders in ([play(speech)], late)
    )
    assert len(behind.lines("trace")) < 0.7 * len(prompt.lines("trace"))
    [heard], [heard_late] = prompt.lines("detection"), behind.lines("detection")
    assert (heard_late["score"], behind.lines("overload")) == (heard["score"], [])


def test_the_console_waits_until_the_lamp_has_caught_up(run):
    orders = [power_up(), typed(b"status"), held_up(QUEUE_HOPS), typed(b"\n")]
    [status] = run(orders).lines("status")
    assert status["sample"] >= QUEUE_HOPS // 2 * HOP


def test_lost_audio_is_logged_once_and_shown_until_ten_seconds_pass_without(run, lamp_with):
    losses = [held_up(20) + play(hiss(1))] * 3
    orders = [power_up(), *losses, typed(b"status\n"), play(hiss(12)), typed(b"status\n")]
    result = run(orders, lamp_with())
    assert [line["state"] for line in result.lines("overload")] == ["dropping", "ok"]
    assert [line["overloaded"] for line in result.lines("status")] == [True, False]
    shown = [colours for _, colours in result.shown["led"]]
    assert (set(shown[1:-1]), shown[-1]) == ({RED, 0}, GREEN)


@pytest.mark.parametrize(
    "gap", [held_up(100), order("W", 600) + play(hiss(0.1))], ids=["overload", "stall"]
)
def test_words_from_both_sides_of_a_gap_never_make_one_command(run, lamp_with, gap):
    name, command = (play(scene(0.1, said(text, "rms"), 0.1)[0]) for text in ("Matilda", "turn on"))
    start, end = power_up() + play(hiss(1)) + name, command + play(hiss(1))
    assert len(run([start, end], lamp_with()).lines("detection")) == 1
    assert run([start, gap, end], lamp_with()).lines("detection") == []


def test_a_lesson_with_a_gap_in_it_teaches_nothing(run, lamp_with):
    takes = [play(spoken("Katarina")), held_up(20), play(spoken("Katarina", "Katarina"))]
    orders = [power_up(), PRESS * 2, order("B", 1), *takes, order("B", 0), play(hiss(1.2))]
    assert run(orders, lamp_with()).lines("teaching")[-1].get("reason") == "unfinished"
