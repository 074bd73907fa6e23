import pytest

from tests.support.browsers import chromium
from tests.support.pages import served
from tests.support.voices import spoken
from wakelamp import audio
from wakelamp.lamp.settings import Settings
from wakelamp.web import page


@pytest.fixture(scope="session")
def url():
    with served(page.files(Settings())) as address:
        yield address


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone plays one recording, over and over."""
    recording = tmp_path_factory.mktemp("microphone") / "said.wav"
    audio.write(recording, spoken("Matilda, turn on", "Matilda, turn off"))
    flags = "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={recording}"
    with chromium(*flags) as chrome:
        yield chrome
