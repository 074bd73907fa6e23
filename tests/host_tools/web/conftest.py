import pytest

from tests.support.browsers import chromium
from tests.support.pages import SERIAL, Page, served
from tests.support.voices import spoken
from wakelamp import audio
from wakelamp.lamp.settings import Settings
from wakelamp.web.page import files

# `streams` are the microphones that were opened. While `isScripted`, one gives only what `say` is
# given. `shown` has each text that an element has held, since some last only a moment.
WATCH = """
    const { getUserMedia } = MediaDevices.prototype;
    window.streams = [];
    MediaDevices.prototype.getUserMedia = async function (wanted) {
        await window.permission;
        streams.push(await getUserMedia.call(this, wanted));
        return streams.at(-1);
    };
    window.AudioWorkletNode = class extends AudioWorkletNode {
        constructor(...options) {
            super(...options);
            if (!window.isScripted) return;
            const port = {};
            Object.defineProperty(this, "port", { value: port });
            window.say = (hex) => {
                const samples = new Int16Array(Uint8Array.fromHex(hex).buffer);
                port.onmessage({ data: Float32Array.from(samples, (one) => one / 32768) });
            };
        }
    };
    window.watch = (element) => {
        const shown = (window.shown = []);
        const note = () => element.innerText === shown.at(-1) || shown.push(element.innerText);
        window.watcher?.disconnect();
        window.watcher = new MutationObserver(note);
        watcher.observe(element, { childList: true, subtree: true });
    };
"""


@pytest.fixture(scope="session")
def made():
    """The default lamp's files, made ahead so that no test's patience has to cover a compiler."""
    own = files(Settings())
    for make in own.values():
        make()
    return own


@pytest.fixture(scope="session")
def url(made):
    with served(made) as address:
        yield address


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Its microphone plays one recording, over and over."""
    recording = tmp_path_factory.mktemp("microphone") / "said.wav"
    audio.write(recording, spoken("Matilda, turn on", "Matilda, turn off"))
    flags = "--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={recording}"
    with chromium(*flags) as chrome:
        yield chrome


@pytest.fixture(scope="module")
def opened(browser, url):
    return Page(browser, url, SERIAL + WATCH)


@pytest.fixture
def page(opened, lamp_toml):
    """A relay named Matilda, on the page and in lamp.toml. Loading takes long, so it is shared."""
    lamp_toml('names = ["Matilda"]')
    opened.set_microphone("granted")
    opened.run("window.isScripted = window.permission = window.say = null")
    if opened["name"].get_property("value") != "Matilda":
        opened.type_name("Matilda")
    opened.choose("board", "Seeed XIAO nRF52840 Sense")
    opened.choose("output", "Relay")
    opened.slide(0.5)
    opened.settle()
    yield opened
    if "Start" not in opened["listen"].text:
        opened["listen"].click()
    opened.run("document.querySelectorAll('#events li, article').forEach((one) => one.remove())")
    assert opened.browser.get_log("browser") == []  # a fault or a refused request would be here
