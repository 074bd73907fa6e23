"""Serves the page's files to this computer alone."""

import logging
import os
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePath
from urllib.parse import urlsplit

from wakelamp.errors import InputError
from wakelamp.support.serving import InterruptibleServer
from wakelamp.web.page import Files

ADDRESS = "127.0.0.1"
USUAL_PORT = 8537  # a browser keeps what the page has learnt for one port alone

_log = logging.getLogger(__name__)

# `mimetypes` asks Windows' registry, which may call a script plain text.
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".json": "application/json",
    ".svg": "image/svg+xml",
    ".wasm": "application/wasm",
}


class _Handler(BaseHTTPRequestHandler):
    server: "Server"

    def _send(self, status: HTTPStatus, body: bytes, suffix: str = ".txt") -> None:
        with suppress(ConnectionError):  # the browser has gone elsewhere
            self.send_response(status)
            self.send_header("Content-Type", _TYPES.get(suffix, "application/octet-stream"))
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")  # another run may have another lamp
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(body)

    def do_GET(self) -> None:
        name = urlsplit(self.path).path.removeprefix("/") or "index.html"
        # Another site could point its own name at this computer, and then read the answers.
        if self.headers.get("Host", "").partition(":")[0] not in (ADDRESS, "localhost"):
            self._send(HTTPStatus.FORBIDDEN, f"Open {self.server.url}".encode())
        elif name not in self.server.files:
            self._send(HTTPStatus.NOT_FOUND, b"The page has no such file.")
        else:
            try:
                with self.server.making[name]:
                    body = self.server.files[name]()
            except InputError as error:
                self._send(HTTPStatus.SERVICE_UNAVAILABLE, str(error).encode())
            else:
                self._send(HTTPStatus.OK, body, PurePath(name).suffix)

    def log_message(self, *_: object) -> None:
        pass


class Server(InterruptibleServer, ThreadingHTTPServer):
    request_queue_size = 32  # a browser asks for many files at once
    allow_reuse_address = os.name != "nt"  # Windows would then share a port that is in use

    def __init__(self, files: Files, port: int = 0) -> None:
        self.files, self.making = files, {name: threading.Lock() for name in files}
        try:
            super().__init__((ADDRESS, port), _Handler)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(f"--port {port}: {cause}. Choose another, or leave it out.") from error
        self.url = f"http://{ADDRESS}:{self.server_port}/"

    def server_close(self) -> None:
        """Wait for a file that is being made, or its compiler would outlive the server."""
        super().server_close()
        for lock in self.making.values():
            with lock:
                pass


def open_server(files: Files, port: int | None) -> Server:
    """With no `port`, it takes the usual one if it can. With 0, it takes any that is free."""
    if port is None:
        with suppress(InputError):
            return Server(files, USUAL_PORT)
        _log.warning(
            "Port %d is taken, so the page has another address for this run. If you let it learn "
            "your voice, untick that box before you leave, since no later run can erase it.",
            USUAL_PORT,
        )
    return Server(files, port or 0)
