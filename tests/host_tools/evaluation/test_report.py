import base64
import re
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.support import examples
from tests.support.browsers import chromium
from tests.support.model_folders import copy_model
from wakelamp import audio
from wakelamp.lamp import model
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Notes
from wakelamp.recordings.labels import Label

REPORT = Path("build/report.html")
TAGS = ("<b>", "=1+1", "</table><script>document.title='run'</script>")


@pytest.fixture
def browser():
    """Chromium, with no network."""
    with chromium() as chrome:
        chrome.set_network_conditions(offline=True, latency=0, throughput=0)
        yield chrome


def test_the_report_shows_and_plays_its_errors_with_no_network(wakelamp, browser):
    labels = (Label(0, 0.1, "robert turn off"), Label(1.49, 2.48, "robert turn on"))
    dataset.add(Path("set"), [examples.samples("robert")], Notes(labels=labels, tags=TAGS))
    assert wakelamp("evaluate", "set", "--against", "shipped").status == 1
    browser.get(REPORT.resolve().as_uri())

    assert all(tag in browser.find_element(By.ID, "slices").text for tag in TAGS)
    assert browser.title == "Wakelamp: set"
    pictures = browser.find_elements(By.TAG_NAME, "img")
    assert [picture.get_property("naturalWidth") > 0 for picture in pictures] == [True] * 5
    miss, false_switch = browser.find_elements(By.TAG_NAME, "article")
    assert "False switch: heard “robert turn off”" in false_switch.text

    browser.find_element(By.CSS_SELECTOR, "[value='false switch']").click()
    assert (miss.is_displayed(), false_switch.is_displayed()) == (True, False)
    player = miss.find_element(By.TAG_NAME, "audio")
    player.send_keys(" ")
    WebDriverWait(browser, 60).until(lambda _: player.get_property("ended"))
    assert player.get_property("currentTime") == pytest.approx(1.1, abs=0.05)
    assert browser.get_log("browser") == []  # a request that failed would be here


def test_an_error_deep_in_a_file_has_its_own_sound_and_the_streams_score(wakelamp):
    samples = np.concatenate([examples.samples("robert")] * 4)
    Path("set").mkdir()
    audio.write(Path("set/long.wav"), samples)
    decoding = model.load().description.decoding.model_dump() | {"offsets": {"command": 15}}
    strict = "--model", copy_model("strict", decoding=decoding)
    peaks = wakelamp("detect", "set/long.wav", *strict, "--peaks", "--json").records
    peak = max(
        (one for one in peaks if one["time_s"] > 20 and one["phrase"] == "robert turn on"),
        key=lambda one: one["score"],
    )
    Path("set/long.txt").write_text(f"{peak['time_s'] - 1}\t{peak['time_s']}\trobert turn on")
    wakelamp("evaluate", "set", *strict)

    page = REPORT.read_text(encoding="utf-8")
    assert float(re.search(r"Score <b>(.*?)<", page)[1]) == pytest.approx(peak["score"], abs=0.5)
    Path("clip.flac").write_bytes(base64.b64decode(re.search(r'flac;base64,(.*?)"', page)[1]))
    start = samples.tobytes().rindex(audio.read(Path("clip.flac")).tobytes()) / 2 / 16000
    assert (peak["time_s"] - start) % (len(samples) / 4 / 16000) == pytest.approx(3, abs=0.05)


def test_audio_with_no_command_gets_a_report_too(wakelamp, labelled):
    labelled("lena")
    assert wakelamp("evaluate", "set", "--report", "out/quiet.html").status == 0
    assert "The audio holds no command" in Path("out/quiet.html").read_text(encoding="utf-8")
