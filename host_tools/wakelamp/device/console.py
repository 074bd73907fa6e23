"""Types on a lamp's console, and waits for its answers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import serial

from wakelamp import log
from wakelamp.device import ports
from wakelamp.errors import InputError

_RETRY_S = 2.0  # a lamp that is still starting misses a command


def silence(timeout_s: float) -> InputError:
    return InputError(
        f"The lamp did not answer in {timeout_s:g} s. Check its port and its cable, and try again."
    )


class Console:
    def __init__(self, port: serial.SerialBase) -> None:
        self._port, self._texts = port, ports.raw_lines(port)

    def send(self, command: str) -> None:
        """The empty line before it ends whatever noise has begun."""
        ports.send(self._port, f"\n{command}")

    def lines(self, seconds: float) -> Iterator[log.Line]:
        """Yield what the lamp logs from now until so much later."""
        deadline = time.monotonic() + seconds
        while time.monotonic() <= deadline:
            if line := log.parse(next(self._texts)):
                yield line

    def repeat(
        self,
        command: str,
        is_answer: Callable[[log.Line], bool],
        timeout_s: float,
        retry_s: float = _RETRY_S,
    ) -> log.Line | None:
        """Send a command until it gets an answer, or return None."""
        deadline = time.monotonic() + timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            self.send(command)
            if answer := next(filter(is_answer, self.lines(min(left_s, retry_s))), None):
                return answer
        return None

    def ask(self, command: str, *events: str, timeout_s: float) -> log.Line | None:
        """Repeat a command until one of the events comes."""
        return self.repeat(command, lambda line: line["event"] in events, timeout_s)

    def status(self, timeout_s: float = _RETRY_S) -> log.Line | None:
        """Return the boot line or, since USB connects too late for that, its repeat on request."""
        return self.ask("status", "boot", "status", timeout_s=timeout_s)


@contextmanager
def opened(address: str) -> Iterator[Console]:
    with ports.connect(address) as port:
        yield Console(port)
