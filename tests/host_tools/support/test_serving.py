import socket
from socketserver import BaseServer
from threading import Thread

import pytest

from wakelamp.web.server import Server


@pytest.mark.parametrize(
    "command",
    [("web", "--port", "0"), ("wyoming", "--uri", "tcp://127.0.0.1:0", "--phrase", "hey oscar")],
)
def test_ctrl_c_as_a_client_connects_prints_no_error(wakelamp, monkeypatch, command):
    threads, errors = [], []

    def interrupted(thread):
        threads.append(thread)
        raise KeyboardInterrupt

    def serve_one(server):
        with socket.create_connection(server.socket.getsockname()), monkeypatch.context() as patch:
            patch.setattr(Thread, "start", interrupted)
            server.handle_request()

    monkeypatch.setattr(BaseServer, "serve_forever", serve_one)
    monkeypatch.setattr(BaseServer, "handle_error", lambda *_: errors.append(1))
    assert wakelamp(*command).status == 0
    [late] = threads
    late.run()
    assert errors == []


def test_any_other_error_is_still_printed(capsys):
    with (
        Server({"index.html": lambda: 1 / 0}) as server,
        socket.create_connection(server.server_address) as client,
    ):
        client.sendall(b"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n")
        server.process_request_thread(*server.get_request())
    assert "ZeroDivisionError" in capsys.readouterr().err
