import numpy as np
import pytest

from tests.support import examples
from tests.support.watching import (
    BLINKING_RED,
    colours,
    colours_of_last_second,
    hiss,
    only,
    press,
    states,
    word,
)
from wakelamp.firmware import blocks, uf2
from wakelamp.lamp.hardware import Hardware
from wakelamp.renode.board import Board

# Two Thumb instructions each.
UNDEFINED = 0xDE00DE00
ENDLESS_LOOP = 0xE7FEE7FE
ENDLESS_LOOP_WITH_INTERRUPTS_OFF = 0xE7FEB672
BY_POWER, BY_PIN, BY_WATCHDOG = 0, 1, 2  # RESETREAS
PDM_ENABLE = 0x4001D500


def boots_within(board, seconds):
    """Run until the firmware starts again, and return its new lines."""
    board.take_lines()
    lines = []
    for _ in range(round(seconds / 0.05)):
        board.run(0.05)
        lines += board.take_lines()
        if only(lines, "boot"):
            return lines
    pytest.fail("it did not start again")


def crash(made, board, code):
    """Break the engine until the firmware has started again. Returns its lines, and the address."""
    address, _ = made.symbols["wl_engine_feed"]
    original = word(board, address)
    board.ask("poke", address, code)
    board.take_lines()
    for _ in range(120):
        board.run(0.05)
        if word(board, PDM_ENABLE) == 0:  # the start-up takes longer than one of these runs
            break
    board.ask("poke", address, original)
    return boots_within(board, 2), address


def dark_spells_s(board):
    times_s = [time_s for time_s, _ in board.switchings()[1:]]
    return [lit_s - dark_s for dark_s, lit_s in zip(times_s[::2], times_s[1::2], strict=True)]


@pytest.mark.parametrize(
    ("on", "code", "cause", "has_address"),
    [
        (True, UNDEFINED, "hard_fault", True),
        (False, UNDEFINED, "hard_fault", True),
        (True, ENDLESS_LOOP, "watchdog", True),
        (False, ENDLESS_LOOP_WITH_INTERRUPTS_OFF, "watchdog", False),
    ],
)
def test_after_a_crash_the_cause_is_logged_and_the_light_is_as_it_was(
    wired, board, on, code, cause, has_address
):
    if on:
        press(board)
    lines, address = crash(wired, board, code)
    board.play(hiss(0.2))

    [boot] = only(lines + board.take_lines(), "boot")
    assert (boot["reset"], boot["on"]) == (cause, on)
    assert boot["reset_address"] == (address if has_address else 0)
    assert colours(board) == {"green"}
    if on:  # the pin is open during the reset itself
        [dark_s] = dark_spells_s(board)
        assert dark_s < 0.005
        assert [line["cause"] for line in only(lines, "relay")] == ["restored"]
    else:
        assert states(board) == []


def test_the_watchdogs_own_reset_meets_the_bootloaders_wait(built, power_up):
    board = power_up(built())
    press(board)
    crash(built(), board, ENDLESS_LOOP_WITH_INTERRUPTS_OFF)
    assert dark_spells_s(board) == [pytest.approx(0.5, abs=0.01)]


@pytest.mark.parametrize("code", [UNDEFINED, ENDLESS_LOOP])
def test_a_nano_whose_bootloader_always_waits_restarts_with_no_reset(built, power_up, code):
    made = built(Hardware(board="nano-33-ble-sense"))
    board = power_up(made)
    press(board)
    lines, address = crash(made, board, code)
    assert [(boot["reset_address"], boot["on"]) for boot in only(lines, "boot")] == [
        (address, True)
    ]
    board.play(hiss(0.5))
    assert states(board) == [True]
    press(board)
    assert (states(board), colours(board)) == ([True, False], {"green"})


def test_a_dimmed_light_rides_through_a_crash_at_its_level(built, power_up):
    made = built(Hardware(output="pwm"))
    board = power_up(made)
    board.type("level 60")
    board.run(0.5)
    crash(made, board, UNDEFINED)
    (_, before), (dark_s, _), (lit_s, after) = board.levels()
    assert 0 < before == after < 1
    assert lit_s - dark_s < 0.005


def test_a_fault_that_lasts_ends_in_a_steady_lamp_whose_button_works(built, power_up):
    board = power_up(built())
    press(board)
    board.ask("poke", built().symbols["wl_engine_feed"][0], UNDEFINED)
    board.run(8)
    boots = only(board.take_lines(), "boot")
    assert [boot["model"] for boot in boots] == ["ok", "ok", "ok", "crashing"]
    assert max(dark_spells_s(board)) < 0.005
    assert colours_of_last_second(board) == BLINKING_RED
    press(board)
    assert states(board)[-2:] == [True, False]


@pytest.mark.parametrize(
    ("reasons", "cause"), [(BY_POWER, "power_on"), (BY_PIN | BY_WATCHDOG, "pin")]
)
def test_a_power_cut_or_the_reset_button_leaves_the_light_off(board, reasons, cause):
    press(board)
    board.ask("reset", reasons)
    [boot] = boots_within(board, 2)
    assert (boot["reset"], states(board)) == (cause, [True, False])


def test_a_stalled_microphone_is_restarted_and_hears_again(board):
    board.stall_microphone()
    board.run(1)
    board.play(np.r_[examples.samples("robert"), hiss(0.5)])
    lines = board.take_lines()
    assert [line["state"] for line in only(lines, "microphone")] == ["stalled", "ok"]
    assert len(only(lines, "boot")) == 1
    assert states(board) == [True, False]


def test_a_dead_microphone_causes_no_reset_and_the_button_works(board):
    board.ask("unplug_microphone")
    press(board)
    board.run(10)  # the watchdog waits 4
    assert colours_of_last_second(board) == BLINKING_RED
    assert (len(only(board.take_lines(), "boot")), states(board)) == (1, [True])


def test_a_silent_microphone_is_reported_until_it_works_again(board):
    board.play(np.full(6 * 16000, -32768, np.int16))  # as a broken data line gives
    assert colours_of_last_second(board) == BLINKING_RED
    board.play(hiss(0.2, level=1))
    assert [line["state"] for line in only(board.take_lines(), "microphone")] == ["silent", "ok"]
    assert (colours(board), states(board)) == ({"green"}, [])


def test_a_damaged_model_is_caught_and_the_button_still_works(wired, renode):
    flash = bytearray(uf2.unpack(wired.firmware.uf2.read_bytes()))
    header = blocks.linked_header(flash)
    flash[header.program_bytes + header.model_bytes // 2] ^= 1
    board = Board(renode, uf2.pack(flash), wired.lamp.hardware)
    board.type("trace on\nprofile\nphrases")
    board.play(np.r_[examples.samples("robert"), hiss(0.5)])
    assert states(board) == []
    assert colours_of_last_second(board) == BLINKING_RED
    press(board)
    assert states(board) == [True]
    assert [boot["model"] for boot in only(board.take_lines(), "boot")] == ["damaged"]
