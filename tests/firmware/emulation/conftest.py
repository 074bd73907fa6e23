"""One Renode for all these tests, and one build for each lamp. Each test powers the board up."""

import subprocess
from dataclasses import dataclass
from functools import cache

import pytest

from tests.support.watching import hiss
from wakelamp.firmware import blocks, uf2
from wakelamp.firmware.build import Firmware, build
from wakelamp.lamp import model
from wakelamp.lamp.definition import Lamp, assemble
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings
from wakelamp.renode.board import Board, running

# The second also moves every pin, some to the chip's other port.
WIRINGS = {
    "high": Hardware(),
    "low": Hardware(
        relay_active="low",
        relay_pin="D10",
        button_pin="D4",
        switch_pins=("D9", "D0", "D5"),
        min_switch_ms=800,
    ),
}


@dataclass(frozen=True)
class Built:
    lamp: Lamp
    firmware: Firmware

    @property
    def symbols(self):
        """Each name's address and size."""
        table = subprocess.check_output(["arm-none-eabi-nm", "-S", self.firmware.elf], text=True)
        rows = [row for row in map(str.split, table.splitlines()) if len(row) == 4]
        return {name: (int(address, 16), int(size, 16)) for address, size, _, name in rows}


@pytest.fixture(scope="session")
def renode():
    with running() as started:
        yield started


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    @cache
    def once(hardware, image, **settings):
        lamp = assemble(Settings(hardware=hardware, **settings), model.load())
        return Built(lamp, build(lamp, tmp_path_factory.mktemp("firmware"), image))

    return lambda hardware=WIRINGS["high"], image="lamp", **more: once(hardware, image, **more)


@pytest.fixture
def power_up(renode):
    return lambda made, position=0, is_new=True: Board(
        renode, made.firmware.uf2.read_bytes(), made.lamp.hardware, position, is_new=is_new
    )


@pytest.fixture
def emulated(renode):
    """For `computer.plug_in`: the board boots whatever is copied to its drive."""

    def boot(flash, level=30):
        start = blocks.linked_header(flash).address
        board = boot.board = Board(renode, uf2.pack(flash, start), Hardware())

        def answer(typed):
            board.ask("type", *typed)
            board.play(hiss(0.2, level))
            return b"".join(text + b"\n" for text in board.take_texts())

        return answer

    return boot


@pytest.fixture(params=WIRINGS)
def wired(request, built):
    """The shipped lamp, at each polarity of the relay."""
    return built(WIRINGS[request.param])


@pytest.fixture
def board(wired, power_up):
    return power_up(wired)
