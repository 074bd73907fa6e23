"""Lets Ctrl+C stop a server quietly."""

from socketserver import BaseServer
from typing import Any


class InterruptibleServer(BaseServer):
    """If Ctrl+C comes as a client's thread starts, the library closes that thread's socket."""

    def handle_error(self, request: Any, client_address: Any) -> None:
        if request.fileno() != -1:
            super().handle_error(request, client_address)
