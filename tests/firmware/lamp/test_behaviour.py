"""The lamp's portable logic, under the address and undefined-behaviour sanitizers."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from wakelamp._engine import lib

from benchmarks.chip import simulator
from benchmarks.chip.simulator import order, play, power_up, typed
from benchmarks.chip.soak import soak
from tests.support import examples
from tests.support.random_models import random_model
from tests.support.watching import PRESS, hiss
from wakelamp.engine.binding import SCORE_ONE, Engine
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

WRAP = 1 << 32
TIME = np.arange(2 * 16000)


def square(hz):
    return np.where(TIME * hz // 8000 % 2, 32767, -32768).astype(np.int16)


HARSH = {
    "noise": np.random.default_rng(0).integers(-32768, 32768, len(TIME), np.int16),
    "noise at the rails": np.random.default_rng(0).choice(np.int16([-32768, 32767]), len(TIME)),
    "silence": np.zeros(len(TIME), np.int16),
    "highest DC": np.full(len(TIME), 32767, np.int16),
    "lowest DC": np.full(len(TIME), -32768, np.int16),
    **{f"square at {hz} Hz": square(hz) for hz in (2, 50, 440, 8000)},
}


@pytest.mark.parametrize("name", HARSH)
def test_a_harsh_signal_causes_no_event(run, name):
    signal = play(HARSH[name])
    result = run([power_up(), typed(b"trace on\n"), signal, play(hiss(1)), signal])
    assert len(result.lines("trace")) == 5000 // 30
    assert (result.lines("detection"), result.lines("near_miss")) == ([], [])
    assert result.switchings == []


def test_it_hears_the_same_after_its_counters_wrap(program, lamp):
    result = soak(program, lamp, examples.samples("robert"), HARSH["noise"], rounds=2)
    assert (result.clock_wraps, result.sample_wraps) == (1, 1)
    assert [on for _, on in result.rounds[-1].switchings] == [True, False]
    assert result.passed


@pytest.mark.parametrize("clock_ms", [WRAP - 210, WRAP - 400])
def test_the_relay_rests_and_the_button_settles_across_the_clocks_wrap(run, clock_ms):
    result = run([power_up(clock_ms), PRESS, PRESS, play(hiss(1))])
    assert result.switchings == [(200, True), (710, False)]


def test_a_rest_that_ended_does_not_come_back_after_49_days(run):
    days = order("J", WRAP - 1100)  # so that the clock reads what it did just after the first press
    result = run([power_up(), PRESS, play(hiss(1)), days, PRESS])
    assert result.switchings == [(200, True), (WRAP + 220, False)]


def test_the_latest_wish_wins_while_the_relay_rests(run):
    result = run([power_up(), PRESS, PRESS, PRESS, play(hiss(1))])
    assert [on for _, on in result.switchings] == [True]


def test_a_press_during_the_relay_test_is_not_undone(run):
    orders = [typed(b"relay test\n"), play(hiss(0.6)), PRESS, PRESS, play(hiss(2))]
    assert [on for _, on in run([power_up(), *orders]).switchings] == [True, False, True]


def test_a_dead_microphone_gives_no_switching_in_an_hour(run):
    result = run([power_up(), PRESS, order("W", 3_600_000)])
    assert (result.switchings, len(result.lines("heartbeat"))) == ([(200, True)], 360)


def test_a_button_that_is_stuck_at_power_up_is_no_press(run):
    assert run([order("B", 1), power_up(), play(hiss(1))]).switchings == []


def test_a_host_that_never_reads_costs_lines_and_nothing_else(run):
    def heard(*first):
        speech = play(np.r_[examples.samples("robert"), hiss(0.5)])
        return run([power_up(), *first, typed(b"trace on\n"), speech, typed(b"status\n")])

    blocked, alone = heard(order("U", 0)), heard()
    assert blocked.texts[:-1] == alone.texts[:-1]
    assert [on for _, on in blocked.switchings] == [True, False]
    room, dropped = 2048, 1  # the boot line came before the port was opened
    for text in blocked.texts[1:-1]:
        room, dropped = (room - len(text), dropped) if len(text) <= room else (room, dropped + 1)
    assert blocked.lines("status")[0]["dropped_usb_lines"] == dropped > 200


def test_audio_that_the_queue_cannot_hold_is_counted(run):
    held_up = play(hiss(0.2), "H") + play(hiss(0.01), "A")  # 21 hops, for a queue of 8
    result = run([power_up(), held_up, play(hiss(10))])
    [beat] = result.lines("heartbeat")
    assert (beat["dropped_samples"], beat["sample_rate_hz"]) == (13 * 160, 16000)


def test_the_heartbeat_shows_a_wrong_sample_rate(run):
    slow = [play(hiss(0.1)), order("J", 25)] * 85  # 100 ms of samples in every 125
    [beat] = run([power_up(), *slow]).lines("heartbeat")
    assert beat["sample_rate_hz"] == pytest.approx(12800, abs=30)


@pytest.mark.parametrize(
    ("text", "events"),
    [
        (b"status\r\n", ["status"]),
        (b"  STATUS \r", ["status"]),
        (b"statux\x08s\n\x7fprofile\n", ["status", "profile"]),
        (b"\r\n\n", []),
        (b"stat\n", ["help"]),
        (b"level 101\nlevel\nlevel -1\nlevel 5x\nlevel 4294967346\n", ["help"] * 5),
        (b"settings data 0 abc\nsettings data 0 0g000000\nsettings begin\n", ["help"] * 3),
        (b"status\0\n", ["help"]),
        (b"status" + b"x" * 500 + b"\nstatus\n", ["help", "status"]),
        (b'{"v":1,"n":3,"ms":9,"event":"help","commands":"status"}\r\n', []),
    ],
)
def test_the_console_takes_lines_as_terminals_send_them(run, text, events):
    result = run([power_up(), typed(text)])
    assert [json.loads(line)["event"] for line in result.texts] == ["boot", *events]


def test_the_console_lists_the_phrases_in_the_order_of_a_traces_scores(run, lamp):
    lines = run([power_up(), typed(b"phrases\n"), play(hiss(0.2))]).lines("phrase")
    assert [(one["index"], one["phrase"], one["position"]) for one in lines] == [
        (index, phrase.text, phrase.position) for index, phrase in enumerate(lamp.phrases)
    ]
    assert [line["action"] for line in lines] == [phrase.action for phrase in lamp.phrases]
    thresholds = [phrase.threshold for phrase in lamp.phrases]
    assert [line["threshold"] for line in lines] == pytest.approx(thresholds, abs=0.1)


def test_a_command_that_a_relay_cannot_carry_out_is_logged_and_moves_nothing(run, lamp):
    """The example's "turn on" stands for it, so that no other voice is needed."""
    phrases = [
        replace(one, action="brighter") if one.action == "on" else one for one in lamp.phrases
    ]
    orders = [power_up(), play(np.r_[examples.samples("robert"), hiss(0.5)])]
    result = run(orders, replace(lamp, phrases=(*phrases,)))
    assert [(line["phrase"], line["action"]) for line in result.lines("detection")] == [
        ("robert turn on", "brighter"),
        ("robert turn off", "off"),
    ]
    assert result.switchings == []


def test_random_typing_breaks_neither_the_log_nor_the_hearing(run):
    rng = random.Random(0)
    words = [
        b"status",
        b"profile",
        b"trace",
        b" on",
        b" off",
        b"relay",
        b"\n",
        b"\r",
        b"\x08",
        b'"',
    ]
    orders = [power_up()]
    speech = np.r_[examples.samples("robert"), hiss(0.5)]
    for start in range(0, len(speech), 160):
        pieces = (rng.choice([*words, rng.randbytes(rng.randrange(40))]) for _ in range(40))
        orders += [typed(b"".join(pieces)), play(speech[start : start + 160])]
    result = run(orders)
    lines = [json.loads(text) for text in result.texts]
    assert [line["n"] for line in lines] == list(range(len(lines)))
    assert {"status", "profile", "trace", "help"} < {line["event"] for line in lines}
    assert [on for _, on in result.switchings] == [True, False]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Portable kernels on odd sizes, and text that would break C or JSON if it were pasted in."""
    text = 'zoë "x" \\n ??/ */ %s \t1'
    plain = assemble(
        Settings(), random_model(width=37, head_width=13, blocks=2, evidence=True), ["hello lamp"]
    )
    samples = examples.samples("lena")[:111_360]  # whole hops
    best = float(Engine(plain.image).feed(np.r_[samples, hiss(3)]).scores.max())
    lamp = replace(
        plain, names=(text,), phrases=(replace(plain.phrases[0], name=text, threshold=best + 1),)
    )
    flags = [*simulator.SANITIZED, "-DWL_PORTABLE"]
    program = simulator.compile_simulator(tmp_path_factory.mktemp("awkward"), flags)
    orders = [power_up(), typed(b"trace on\n"), play(samples), play(hiss(3))]
    return lamp, samples, simulator.run(program, [simulator.flash(simulator.linked(lamp)), *orders])


def test_the_portable_kernels_give_the_scores_of_the_fast_ones(awkward):
    lamp, samples, result = awkward
    expected = Engine(lamp.image).feed(samples).scores.tolist()
    assert [line["scores"] for line in result.lines("trace")][: len(expected)] == expected


def test_a_near_miss_is_logged_with_its_score_and_the_users_own_text(awkward):
    lamp, samples, result = awkward
    [phrase] = lamp.phrases
    *_, nearest = logged = result.lines("near_miss")
    events = Engine(lamp.image).feed(np.r_[samples, hiss(3)]).events
    expected = events["score"][events["kind"] == lib.WL_EVENT_NEAR_MISS] / SCORE_ONE
    assert [line["score"] for line in logged] == expected.tolist()
    assert nearest["score"] < nearest["threshold"] == phrase.threshold
    assert nearest["phrase"] == result.lines("boot")[0]["name"] == phrase.text
