"""Keeps an emulated lamp running in real time, with its UART on a local TCP port."""

import os
import re
import socket
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from wakelamp import audio, log
from wakelamp.audio import inline
from wakelamp.engine.frontend import SAMPLE_RATE, Samples
from wakelamp.errors import InputError
from wakelamp.firmware.build import uf2_bytes
from wakelamp.lamp.audition import say
from wakelamp.lamp.definition import Lamp
from wakelamp.log import Line
from wakelamp.renode.board import Board, Renode, running
from wakelamp.renode.emulator import EventReader

COMMANDS = (
    "a sentence to say, :play FILE, :button [SECONDS], :teach SECONDS, :mute, :switch N, :reset "
    "or :unplug"
)

_SLICE_S = 0.1
_SLICE_SAMPLES = round(_SLICE_S * SAMPLE_RATE)
_TYPED_BYTES = 64  # in a slice: half of what the console holds
_SOUND_BYTES = 1 << 20  # in a slice
_UNPLUGGED_S = 2
_HISS = 3  # in steps of a sample. The firmware takes perfect silence for a dead microphone.


class TcpPort:
    """A port for one program at a time. As on USB, lines that nobody reads are lost."""

    def __init__(self, number: int = 0) -> None:
        try:
            self._listener = socket.create_server(("127.0.0.1", number))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(
                f"--port {number}: {cause}. Choose another, or leave it out."
            ) from error
        self._listener.setblocking(False)  # noqa: FBT003
        self._host: socket.socket | None = None
        self._back_s = 0.0
        self._receiver = inline.Receiver()
        self.sounds: deque[Samples] = deque()  # that the program has sent for the microphone
        self.url = "socket://{}:{}".format(*self._listener.getsockname())

    @property
    def is_open(self) -> bool:
        return self._host is not None

    def _accept(self) -> None:
        with suppress(OSError):
            self._host, _ = self._listener.accept()
            self._host.setblocking(False)  # noqa: FBT003

    def _hang_up(self) -> None:
        if self._host:
            self._host.close()
        self._host, self._receiver = None, inline.Receiver()

    def exchange(self, logged: bytes) -> bytes:
        """Pass on what the lamp has written, and return what has been typed. It never waits."""
        if not self._host:
            if time.monotonic() > self._back_s:
                self._accept()
            return b""
        try:
            with suppress(BlockingIOError):
                self._host.send(logged)
            most = _SOUND_BYTES if self._receiver.is_in_a_sound else _TYPED_BYTES
            if received := self._host.recv(most):
                typed, sounds = self._receiver.take(received)
                self.sounds += sounds
                return typed
        except BlockingIOError:
            return b""
        except OSError:
            pass
        self._hang_up()
        return b""

    def unplug(self) -> None:
        self._hang_up()
        self._back_s = time.monotonic() + _UNPLUGGED_S

    def close(self) -> None:
        self._hang_up()
        self._listener.close()


class EmulatedLamp:
    """A board in Renode behind a TCP port, with the audio and the commands that it is given."""

    def __init__(
        self, renode: Renode, uf2_file: bytes, lamp: Lamp, position: int, port: TcpPort
    ) -> None:
        self._renode, self._uf2_file, self._lamp = renode, uf2_file, lamp
        self._position, self.port = position, port
        self._rng = np.random.default_rng(0)
        self._sound: Samples = np.empty(0, np.int16)  # what is still to be played
        self._held_slices, self._is_muted = 0, False  # by the button, and by the switch
        self._power_up(is_new=True)

    def _power_up(self, *, is_new: bool) -> None:
        hardware = self._lamp.hardware
        self._board = Board(self._renode, self._uf2_file, hardware, self._position, is_new=is_new)
        self._board.ground(hardware.mute_pin, closed=self._is_muted)
        self._reader = EventReader(self._board)

    @property
    def is_quiet(self) -> bool:
        return not len(self._sound)

    def play(self, samples: Samples) -> None:
        self._sound = np.concatenate([self._sound, samples])

    def execute(self, command: str) -> None:
        """Carry out one of `COMMANDS`."""
        word, _, rest = (part.strip() for part in command.partition(" "))
        match word.lower(), rest:
            case ":play", name if name:
                self.play(audio.read(Path(name.strip("'\"")).expanduser()))
            case ":button", "":
                self._board.press()
            case ":button", seconds if re.fullmatch(r"\d\d?", seconds):
                self._board.ground(self._lamp.hardware.button_pin, closed=True)
                self._held_slices = round(int(seconds) / _SLICE_S) + 1
            case ":teach", seconds if re.fullmatch(r"\d\d?", seconds):
                self._board.begin_lesson()
                self._held_slices = round(int(seconds) / _SLICE_S) + 1
            case ":mute", "" if self._lamp.hardware.mute_pin:
                self._is_muted = not self._is_muted
                self._board.ground(self._lamp.hardware.mute_pin, closed=self._is_muted)
            case ":switch", number if number in map(str, self._lamp.positions):
                self._position = int(number)
                self._board.set_switch(self._position)
            case ":reset", "":
                self._power_up(is_new=False)
            case ":unplug", "":
                self.port.unplug()
            case _ if command.startswith(":"):
                raise InputError(f"{command} cannot be done. Type {COMMANDS}.")
            case _:
                self.play(say(command, self._lamp.pronouncer))

    def step(self) -> Iterator[Line]:
        """Run for a slice, and yield the events that `emulator.play` would."""
        samples = self._rng.normal(0, _HISS, _SLICE_SAMPLES).astype(np.int16)
        sound, self._sound = np.split(self._sound, [_SLICE_SAMPLES])
        samples[: len(sound)] = sound
        board = self._board
        board.play(samples)
        if self._held_slices:
            self._held_slices -= 1
            board.ground(board.hardware.button_pin, closed=self._held_slices > 0)
        texts = board.take_texts()
        if typed := self.port.exchange(b"".join(text + b"\n" for text in texts)):
            board.ask("type", *typed)
        while self.port.sounds:
            self.play(self.port.sounds.popleft())
        yield from self._reader.events(log.read(texts))


def run(lamp: EmulatedLamp, commands: deque[str], first_audio: list[Samples]) -> Iterator[Line]:
    """Yield events for ever. `first_audio` is played once a program has opened the port.

    Each command waits until the sound before it has been played.
    """
    while True:
        due_s = time.monotonic() + _SLICE_S
        if first_audio and lamp.port.is_open:
            lamp.play(np.concatenate(first_audio))
            first_audio = []
        if commands and lamp.is_quiet:
            try:
                lamp.execute(commands.popleft())
            except InputError as error:
                yield {"event": "refused", "error": str(error)}
        yield from lamp.step()
        time.sleep(max(due_s - time.monotonic(), 0))


def serve(
    lamp: Lamp,
    blocks: Iterable[Samples],
    position: int,
    number: int,
    commands: deque[str],
    *,
    ready: Path | None = None,
) -> Generator[Line, None, None]:
    """Build the lamp, yield the URL of its port, and then its events, as `run` does."""
    first_audio = list(blocks)
    with closing(TcpPort(number)) as port:
        uf2_file = uf2_bytes(lamp, ready)
        with running() as renode:
            emulated = EmulatedLamp(renode, uf2_file, lamp, position, port)
            yield {"event": "serving", "port": port.url}
            yield from run(emulated, commands, first_audio)
