import json
import signal
import socket
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from wakelamp.firmware import build
from wakelamp.web import server


def get(url, path, **headers):
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        answer = response.status, response.read()
    connection.close()
    return answer


def test_it_serves_lamp_tomls_lamp_to_this_computer_alone_until_ctrl_c(started, lamp_toml):
    lamp_toml('names = ["Odessa"]')
    process = started("web", "--port", "0", "--json")
    url = json.loads(process.stdout.readline())["url"]
    assert [one.laddr.ip for one in psutil.Process(process.pid).net_connections()] == ["127.0.0.1"]
    assert b'value="Odessa"' in get(url, "/")[1]
    assert get(url, "/", Host="another.test")[0] == 403
    assert [get(url, path)[0] for path in ("/", "/lamp.toml", "/../page.py")] == [200, 404, 404]
    process.send_signal(signal.SIGINT)
    assert (process.wait(), process.stderr.read()) == (0, b"")


def test_the_static_files_are_the_whole_page_in_under_3_mb(wakelamp, url):
    [written] = wakelamp("web", "--out", "site", "--json").records
    assert written["compressed_bytes"] < 3_000_000
    files = [path for path in Path("site").iterdir() if path.is_file()]
    assert {"index.html", "engine.wasm", "program-27000.bin"} <= {path.name for path in files}
    assert all(get(url, f"/{path.name}") == (200, path.read_bytes()) for path in files)


def test_with_no_compiler_the_page_is_written_without_firmware(wakelamp, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(build, "STOCK", Path("none"))
    assert wakelamp("web", "--out", "site").status == 0
    assert "cannot give firmware. arm-none-eabi-gcc is not installed" in caplog.text
    assert (Path("site/index.html").exists(), [*Path("site").glob("program*")]) == (True, [])


def test_a_page_of_your_own_is_not_overwritten(wakelamp):
    Path("index.html").write_text("Mine")
    assert "index.html: exists" in wakelamp("web", "--out", ".").refusal
    assert Path("index.html").read_text() == "Mine"


def test_a_port_in_use_and_a_bad_name_are_refused(wakelamp, lamp_toml):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another" in wakelamp("web", "--port", taken.getsockname()[1]).refusal
    lamp_toml('names = ["Al"]')
    assert "too short" in wakelamp("web").refusal


def test_each_run_has_the_same_address_unless_that_is_taken(wakelamp, monkeypatch, caplog):
    """A browser keeps what the page has learnt under its address."""

    def port(*options):
        return urlsplit(wakelamp("web", "--json", *options).records[0]["url"]).port

    monkeypatch.setattr(server.Server, "serve_forever", lambda _: None)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        usual = taken.getsockname()[1]
        monkeypatch.setattr(server, "USUAL_PORT", usual, raising=False)
        assert port() != usual
    assert f"Port {usual} is taken" in caplog.text
    assert (port(), port(), port("--port", 0) != usual) == (usual, usual, True)
