import numpy as np
import pytest

from tests.support.watching import hiss, only, press, states
from wakelamp.lamp.hardware import Hardware
from wakelamp.renode import emulator

OTHER_LEVEL = {"high": "low", "low": "high"}


def drives(board):
    return [change.drive for change in board.changes(board.light_pin)]


def test_the_relay_pin_goes_from_open_to_off_with_no_pulse(board):
    thump = (30000 * np.exp(-np.arange(16000) / 2000)).astype(np.int16)
    board.play(thump)
    assert drives(board) == [OTHER_LEVEL[board.hardware.relay_active]]
    [boot] = board.take_lines()
    assert boot | {"reset": "power_on", "on": False, "name": "Robert", "model": "ok"} == boot


def test_a_lamp_that_is_to_be_on_at_power_up_is_never_driven_off(wired, built, power_up):
    board = power_up(built(wired.lamp.hardware.model_copy(update={"power_on": "on"})))
    board.run(0.2)
    assert drives(board) == [board.hardware.relay_active]
    assert [line["cause"] for line in only(board.take_lines(), "relay")] == ["power_on"]


def test_a_bouncing_button_toggles_once_for_each_press(board):
    for _ in range(2):
        for closed in True, False:
            for _ in range(4):
                board.ground(board.hardware.button_pin, closed=closed)
                board.run(0.007)
                board.ground(board.hardware.button_pin, closed=not closed)
                board.run(0.006)
            board.ground(board.hardware.button_pin, closed=closed)
            board.run(0.5)
    assert states(board) == [True, False]
    assert [line["cause"] for line in only(board.take_lines(), "relay")] == ["button", "button"]


def test_a_spike_on_the_button_does_nothing(board):
    for _ in range(5):
        board.ground(board.hardware.button_pin, closed=True)
        board.run(0.012)
        board.ground(board.hardware.button_pin, closed=False)
        board.run(0.05)
    assert states(board) == []


def test_a_quick_second_command_waits_for_the_relay_to_rest(board):
    press(board)
    press(board)
    board.run(1)
    (on_s, _), (off_s, _) = board.switchings()
    assert 0 <= off_s - on_s - board.hardware.min_switch_ms / 1000 < 0.03


def test_the_relay_test_flips_the_light_for_a_second(board):
    board.type("relay test")
    board.run(1.3)
    (on_s, _), (off_s, _) = board.switchings()
    assert off_s - on_s == pytest.approx(1, abs=0.03)
    assert [line["cause"] for line in only(board.take_lines(), "relay")] == ["test", "test"]


def test_the_heartbeat_tells_the_truth_about_the_audio_and_the_load(built, power_up):
    board = power_up(built())
    booted = board.instructions
    samples = hiss(10, level=32768 * 10 ** (-30.5 / 20)) + np.int16(3000)  # an offset is no level
    samples[1000:1003] = 32767, -32768, 32767
    board.play(samples)
    [beat] = only(board.take_lines(), "heartbeat")
    assert (beat["level_dbfs"], beat["clipped_samples"]) == (-31, 3)
    assert (beat["sample_rate_hz"], beat["dropped_samples"]) == (16000, 0)
    assert beat["load_percent"] == pytest.approx((board.instructions - booted) / 320e4, abs=3)
    # The worst step may verify a candidate, which few steps do.
    assert 0.98 < beat["worst_step_us"] / (300 * beat["load_percent"]) < 1.1
    assert 2048 < beat["stack_bytes"] < 4096  # the FFT alone takes 2 KB


def test_turning_a_dimmers_name_switch_is_no_fault_though_its_grammar_takes_long(built, power_up):
    board = power_up(built(Hardware(output="pwm")))
    board.play(hiss(0.3))
    board.set_switch(1)
    board.play(hiss(0.6))
    status, _ = emulator.measure(board)
    assert (status["name"], status["overloaded"], status["dropped_samples"]) == ("Lena", False, 0)
