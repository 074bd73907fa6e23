"""The page's firmware and its renaming, on the real image. Web Serial itself is a stand-in."""

from pathlib import Path

import pytest
from selenium.webdriver.support.select import Select

from tests.support.browsers import chromium
from tests.support.pages import Page, served
from tests.support.voices import spoken
from tests.support.watching import hiss, only, states
from wakelamp.cli import main
from wakelamp.firmware import blocks, settings_block, uf2
from wakelamp.lamp.hardware import Hardware
from wakelamp.lamp.settings import Settings
from wakelamp.renode import emulator
from wakelamp.renode.board import Board
from wakelamp.web.page import files

# A port whose other end the test holds: `exchange` gives it the log, and takes what was typed.
SERIAL = """
    let logging;
    const typed = [];
    const port = {
        async open() {
            this.readable = new ReadableStream({ start: (controller) => (logging = controller) });
            this.writable = new WritableStream({ write: (bytes) => typed.push(...bytes) });
        },
        async setSignals() {},
        async close() {},
    };
    navigator.serial.requestPort = async () => port;
    window.exchange = (logged) => {
        logging.enqueue(Uint8Array.from(logged));
        return typed.splice(0, 128);
    };
    window.unplug = () => {
        port.readable = null;
        logging.error(new DOMException("", "NetworkError"));
    };
"""


@pytest.fixture(scope="module")
def page():
    with served(files(Settings())) as url, chromium() as browser:
        opened = Page(browser, url, SERIAL)
        opened.type_name("Matilda")
        yield opened


def test_the_download_is_what_build_gives_and_obeys_its_name(
    page, built, renode, tmp_path, monkeypatch
):
    Select(page["output"]).select_by_value("pwm")
    page.settle()
    file = page.download(tmp_path).read_bytes()
    monkeypatch.chdir(tmp_path)
    Path("lamp.toml").write_text('names = ["Matilda"]\n[hardware]\noutput = "pwm"')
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


def test_it_renames_a_running_lamp_and_shows_its_log_as_text(page, built, power_up):
    board = power_up(built())
    page.finish("connect")
    relay_until(page, board, lambda: "Robert" in page["log"].text)
    page["rename"].click()
    relay_until(page, board, lambda: not page["rename"].get_attribute("aria-disabled"))
    assert page["serial-notice"].text == "The lamp now answers to “Matilda”."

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
