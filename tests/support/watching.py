"""What a person at the bench does and sees."""

import numpy as np

from benchmarks.chip.simulator import linked, order, play, typed
from tests.support.voices import spoken
from wakelamp.device.configuring import PIECE_BYTES, next_command
from wakelamp.firmware import blocks


def hiss(seconds, level=30):
    return np.random.default_rng(0).normal(0, level, round(16000 * seconds)).astype(np.int16)


def held(samples):
    """Orders for the simulated board: its button is held for as long as these play."""
    return order("B", 1) + play(samples) + order("B", 0) + play(hiss(0.06))


PRESS = held(hiss(0.06))


def lesson(*takes):
    return PRESS * 2 + held(spoken(*takes)) + play(hiss(1.2))


def turned(position):
    return order("N", 1 << position) + play(hiss(0.2))


def block_of(lamp):
    flash = linked(lamp)
    return flash[-blocks.linked_header(flash).settings_bytes :]


def upload(block):
    offsets = [None, *range(0, len(block), PIECE_BYTES)]
    return typed("".join(f"{next_command(block, offset)}\n" for offset in offsets).encode())


def press(board):
    board.press()


def states(board):
    return [on for _, on in board.switchings()]


def colours(board, time_s=np.inf):
    """The LED's colours that are lit at a time, or now."""
    last = {
        colour: [change.drive for change in board.changes(pin) if change.time_s <= time_s][-1]
        for colour, pin in board.led_pins.items()
    }
    return {colour for colour, drive in last.items() if drive == board.hardware.circuit.led_active}


def colours_of_last_second(board):
    times_s = board.time_s - np.arange(10) / 10
    return {frozenset(colours(board, time_s)) for time_s in times_s}


BLINKING_RED = {frozenset(), frozenset({"red"})}


def only(lines, event):
    return [line for line in lines if line["event"] == event]


USBREGSTATUS, GPREGRET, USBPULLUP = 0x40000438, 0x4000051C, 0x40027504
PLUGGED = 3


def word(board, address):
    [(_, value)] = board.ask("peek", address)
    return int(value)


def request(board, *setup):
    """Return the data that comes back, or None for a stall."""
    reports = board.ask("usb.request", *setup) + board.run(0.03) + board.run(0.03)
    if ["status", "stalled"] in reports:
        return None
    assert ["status", "accepted"] in reports
    return b"".join(bytes.fromhex("".join(words)) for kind, *words in reports if kind == "reply")


def set_dtr(board, on):
    assert request(board, 0x21, 0x22, on, 0, 0) == b""


def plug_in(board):
    board.ask("poke", USBREGSTATUS, PLUGGED)
    board.run(0.1)
    assert word(board, USBPULLUP) == 1
    device = request(board, 0x80, 6, 0x0100, 0, 64)
    configuration = request(board, 0x80, 6, 0x0200, 0, 255)
    assert request(board, 0x00, 9, 1, 0, 0) == b""
    return device, configuration
