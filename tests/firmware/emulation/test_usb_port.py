"""The real image and its USB driver, on Renode's model of the controller."""

import struct

import pytest

from tests.support.watching import (
    GPREGRET,
    USBPULLUP,
    USBREGSTATUS,
    only,
    plug_in,
    press,
    request,
    set_dtr,
    states,
    word,
)
from wakelamp.lamp.hardware import Hardware


@pytest.fixture
def board(built, power_up):
    return power_up(built())


def test_it_enumerates_with_the_identity_of_its_settings(board):
    device, configuration = plug_in(board)
    assert struct.unpack_from("<2H", device, 8) == (0x1209, 0x0001)
    assert len(configuration) == struct.unpack_from("<H", configuration, 2)[0] > 64
    product = request(board, 0x80, 6, 0x0300 + device[15], 0x0409, 255)
    assert product[2:].decode("utf-16-le") == "Wakelamp voice switch"
    assert request(board, 0x80, 6, 0x0600, 0, 10) is None


def test_usb_carries_the_same_log_as_the_uart_and_takes_commands(board):
    plug_in(board)
    set_dtr(board, True)
    board.take_lines()
    board.ask("usb.send", *b"status\rtrace on\r")
    press(board)
    board.type("trace off")
    board.run(0.1)
    lines = board.take_usb_lines()
    assert lines == board.take_lines()
    assert {line["event"] for line in lines} == {"status", "trace", "relay"}


def test_a_closed_or_unplugged_port_drops_lines_and_counts_them(board):
    plug_in(board)
    press(board)  # with the boot line, two
    set_dtr(board, True)
    board.ask("poke", USBREGSTATUS, 0)
    board.run(0.5)
    assert word(board, USBPULLUP) == 0
    press(board)  # three
    plug_in(board)
    set_dtr(board, True)
    board.type("status")
    board.run(0.05)
    [status] = board.take_usb_lines()
    assert (status["n"], status["dropped_usb_lines"], status["dropped_uart_lines"]) == (3, 3, 0)
    assert states(board) == [True, False]


def test_a_nano_enters_its_bootloader_by_the_watchdog_since_that_would_not_feed_it(built, power_up):
    board = power_up(built(Hardware(board="nano-33-ble-sense")))
    press(board)
    plug_in(board)
    assert request(board, 0x21, 0x20, 0, 0, 7, *struct.pack("<I3B", 1200, 0, 0, 8)) == b""
    set_dtr(board, True)
    set_dtr(board, False)
    board.run(4.2)
    assert (word(board, 0x20007FFC), word(board, 0x40000400)) == (0x07738135, 2)  # RESETREAS: DOG
    board.run(1.5)  # the program that follows may have other wiring, and must see no crash
    _, boot = only(board.take_lines(), "boot")
    assert (boot["reset"], states(board)) == ("software", [True, False])


@pytest.mark.parametrize(("baud", "magic", "boots"), [(115200, 0, 1), (1200, 0x57, 2)])
def test_only_closing_the_port_at_1200_baud_asks_for_the_bootloader(board, baud, magic, boots):
    board.ask("poke", GPREGRET, 0)
    plug_in(board)
    coding = struct.pack("<I3B", baud, 0, 0, 8)
    assert request(board, 0x21, 0x20, 0, 0, 7, *coding) == b""
    set_dtr(board, True)
    set_dtr(board, False)
    board.run(1.5)
    assert word(board, GPREGRET) == magic
    assert len(only(board.take_lines(), "boot")) == boots  # only the bootloader's wait is emulated
