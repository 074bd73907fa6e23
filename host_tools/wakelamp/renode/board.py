"""A wired-up board in Renode. Time stands still except in `run` and `play`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import serial
import serial.threaded

from wakelamp import log
from wakelamp.engine.frontend import HOP, SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.firmware import uf2
from wakelamp.lamp.hardware import GPIO, Hardware, Pin
from wakelamp.renode.process import Harness, Report, started

CYCLES_PER_INSTRUCTION = 2  # as in xiao.repl
SETTLE_HOPS = 10  # WL_SETTLE_HOPS: what the firmware drops after it starts the microphone
LED_PINS = {"red": 26, "green": 30, "blue": 6}

_HOP_US = HOP * 1_000_000 // SAMPLE_RATE
_BOOT_LIMIT_HOPS = 200
_TERMINAL_TIMEOUT_S = 60
_NVIC_ICER, _PDM_IRQ = 0xE000E180, 29


@dataclass(frozen=True)
class PinChange:
    time_s: float  # from the start of the audio, so the boot is before 0
    drive: str  # "low", "high" or "open"


class _Terminal(serial.threaded.Protocol):  # type: ignore[misc]
    """Reads all the time, because Renode stops while its terminal is full."""

    def __init__(self) -> None:
        self.pieces: SimpleQueue[bytes] = SimpleQueue()

    def data_received(self, data: bytes) -> None:
        self.pieces.put(data)

    def connection_lost(self, exc: Exception | None) -> None:
        """Renode has stopped, and the next request to it will say why."""


@dataclass(frozen=True)
class Renode:
    harness: Harness
    terminal: _Terminal


class Board:
    """Flashes a UF2 file, sets the name switch, and boots. It replaces any board before it."""

    def __init__(
        self, renode: Renode, uf2_file: bytes, hardware: Hardware, position: int = 0
    ) -> None:
        self.hardware = hardware
        self.instructions = 0
        self._renode = renode
        self._now_us = self._origin_us = 0
        self._uart, self._uart_bytes = b"", 0
        self._usb = b""
        watched = GPIO[hardware.relay_pin], *LED_PINS.values()
        self._changes: dict[int, list[tuple[int, str]]] = {pin: [] for pin in watched}
        (renode.harness.folder / "flash.bin").write_bytes(uf2.unpack(uf2_file))
        self.ask("power_up", *watched)
        self.set_switch(position)
        self._boot()

    def ask(self, method: str, *numbers: int) -> list[Report]:
        """Call a method of `harness.ipy`, and take in what it reports."""
        reports = self._renode.harness.ask(method, *numbers)
        for kind, *words in reports:
            if kind == "pin":
                self._changes[int(words[1])].append((int(words[0]), words[2]))
            elif kind == "audio":
                self._origin_us = int(words[0]) + SETTLE_HOPS * _HOP_US
            elif kind == "usb":
                self._usb += bytes.fromhex("".join(words))
            elif kind == "ran":
                self._now_us, self.instructions, sent = map(int, words)
                self._read_uart(sent)
        return reports

    def _read_uart(self, sent: int) -> None:
        while self._uart_bytes < sent:
            piece = self._renode.terminal.pieces.get(timeout=_TERMINAL_TIMEOUT_S)
            self._uart += piece
            self._uart_bytes += len(piece)

    @property
    def time_s(self) -> float:
        return (self._now_us - self._origin_us) / 1e6

    def _boot(self) -> None:
        """Run until the next hop of audio is the first that the firmware keeps."""
        for _ in range(_BOOT_LIMIT_HOPS):
            self.ask("run", _HOP_US)
            if self._origin_us:
                break
        else:
            raise InputError("The firmware did not start its microphone in the emulator.")
        self.ask("booted")
        # Between two hops, so that there is no doubt which side of one a request falls on.
        self.ask("run", self._origin_us + _HOP_US // 2 - self._now_us)

    def run(self, seconds: float) -> list[Report]:
        """The microphone gives zeros."""
        return self.ask("run", round(seconds * 1e6))

    def play(self, samples: Samples) -> None:
        """Run for as long as the samples last. A last part of a hop is filled up with zeros."""
        samples.astype("<i2").tofile(self._renode.harness.folder / "audio.raw")
        self.ask("queue_audio")
        self.ask("run", -(-len(samples) // HOP) * _HOP_US)

    def stall_microphone(self) -> None:
        """Mask its interrupt, so that no more audio comes until the firmware starts it again."""
        self.ask("poke", _NVIC_ICER, 1 << _PDM_IRQ)

    def type(self, text: str) -> None:
        """Send a line to the console on the UART."""
        self.ask("type", *f"{text}\n".encode())

    def ground(self, pin: Pin, *, closed: bool) -> None:
        self.ask("ground", GPIO[pin], closed)

    def set_switch(self, position: int) -> None:
        for index, pin in enumerate(self.hardware.switch_pins):
            self.ground(pin, closed=index == position)

    def take_texts(self) -> list[bytes]:
        """Return the lines that the UART has carried since the last call, without their LF."""
        *texts, self._uart = self._uart.split(b"\n")
        return texts

    def take_lines(self) -> list[log.Line]:
        return list(log.read(self.take_texts()))

    def take_usb_lines(self) -> list[log.Line]:
        *texts, self._usb = self._usb.split(b"\n")
        return list(log.read(texts))

    def changes(self, pin: int) -> list[PinChange]:
        """Return all that the relay's pin or an LED's has done."""
        return [PinChange((us - self._origin_us) / 1e6, drive) for us, drive in self._changes[pin]]

    def switchings(self) -> list[tuple[float, bool]]:
        """Return when the light went on or off. An open pin is off, by the wiring's resistor."""
        found: list[tuple[float, bool]] = []
        for change in self.changes(GPIO[self.hardware.relay_pin]):
            on = change.drive == self.hardware.relay_active
            if on != (bool(found) and found[-1][1]):
                found.append((change.time_s, on))
        return found


@contextmanager
def running() -> Iterator[Renode]:
    if os.name == "nt":  # Renode is driven through pipes and a terminal that Windows lacks
        raise InputError("The emulator does not run on Windows itself. Run Wakelamp in WSL for it.")
    with TemporaryDirectory(prefix="wakelamp-") as scratch, started(Path(scratch)) as harness:
        port = serial.Serial(f"{scratch}/uart")
        with serial.threaded.ReaderThread(port, _Terminal) as terminal:
            yield Renode(harness, terminal)
