"""Follows a lamp's port through resets and unplugs, and types on its console."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

import serial

from wakelamp.device import ports
from wakelamp.device.monitoring.events import Reader
from wakelamp.device.monitoring.saved import FORMAT
from wakelamp.errors import InputError
from wakelamp.lamp.hardware import Hardware
from wakelamp.log import Line

QUIET_S = 30  # three heartbeats
_RETRY_S = 0.25
_COMMAND_S = 0.05  # between commands, or the console's 128 bytes could overflow


@dataclass(frozen=True)
class Link:
    hardware: Hardware  # for the USB identity
    port: str | None = None  # None finds it
    baud: int = ports.BAUD
    trace: bool = False  # asks for the level and the scores of every step


def _warning(message: str) -> Line:
    return {"event": "warning", "message": message}


class _Follower:
    def __init__(self, link: Link, commands: deque[str], is_done: Callable[[], bool]) -> None:
        self._link, self._commands, self._is_done = link, commands, is_done
        self._reader = Reader()  # outlives a connection, so that the lines between are counted
        self._first = None if link.port else ports.find(link.hardware)

    def _connect(self) -> serial.SerialBase:
        """On USB, the same lamp may come back under another name."""
        if self._first is None:
            return ports.connect(str(self._link.port), self._link.baud)
        for port in ports.lamps(self._link.hardware):
            if port.serial_number == self._first.serial_number:
                return ports.connect(port.device, self._link.baud)
        raise ports.gone(self._first.device)

    def _initial_commands(self) -> deque[str]:
        """The empty line ends whatever noise has begun."""
        return deque(["\nstatus", "phrases", *["trace on"] * self._link.trace])

    def _exchange(self, port: serial.SerialBase) -> Iterator[Line]:
        initial, sent_s, received_s = self._initial_commands(), 0.0, time.monotonic()
        has_logged = False
        for text in ports.raw_lines(port):
            now_s = time.monotonic()
            for event in self._reader.events(text):
                # A restart that the first line shows came before this connection.
                if event["event"] == "boot" or (event["event"] == "restart" and has_logged):
                    initial = self._initial_commands()
                has_logged |= "n" in event
                yield event
            if text:
                received_s = now_s
            elif now_s - received_s > QUIET_S:
                received_s = float("inf")
                yield _warning(f"No line has come for {QUIET_S} s. Check the wiring and --baud.")
            if self._is_done():
                return
            if (waiting := initial or self._commands) and now_s - sent_s > _COMMAND_S:
                ports.send(port, waiting.popleft())
                sent_s = now_s

    def _session(self, port: serial.SerialBase) -> Iterator[Line]:
        with port:
            yield {"event": "connected", "port": port.port}
            try:
                yield from self._exchange(port)
            except ports.UnavailableError:
                yield {"event": "disconnected", "port": port.port}
            finally:
                if self._link.trace:
                    with suppress(ports.UnavailableError):
                        ports.send(port, "trace off")

    def events(self) -> Iterator[Line]:
        yield from self._session(self._connect())
        while not self._is_done():
            time.sleep(_RETRY_S)
            while self._commands:  # a relay test must not wait for hours, and then surprise
                yield _warning(f'"{self._commands.popleft()}" was not sent: the lamp is away.')
            try:
                port = self._connect()
            except InputError:  # a new port is also busy or forbidden for a moment
                continue
            yield from self._session(port)


def follow(
    link: Link, commands: deque[str], is_done: Callable[[], bool]
) -> Generator[Line, None, None]:
    """Yield each event with its wall-clock time, and send the commands as they are appended.

    Only the first connection can fail. After that, the lamp is waited for until `is_done`.
    """
    for event in _Follower(link, commands, is_done).events():
        stamp = {
            "format": FORMAT,
            "time": datetime.now().astimezone().isoformat("T", "milliseconds"),
        }
        yield stamp | event | stamp  # first in the line, whatever keys the lamp has sent
