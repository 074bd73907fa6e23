"""The page as a visitor uses it. `tests/firmware/emulation` has its firmware and serial port."""

from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.pages import Page
from tests.support.voices import spoken
from wakelamp import audio

NO_SERIAL = "delete Navigator.prototype.serial"
RECORD = """
    const { prototype } = (await import("./engine.js")).Engine;
    const { feed } = prototype;
    window.fed = [];
    prototype.feed = function (samples) {
        fed.push(...samples);
        feed.call(this, samples);
    };
    window.lights = [];
    const light = document.getElementById("light");
    new MutationObserver((changes) => lights.push(...changes.map((one) => one.addedNodes[0].data)))
        .observe(light, { childList: true });
"""
DROP = """
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(arguments[1])], arguments[0]));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
"""
# As in Firefox, whose contexts take a microphone only at the device's rate.
ONE_RATE = """
    const { createMediaStreamSource } = AudioContext.prototype;
    AudioContext.prototype.createMediaStreamSource = function (stream) {
        if (this.sampleRate === 16000) throw new DOMException("", "NotSupportedError");
        return createMediaStreamSource.call(this, stream);
    };
"""


@pytest.fixture(scope="module")
def opened(browser, url):
    page = Page(browser, url, NO_SERIAL)
    page.run(RECORD)
    return page


@pytest.fixture
def page(opened, lamp_toml):
    lamp_toml('names = ["Matilda"]')
    if opened["name"].get_property("value") != "Matilda":
        opened.type_name("Matilda")
    opened.run("document.getElementById('events').replaceChildren(); fed = []; lights = []")
    yield opened
    assert opened.browser.get_log("browser") == []  # a fault or a refused request would be here


def set_microphone(page, setting):
    permission = {"permission": {"name": "microphone"}, "setting": setting}
    page.browser.execute_cdp_cmd("Browser.setPermission", permission)


def set_sensitivity(page, value):
    slide = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
    page.run(slide, page["sensitivity"], value)
    page.settle()


def detected(wakelamp, path):
    records = wakelamp("detect", path, "--json").records
    return [(one["time_s"], one["phrase"], one["action"], one["score"]) for one in records]


def play(page, path):
    page.run(DROP, path.name, [*path.read_bytes()])
    page.wait_for(lambda: page.run("return fed.length") and "Start" in page["listen"].text)


@pytest.mark.parametrize("prelude", ["", ONE_RATE], ids=["resampled", "at the device's rate"])
def test_a_new_name_switches_the_lamp_by_microphone_with_detects_scores(page, wakelamp, prelude):
    set_microphone(page, "granted")
    page.run(prelude)
    page["listen"].send_keys(Keys.SPACE)
    page.wait_for(lambda: "On, 100%|Off" in "|".join(page.run("return lights")))
    page.wait_for(lambda: int(page["level"].get_attribute("aria-valuenow")) > -70)
    page["listen"].send_keys(Keys.SPACE)

    fed = audio.to_samples(np.array(page.run("return fed")))
    audio.write(Path("fed.wav"), fed)
    wanted = [one for one in detected(wakelamp, "fed.wav") if one[0] <= len(fed) / 16000]
    assert page.detections() == wanted
    assert {one[1] for one in wanted} >= {"matilda turn on", "matilda turn off"}
    shown = set(page.run("return phonemes.innerText").split())
    assert len(shown & {"M", "AH", "T", "IH", "L", "D", "ER", "N"}) >= 5


def test_a_dropped_file_dims_the_lamp_with_detects_events_and_scores(page, wakelamp):
    commands = "turn on", "dimmer", "turn off"
    samples = spoken(*(f"Matilda, {one}" for one in commands), pause_s=0.5)
    audio.write(path := Path("loud.wav"), samples * 3)
    play(page, path)
    assert page.run("return fed")[: len(samples)] == (samples * 3 / 32768).tolist()
    assert page.detections() == detected(wakelamp, path)
    assert page.run("return lights") == ["On, 100%", "On, 80%", "Off"]


def test_the_page_says_that_it_waits_after_the_name_alone(page):
    page.run("""
        window.hints = [];
        const hint = document.getElementById("hint");
        const note = (changes) => hints.push(...changes.map((one) => one.addedNodes[0]?.data));
        new MutationObserver(note).observe(hint, { childList: true });
    """)
    audio.write(path := Path("name.wav"), spoken("Matilda", pause_s=1))
    play(page, path)
    assert "It heard its name, and waits for a command…" in page.run("return hints")
    assert page.run("return lights") == []


def test_a_near_miss_says_why_it_did_not_count(page, wakelamp):
    """Noise is added until the score is low enough for a threshold to be set just above it."""
    samples = spoken("Matilda, turn on", pause_s=0.4)
    noise, path = np.random.default_rng(0).normal(0, 1, len(samples)), Path("noisy.wav")
    for level in np.geomspace(0.001, 0.2, 40):
        audio.write(path, audio.to_samples(samples / 32768 + level * noise))
        peaks = wakelamp("detect", path, "--peaks", "--json").records
        if -5 < (score := max((one["score"] for one in peaks), default=-20)) < 3:
            break
    sensitivity = round(0.5 - (score + 1) / 8, 2)
    set_sensitivity(page, sensitivity)
    page.run("lights = []")
    play(page, path)
    assert page.run("return lights") == []
    set_sensitivity(page, 0.5)
    misses = page["events"].find_elements(By.CLASS_NAME, "near-miss")
    [miss] = [one for one in misses if float(one.get_attribute("data-score")) == score]
    assert f"needs {8 * (0.5 - sensitivity):.1f}" in miss.text
    assert "not clear enough" in miss.text or "too like everyday words" in miss.text


def test_a_refused_microphone_a_bad_file_and_no_web_serial_each_say_what_to_do(page):
    set_microphone(page, "denied")
    page.finish("listen")
    assert "Allow it with the icon beside the address" in page["sound-notice"].text
    page.run(DROP, "<b>notes</b>.wav", [*b"no sound"])
    page.wait_for(lambda: "“<b>notes</b>.wav” is not audio" in page["sound-notice"].text)
    assert "Chrome or Edge" in page["serial-notice"].text
    assert not page["connect"].is_enabled()


def test_markup_in_a_name_stays_text(page):
    name = "<img src=x onerror=document.title='run'>"
    page.type_name(name)
    assert f'"{name}" cannot be pronounced' in page["review"].text
    assert page.browser.find_elements(By.CSS_SELECTOR, "main img") == []
    assert (page.browser.title, page["download"].is_enabled()) == ("Wakelamp", False)


def test_the_keyboard_reaches_every_control_and_takes_a_better_name(page):
    page.type_name("Anna")
    assert page["grade"].text == "Weak"
    ActionChains(page.browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    page.settle()
    assert page["prompt"].text == "Say “Hey Anna, turn on”"
    reached = set()
    for _ in range(12):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        reached.add(page.browser.switch_to.active_element.get_attribute("id"))
    assert {"listen", "choose", "events", "board", "output", "download"} <= reached


def test_it_fits_a_small_phone_and_loads_nothing_from_elsewhere(page):
    phone = {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.type_name("Wolfeschlegelsteinhausen")
    assert (
        page.run("const all = document.documentElement; return all.scrollWidth - all.clientWidth")
        == 0
    )
    loaded = page.run("return performance.getEntriesByType('resource').map((one) => one.name)")
    assert loaded
    assert [one for one in loaded if not one.startswith(page.url)] == []
