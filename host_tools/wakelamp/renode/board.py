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
from wakelamp.lamp import boards
from wakelamp.lamp.hardware import Hardware
from wakelamp.renode.process import Harness, Report, started
from wakelamp.support.chip import CHIP

CYCLES_PER_INSTRUCTION = 2  # as in nrf52840.repl
SETTLE_HOPS = 10  # WL_SETTLE_HOPS: what the firmware drops after it starts the microphone

_HOP_US = HOP * 1_000_000 // SAMPLE_RATE
_BOOT_LIMIT_HOPS = 200
_TERMINAL_TIMEOUT_S = 60
_PRESS_S = 0.1
_NVIC_ICER, _PDM_IRQ = 0xE000E180, 29


@dataclass(frozen=True)
class PinChange:
    time_s: float  # from the start of the audio, so the boot is before 0
    drive: str  # "low", "high" or "open"


@dataclass(frozen=True)
class Fade:
    """What the PWM unit plays on the light's pin."""

    time_s: float
    length_s: float
    period_s: float
    levels: list[float]  # the shares of a period for which the light is on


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
    """Flashes a UF2 file, sets the name switch, and boots. It replaces any board before it.

    With `is_new` false it is the same chip after a power cut, and has what it had stored.
    `storage` gives a new chip the contents of its storage pages, and `learnt` of those for
    templates, which lie before them.
    """

    def __init__(
        self,
        renode: Renode,
        uf2_file: bytes,
        hardware: Hardware,
        position: int = 0,
        *,
        is_new: bool = True,
        storage: bytes = b"",
        learnt: bytes = b"",
    ) -> None:
        self.hardware = hardware
        self.instructions = 0
        self.light_pin = hardware.gpio(hardware.relay_pin)
        colours = zip(("red", "green", "blue"), hardware.circuit.led_pins, strict=False)
        self.led_pins = {colour: hardware.gpio(pin) for colour, pin in colours if pin}
        self._renode = renode
        self._now_us = self._origin_us = 0
        self._uart, self._uart_bytes = b"", 0
        self._usb = b""
        watched = self.light_pin, *self.led_pins.values()
        self._changes: dict[int, list[tuple[int, str]]] = {pin: [] for pin in watched}
        self._sequences: list[list[int]] = []
        (renode.harness.folder / "flash.bin").write_bytes(uf2.unpack(uf2_file))
        if is_new:
            pages = learnt.ljust(CHIP.learnt_pages * CHIP.page_bytes, b"\xff") + storage
            (renode.harness.folder / "storage.bin").write_bytes(pages)
            self.ask("erase")
        bootloader = boards.BOOTLOADERS.index(hardware.facts.bootloader)
        self.ask("power_up", uf2.start_of(uf2_file), bootloader, *watched)
        self._sequences.clear()  # the last board's has just stopped
        for pin in hardware.button_pin, hardware.mute_pin:
            self.ground(pin, closed=False)
        self.set_switch(position)
        self._boot()

    def ask(self, method: str, *numbers: int) -> list[Report]:
        """Call a method of `harness.ipy`, and take in what it reports."""
        reports = self._renode.harness.ask(method, *numbers)
        for kind, *words in reports:
            if kind == "pin":
                self._changes[int(words[1])].append((int(words[0]), words[2]))
            elif kind == "pwm":
                self._sequences.append([*map(int, words)])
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
            if b'"microphone":"muted"' in self._uart:  # it never will
                self._origin_us = self._now_us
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

    def ground(self, pin: str, *, closed: bool) -> None:
        if pin:
            self.ask("ground", self.hardware.gpio(pin), closed)

    def press(self) -> None:
        """Press the button briefly."""
        for closed in True, False:
            self.ground(self.hardware.button_pin, closed=closed)
            self.run(_PRESS_S)

    def begin_lesson(self) -> None:
        """Press the button twice, and then hold it until the caller lets go."""
        self.press()
        self.press()
        self.ground(self.hardware.button_pin, closed=True)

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
        for change in self.changes(self.light_pin):
            on = change.drive == self.hardware.relay_active
            if on != (bool(found) and found[-1][1]):
                found.append((change.time_s, on))
        return found

    def fades(self) -> list[Fade]:
        """A unit that stops, or plays on another pin, leaves the light off."""
        found = []
        for us, *played in self._sequences:
            pin, period_ns, value_ns, top, *highs = played or [-1, 0, 0, 1, 0]
            ons = [one if self.hardware.relay_active == "high" else top - one for one in highs]
            levels = [on / top for on in ons] if pin == self.light_pin else [0.0]
            times_s = (us - self._origin_us) / 1e6, value_ns * (len(levels) - 1) / 1e9
            found.append(Fade(*times_s, period_ns / 1e9, levels))
        return found

    def levels(self) -> list[tuple[float, float]]:
        """Return when a fade has settled at a new level, and that level."""
        found: list[tuple[float, float]] = []
        fades = self.fades()
        for fade, until_s in zip(
            fades, [*(one.time_s for one in fades[1:]), self.time_s], strict=False
        ):
            end_s, level = fade.time_s + fade.length_s, fade.levels[-1]
            if end_s <= until_s and level != (found[-1][1] if found else 0):
                found.append((end_s, level))
        return found


@contextmanager
def running() -> Iterator[Renode]:
    if os.name == "nt":  # Renode is driven through pipes and a terminal that Windows lacks
        raise InputError("The emulator does not run on Windows itself. Run Wakelamp in WSL for it.")
    with TemporaryDirectory(prefix="wakelamp-") as scratch, started(Path(scratch)) as harness:
        port = serial.Serial(f"{scratch}/uart")
        with serial.threaded.ReaderThread(port, _Terminal) as terminal:
            yield Renode(harness, terminal)
