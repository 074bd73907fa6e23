"""The two microphones that a session can record from: the computer's, and the lamp's own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import serial

from wakelamp import log
from wakelamp.audio import microphone
from wakelamp.device import ports
from wakelamp.errors import InputError
from wakelamp.log import Recorded

STALL_S = 10.0
_FLASH_ADVICE = "Put the recording image on it with `wakelamp flash --recording`."

Source = tuple[str, Iterator[Recorded]]  # its name, and its audio for ever or until an InputError


@contextmanager
def computer(device: str | None) -> Iterator[Source]:
    chosen = microphone.choose(device)
    with microphone.stream(chosen) as blocks:
        yield chosen.name, (Recorded(block, 0) for block in blocks)


def _lamp_pieces(port: serial.SerialBase) -> Iterator[Recorded]:
    heard_s = time.monotonic()

    def texts() -> Iterator[bytes]:
        for text in ports.raw_lines(port):
            if b'"image":"lamp"' in text:
                raise InputError(
                    f"{port.port}: the lamp's own image sends no audio. {_FLASH_ADVICE}"
                )
            if time.monotonic() - heard_s > STALL_S:
                raise InputError(
                    f"{port.port}: no audio has come for {STALL_S:g} s. {_FLASH_ADVICE}"
                )
            yield text

    ports.send(port, "status")
    for piece in log.recorded(log.read(texts())):
        yield piece
        heard_s = time.monotonic()
    raise InputError(f"{port.port}: the lamp was reset. Run the command again to go on.")


@contextmanager
def lamp(address: str) -> Iterator[Source]:
    with ports.connect(address, ports.RECORDING_BAUD) as port:
        yield "lamp", _lamp_pieces(port)
