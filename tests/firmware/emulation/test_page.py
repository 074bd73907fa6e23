"""The page's firmware and its renaming, on the real image. Web Serial itself is a stand-in."""

from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from tests.support.browsers import chromium
from tests.support.pages import SERIAL, Page, served
from tests.support.voices import spoken
from tests.support.watching import hiss, only, states
from wakelamp.cli import main
from wakelamp.firmware import blocks, settings_block, uf2
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings
from wakelamp.renode import emulator
from wakelamp.renode.board import Board
from wakelamp.web.facts import program_file
from wakelamp.web.page import files

# The emulated lamp is far slower than a real one, so the page waits longer for its answers.
PATIENT = """
    const { setTimeout: later } = window;
    window.setTimeout = (work, ms) => later(work, ms === 1000 ? 10_000 : ms);
"""


@pytest.fixture(scope="module")
def page():
    """It has only the XIAO's program, or it would have the other boards' compiled meanwhile."""
    own, wanted = files(Settings()), program_file(Hardware())
    kept = {name: own[name] for name in own if name == wanted or not name.startswith("program-")}
    with served(kept) as url, chromium() as browser:
        opened = Page(browser, url, SERIAL + PATIENT)
        opened.type_name("Matilda")
        yield opened


def test_the_download_is_what_build_makes_of_the_pages_lamp_toml_and_obeys_its_name(
    page, built, renode, tmp_path, monkeypatch
):
    page.choose("output", "Dimmer")
    file = page.download(tmp_path).read_bytes()
    page.download(tmp_path, "download-settings")
    monkeypatch.chdir(tmp_path)
    assert main(["build", "--firmware", str(built().firmware.uf2)]) == 0
    assert file == Path("build/firmware/lamp.uf2").read_bytes()
    board = Board(renode, file, Hardware(output="pwm"))
    board.play(spoken("Matilda, turn on"))
    assert [line["on"] for line in only(board.take_lines(), "light")] == [True]


def relay_until(page, board, condition):
    def step():
        board.play(hiss(0.06))
        logged = b"".join(text + b"\n" for text in board.take_texts())
        if typed := page.run("return exchange(arguments[0])", [*logged]):
            board.ask("type", *typed)
        return condition()

    page.wait_for(step)


def test_it_checks_tunes_and_renames_a_running_lamp_and_shows_its_log_as_text(
    page, built, power_up
):
    board = power_up(built())
    page["connect"].click()
    relay_until(page, board, lambda: "From “Robert” to “Matilda”" in page["changes"].text)
    assert "It answers to “Robert”. The lamp has just begun" in page["checkup"].text
    page["lamp-sensitivity"].send_keys(*[Keys.ARROW_RIGHT] * 15)
    page["set-sensitivity"].click()
    relay_until(page, board, lambda: page["sensitivity-notice"].text)
    assert page["sensitivity-notice"].text == "Its sensitivity is now 0.65."
    assert "From 0.65 to 0.50" in page["changes"].text

    page["rename"].click()
    relay_until(page, board, lambda: not page["rename"].get_attribute("aria-disabled"))
    assert page["rename-notice"].text == "The lamp now answers to “Matilda”."
    assert "Its sensitivity is 0.5." in page["checkup"].text

    board.play(spoken("Matilda, turn on"))
    relay_until(page, board, lambda: "relay ON" in page["log"].text)
    assert (states(board), "heard matilda turn on" in page["log"].text) == ([True], True)
    flash = uf2.unpack(built(names=("Matilda",)).firmware.uf2.read_bytes())
    header = blocks.linked_header(flash)
    block = flash[header.flash_bytes - header.settings_bytes :]
    assert emulator.measure(board)[0]["settings_crc"] == settings_block.checksum(block)

    markup = b'{"v":1,"n":1,"ms":1,"event":"name","position":0,"name":"<img src=x>"}\n'
    page.run("exchange(arguments[0])", [*markup])
    page.wait_for(lambda: "the name is now <img src=x>" in page["log"].text)
    page.run("document.getElementById('rename').click(); unplug()")
    page.wait_for(lambda: not page["rename"].get_attribute("aria-disabled"))
    assert "Connect it" in page["serial-notice"].text
