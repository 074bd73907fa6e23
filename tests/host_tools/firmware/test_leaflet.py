"""The leaflet that `build` writes for a lamp's owner."""

import re
import subprocess

import pytest
from bs4 import BeautifulSoup

from wakelamp.firmware import leaflet
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

OWN = {
    "board": "custom", "relay_pin": "P0.02",
    "microphone_clock_pin": "P0.03", "microphone_data_pin": "P0.04",
}  # fmt: skip


@pytest.fixture(scope="module")
def shipped():
    return model.load()


@pytest.fixture
def text_of(shipped):
    def text(**settings):
        page = leaflet.page(assemble(Settings(**settings), shipped))
        return BeautifulSoup(page, "html.parser").get_text()

    return text


def test_it_has_the_lamps_own_names_and_wordings(text_of):
    text = text_of(names=("Matilda", "Oscar"), commands={"off": ["good night", "lights out"]})
    assert "“Matilda, good night” or “… lights out”Turns it off" in text
    assert "chooses its name: Matilda, Oscar." in text


@pytest.mark.parametrize(
    ("hardware", "shown"),
    [
        ({}, {"Press the button", "Teaches", "Green", "Red"}),
        ({"output": "pwm", "long_press": "off"}, {"Press the button", "brighter", "Green", "Red"}),
        ({"button_pin": "", "mute_pin": "D9", "status_led": "off"}, {"mute switch", "Red"}),
        (OWN, set()),
    ],
)
def test_it_describes_only_what_this_lamp_has(text_of, hardware, shown):
    text = text_of(names=("Matilda",), hardware=hardware)
    parts = "Press the button", "Teaches", "mute switch", "brighter", "Green", "Red"
    assert {part for part in parts if part in text} == shown


def test_the_makers_text_stays_text(text_of):
    assert "<script>a & b</script>" in text_of(hardware={"usb_product": "<script>a & b</script>"})


def test_the_fullest_leaflet_prints_on_one_page(shipped, tmp_path):
    colours = "red green blue yellow purple orange silver golden violet crimson amber ivory scarlet"
    texts = [f"would you make the whole room a wonderful {one}" for one in colours.split()]
    hardware = {"output": "pwm", "mute_pin": "D9", "usb_product": "Wonderful " * 12}
    for lamp in (assemble(Settings(hardware=hardware), shipped, one) for one in ((), texts)):
        (tmp_path / "leaflet.html").write_text(leaflet.page(lamp), encoding="utf-8")
        options = ["--headless", "--no-sandbox", f"--user-data-dir={tmp_path}", "--print-to-pdf"]
        options += ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        subprocess.run(["chromium", *options, "leaflet.html"], cwd=tmp_path, check=True)
        assert len(re.findall(rb"/Type /Page\b", (tmp_path / "output.pdf").read_bytes())) == 1
