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
from wakelamp.firmware import uf2
from wakelamp.renode.board import Board

# Two Thumb instructions each.
UNDEFINED = 0xDE00DE00
ENDLESS_LOOP = 0xE7FEE7FE
ENDLESS_LOOP_WITH_INTERRUPTS_OFF = 0xE7FEB672
BY_POWER, BY_PIN, BY_WATCHDOG = 0, 1, 2  # RESETREAS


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
    address, _ = wired.symbols["wl_engine_feed"]
    original = word(board, address)
    board.ask("poke", address, code)
    lines = boots_within(board, 5)
    board.ask("poke", address, original)
    board.play(hiss(0.5))

    [boot] = only(lines + board.take_lines(), "boot")
    assert (boot["reset"], boot["on"]) == (cause, on)
    assert boot["reset_address"] == (address if has_address else 0)
    assert colours(board) == {"green"}
    if on:  # the pin is open during the reset itself
        _, (dark_s, _), (lit_s, _) = board.switchings()
        assert lit_s - dark_s < 0.02
        assert [line["cause"] for line in only(lines, "relay")] == ["restored"]
    else:
        assert states(board) == []


@pytest.mark.parametrize(
    ("reasons", "cause"), [(BY_POWER, "power_on"), (BY_PIN | BY_WATCHDOG, "pin")]
)
def test_a_power_cut_or_the_reset_button_leaves_the_light_off(board, reasons, cause):
    press(board)
    board.ask("reset", reasons)
    [boot] = boots_within(board, 1)
    assert (boot["reset"], states(board)) == (cause, [True, False])


def test_a_stalled_microphone_is_restarted_and_hears_again(board):
    board.stall_microphone()
    board.run(1)
    board.play(np.r_[examples.samples("robert"), hiss(0.5)])
    lines = board.take_lines()
    assert [line["state"] for line in only(lines, "microphone")] == ["stalled", "ok"]
    assert len(only(lines, "boot")) == 1
    assert states(board) == [True, False]


def test_with_a_dead_microphone_the_button_works_and_the_watchdog_goes_hungry(board):
    board.ask("unplug_microphone")
    board.run(1.5)
    assert colours_of_last_second(board) == BLINKING_RED
    press(board)
    assert states(board) == [True]
    [boot] = only(boots_within(board, 3), "boot")
    assert (boot["reset"], boot["on"], states(board)[-1]) == ("watchdog", True, True)


def test_a_silent_microphone_is_reported_until_it_works_again(board):
    board.play(np.full(6 * 16000, -32768, np.int16))  # as a broken data line gives
    assert colours_of_last_second(board) == BLINKING_RED
    board.play(hiss(0.2, level=1))
    assert [line["state"] for line in only(board.take_lines(), "microphone")] == ["silent", "ok"]
    assert (colours(board), states(board)) == ({"green"}, [])


def test_a_damaged_model_is_caught_and_the_button_still_works(wired, renode):
    flash = bytearray(uf2.unpack(wired.firmware.uf2.read_bytes()))
    address, size = wired.symbols["MODEL"]
    flash[address - uf2.FLASH_START + size // 2] ^= 1
    board = Board(renode, uf2.pack(flash), wired.lamp.hardware)
    board.type("trace on\nprofile\nphrases")
    board.play(np.r_[examples.samples("robert"), hiss(4)])  # longer than the watchdog waits
    assert states(board) == []
    assert colours_of_last_second(board) == BLINKING_RED
    press(board)
    assert states(board) == [True]
    assert [boot["model"] for boot in only(board.take_lines(), "boot")] == ["damaged"]
