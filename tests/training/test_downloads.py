import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from wakelamp.errors import InputError
from wakelamp_training import downloads
from wakelamp_training.corpora import manifest

pytestmark = pytest.mark.usefixtures("cache")


class Archive(BaseHTTPRequestHandler):
    def do_GET(self):
        site, start = self.server, 0
        if site.ranges and "Range" in self.headers:
            start = int(self.headers["Range"].removeprefix("bytes=").partition("-")[0])
        site.starts.append(start)
        site.path = self.path
        if start >= len(site.data):
            self.send_error(416 if site.data else 404)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(site.data) - start)
        if start:
            size = len(site.data)
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.end_headers()
        self.wfile.write(site.data[start:])


@pytest.fixture
def site(corpus, tmp_path, monkeypatch):
    """Serves the small corpus on loopback, in place of OpenSLR."""
    data = Path(shutil.make_archive(tmp_path / "small", "gztar", corpus)).read_bytes()
    with HTTPServer(("127.0.0.1", 0), Archive) as server:
        server.data, server.ranges, server.starts = data, True, []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        md5 = hashlib.md5(data, usedforsecurity=False).hexdigest()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(downloads, "_SPEECH", {f"{address}/small.tar.gz": f"md5:{md5}"})
        monkeypatch.setattr(downloads, "_PINNED_SPEECH", {f"{address}/more.tgz": f"md5:{md5}"})
        yield server
        server.shutdown()


@pytest.fixture
def partial(cache):
    (cache / "speech").mkdir(parents=True)
    return cache / "speech/small.tar.gz"


def test_speech_is_downloaded_once(site):
    for _ in range(2):
        assert len(manifest.find(downloads.speech())) == 32
    assert site.starts == [0]


@pytest.mark.usefixtures("site")
def test_the_pinned_corpora_do_not_join_the_usual_download():
    assert len(manifest.find(downloads.speech(pinned=True))) == 64
    assert len(manifest.find(downloads.speech())) == 32


@pytest.mark.parametrize("missing", [5000, 0])
def test_a_download_goes_on_from_where_it_was_stopped(site, partial, missing):
    size = partial.write_bytes(site.data[: len(site.data) - missing])
    assert len(manifest.find(downloads.speech())) == 32
    assert site.starts == [size]


def test_a_server_that_cannot_resume_sends_it_all_again(site, partial):
    site.ranges = False
    partial.write_bytes(site.data[:5000])
    assert len(manifest.find(downloads.speech())) == 32


@pytest.mark.usefixtures("site")
def test_a_damaged_download_is_refused_and_then_tried_again(partial):
    partial.write_bytes(bytes(5000))
    with pytest.raises(InputError, match="not give the file that was published"):
        downloads.speech()
    assert len(manifest.find(downloads.speech())) == 32


def test_a_corpus_that_has_moved_points_to_a_local_folder(site):
    site.data = b""
    with pytest.raises(InputError, match="--corpus"):
        downloads.speech()


@pytest.mark.parametrize("variable", ["NPM_CONFIG_REGISTRY", "npm_config_registry"])
def test_voices_come_from_the_users_registry_without_npm(site, monkeypatch, variable):
    for name in "NPM_CONFIG_REGISTRY", "npm_config_registry":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, f"http://127.0.0.1:{site.server_port}/mirror/")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="not give the file that was published"):
        downloads.from_npm("voices@1.2.1", "0" * 64)
    folder = downloads.from_npm("voices@1.2.1", hashlib.sha256(site.data).hexdigest())
    assert site.path == "/mirror/voices/-/voices-1.2.1.tgz"
    assert any(path.is_file() for path in folder.rglob("*"))
