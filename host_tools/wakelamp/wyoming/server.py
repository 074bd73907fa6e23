"""Serves each client from a thread of its own, so that one that stalls holds up no other."""

import logging
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader, RawIOBase
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Lock
from typing import Any, BinaryIO, cast
from urllib.parse import urlsplit

from wyoming.error import Error
from wyoming.event import Event, read_event, write_event
from wyoming.wake import Detection

from wakelamp.engine.frontend import STEP_S
from wakelamp.errors import InputError
from wakelamp.support.serving import InterruptibleServer
from wakelamp.support.text import one_line
from wakelamp.wyoming.session import Service, Session

MAX_CLIENTS = 128
MAX_PART_BYTES = 4 << 20  # of an event's data, and of its audio: two minutes at 16 kHz
_MAX_HEADER_BYTES = 1 << 16

Report = Callable[[str, Detection], None]  # takes the client's address

_log = logging.getLogger(__name__)


class _Batches(RawIOBase):
    """Reads a live stream once in each of the engine's steps.

    Home Assistant sends a chunk every 10 ms, and waking for each costs more than hearing it.
    """

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._due_s = 0.0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (wait_s := self._due_s - time.monotonic()) > 0:
            time.sleep(wait_s)
        count = self._connection.recv_into(buffer)
        self._due_s = time.monotonic() + STEP_S if count < len(buffer) else 0
        return count


class _BoundedReader:
    """The library reads as much as a client says that it will send, so this sets the limits."""

    def __init__(self, connection: socket.socket) -> None:
        self._file = BufferedReader(_Batches(connection))
        self._has_ended = False

    def readline(self) -> bytes:
        line = self._file.readline(_MAX_HEADER_BYTES)
        self._has_ended = not line
        return line

    def read(self, size: int) -> bytes:
        if size > MAX_PART_BYTES:
            raise InputError(f"An event is over {MAX_PART_BYTES >> 20} MB. Send shorter chunks.")
        part = self._file.read(size)
        self._has_ended = not part
        return part

    def event(self) -> Event | None:
        """Return the next event, or None once the client has left."""
        event = None
        with suppress(AttributeError, KeyError, RecursionError, TypeError):  # JSON of another shape
            event = read_event(cast("BinaryIO", self))
        if event is None and not self._has_ended:
            raise InputError("This is not a Wyoming event. Connect with a Wyoming client.")
        return event


class _Client(StreamRequestHandler):
    server: "Server"
    disable_nagle_algorithm = True
    wbufsize = -1  # so that an event leaves in one packet
    active_s: float  # when it connected, or its latest event came

    def _send(self, event: Event) -> None:
        write_event(event, cast("BinaryIO", self.wfile))

    def _converse(self) -> None:
        address = self.client_address[0]
        reader, session = _BoundedReader(self.connection), Session(self.server.service)
        try:
            while event := reader.event():
                self.active_s = time.monotonic()
                for answer in session.answer(event):
                    self._send(answer)
                    if Detection.is_type(answer.type):
                        self.server.report(address, Detection.from_event(answer))
        except InputError as error:
            _log.warning("%s was disconnected: %s", address, one_line(str(error)[:200]))
            self._send(Error(str(error), "bad-event").event())

    def handle(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        self.active_s = time.monotonic()
        self.server.admit(self)
        # The client may leave at any moment. The other error is for text that UTF-8 cannot hold.
        with suppress(OSError, UnicodeError):
            self._converse()

    def finish(self) -> None:
        self.server.release(self)
        with suppress(OSError):  # closing sends what is left
            super().finish()


def _address(uri: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(uri)
        if parts.scheme == "tcp" and parts.hostname and parts.port is not None:
            return parts.hostname, parts.port
    raise InputError(f"--uri {uri}: is not an address to listen at. Use tcp://HOST:PORT.")


class Server(InterruptibleServer, ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, service: Service, uri: str, report: Report) -> None:
        host, port = _address(uri)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            listening = socket.create_server((host, port), family=family, backlog=MAX_CLIENTS)
        except (OSError, TypeError) as error:  # the second is for a name that cannot be encoded
            cause = str(getattr(error, "strerror", error)).partition(" (")[0]
            raise InputError(f"--uri {uri}: {cause}. Choose another address or port.") from error
        super().__init__((host, port), _Client, bind_and_activate=False)
        self.socket.close()
        self.socket = listening
        self.service, self.report = service, report
        self.host, port = listening.getsockname()[:2]
        self.uri = f"tcp://[{self.host}]:{port}" if ":" in host else f"tcp://{self.host}:{port}"
        self._clients: list[_Client] = []
        self._lock = Lock()

    def admit(self, client: _Client) -> None:
        """When the server is full, the client that has been silent longest makes room."""
        with self._lock:
            if len(self._clients) == MAX_CLIENTS:
                silent = min(self._clients, key=lambda other: other.active_s)
                self._clients.remove(silent)
                with suppress(OSError):
                    silent.connection.shutdown(socket.SHUT_RDWR)
            self._clients.append(client)

    def release(self, client: _Client) -> None:
        with self._lock, suppress(ValueError):
            self._clients.remove(client)
