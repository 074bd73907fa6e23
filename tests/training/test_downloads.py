import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from wakelamp.errors import InputError
from wakelamp_training import corpora, downloads

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def archive(corpus, tmp_path, monkeypatch):
    """Serves the small corpus on loopback, in place of OpenSLR."""
    path = tmp_path / "site/12/small.tar.gz"
    shutil.make_archive(tmp_path / "site/12/small", "gztar", corpus)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        md5 = hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
        monkeypatch.setattr(downloads, "_OPENSLR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(downloads, "_SPEECH", {"small": (12, md5)})
        yield path
        server.shutdown()


def test_speech_is_downloaded_once(archive):
    assert len(corpora.find(downloads.speech())) == 32
    archive.unlink()
    assert len(corpora.find(downloads.speech())) == 32


def test_a_cut_off_download_is_refused_and_then_tried_again(archive):
    whole = archive.read_bytes()
    archive.write_bytes(whole[:-100])
    with pytest.raises(InputError, match="--corpus"):
        downloads.speech()
    archive.write_bytes(whole)
    assert len(corpora.find(downloads.speech())) == 32
