"""The name, the wordings and the cards for a real lamp. `tests/firmware/emulation` runs one."""

import json
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.pages import JARGON
from tests.support.voices import spoken
from wakelamp import audio
from wakelamp.device import advice
from wakelamp.lamp import settings

NANO = "Arduino Nano 33 BLE Sense"
STATUS = {
    "firmware": "0.1.0", "image": "lamp", "model_hash": "0123", "model": "ok", "microphone": "ok",
    "name": "Lena", "on": False, "reset": "power", "reset_address": 0, "position": 0,
}  # fmt: skip
COUNTS = dict.fromkeys(advice.COUNT_KEYS, 0) | {
    "commands": 12, "listened_s": 7200, "noise_dbfs": -60, "loudest_dbfs": -20, "sensitivity": 0.7,
}  # fmt: skip
# Returns the words that are cut in two at a line's end, and whatever sticks out at the side.
MISFITS = """
    const width = document.documentElement.clientWidth;
    const found = [...document.body.querySelectorAll(":not(svg *, #phonemes *)")]
        .filter((one) => one.checkVisibility() && one.getBoundingClientRect().right > width)
        .map((one) => one.outerHTML.slice(0, 60));
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode()); ) {
        for (const word of node.data.matchAll(/\\b\\w{2,12}\\b/g)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const isCut = range.getClientRects().length > 1;
            if (isCut && !node.parentElement.closest("pre")) found.push(word[0]);
        }
    }
    return found;
"""


def log(page, event, **fields):
    line = json.dumps({"v": 1, "n": 1, "ms": 1, "event": event, **fields}, separators=",:")
    page.run("exchange(arguments[0])", [*line.encode(), 10])


def answer(page, command, event, **fields):
    page.wait_for(lambda: command.encode() in bytes(page.run("return exchange([])")))
    log(page, event, **fields)


def answer_checkup(page, counts):
    answer(page, "status", "status", **STATUS)
    answer(page, "counts", "counts", **counts)


@pytest.fixture
def port(page):
    page["connect"].click()
    page.wait_for(lambda: page.run("return window.isPortOpen"))
    yield
    if page["connect"].text == "Disconnect":
        page["connect"].click()
    page.wait_for(lambda: page["connect"].text == "Connect")


def test_markup_in_a_name_stays_text_and_a_refused_name_gives_no_firmware(page):
    name = "<img src=x onerror=document.title='run'>"
    page.type_name(name)
    assert f"“{name}” cannot be pronounced" in page["review"].text
    assert page.browser.find_elements(By.CSS_SELECTOR, "img[src=x]") == []
    page.finish("download")
    assert page["download-notice"].text.startswith("First choose a name that works")
    assert page.browser.title == "Wakelamp"


def test_the_name_proto_is_refused_like_any_other_and_spoils_nothing(page):
    page.type_name("__proto__")
    assert "“__proto__” cannot be pronounced" in page["review"].text
    page.type_name("Odessa")
    assert (page["grade"].text, page["prompt"].text) == ("Good", "Say “Odessa, turn on”")


@pytest.mark.parametrize("name", ["Robert", "Xqzt", "na" * 40, "Alexandrina " * 5])
def test_no_message_speaks_of_files_bytes_or_statistics(page, name):
    page.type_name(name)
    assert page["review"].text
    assert not JARGON.search(page.text)


def test_the_keyboard_reaches_every_control_and_takes_a_better_name(page):
    page.type_name("Anna")
    assert page["grade"].text == "Weak"
    ActionChains(page.browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    page.settle()
    assert page["prompt"].text == "Say “Hey Anna, turn on”"
    reached = set()
    for _ in range(16):
        ActionChains(page.browser).send_keys(Keys.TAB).perform()
        reached.add(page.browser.switch_to.active_element.text.partition("\n")[0].strip())
    assert {"Start listening", "Try a recording", "Download the firmware", "Connect"} <= reached


def test_tab_just_after_a_change_reaches_download_which_gives_the_changed_lamp(page, tmp_path):
    page.run("arguments[0].focus()", page["output"])
    keys = ActionChains(page.browser).send_keys(Keys.ARROW_DOWN, Keys.TAB, Keys.ENTER)
    assert page.download(tmp_path, press=keys.perform).name == "lamp-matilda-xiao-dimmer.uf2"


def test_the_card_and_the_files_name_say_what_is_in_it_and_forget_an_earlier_one(page, tmp_path):
    first = page.download(tmp_path)
    assert "Matilda" in page["download-notice"].text
    page.choose("board", "Adafruit Feather nRF52840 Sense")
    assert page["download-notice"].text == ""
    assert first.name == "lamp-matilda-xiao-relay.uf2"
    assert "Adafruit Feather nRF52840 Sense, with a relay on pin D5" in page["contents"].text


@pytest.mark.parametrize(
    ("board", "output", "pin", "way_in", "help_title"),
    [
        ("Seeed XIAO nRF52840 Sense", "Relay", "D0", "XIAO-SENSE", "If no drive appears"),
        ("Adafruit Feather nRF52840 Sense", "Dimmer", "D5", "FTHRSNSBOOT", "If no drive appears"),
        (NANO, "Relay", "D2", "Install the Arduino IDE", "If no port appears"),
    ],
)
def test_each_board_has_its_own_numbered_steps(page, board, output, pin, way_in, help_title):
    page.choose("board", board)
    page.choose("output", output)
    assert way_in in page.text
    assert "wakelamp flash" not in page.text
    page.unfold(help_title)
    steps = [one for one in page["steps"].find_elements(By.CSS_SELECTOR, "ol > li") if one.text]
    parts, firmware, check, wiring, trial = (one.text for one in steps)
    assert board in parts
    assert ("relay module" in parts, "LED driver" in parts) == (
        output == "Relay",
        output != "Relay",
    )
    assert "Try another cable" in firmware
    assert "Say “Matilda, turn on”" in check
    assert ("green" in check) == ("Feather" not in board)  # which has no green LED
    assert f"The output pin is {pin}." in wiring
    assert "Mains can kill" in wiring
    [picture] = [one for one in steps[3].find_elements(By.TAG_NAME, "img") if one.is_displayed()]
    assert picture.get_property("naturalWidth") > 0
    assert ("The relay clicks" in trial) == (output == "Relay")


def test_the_nano_gets_the_file_that_its_steps_name_and_that_build_makes(page, wakelamp, tmp_path):
    page.choose("board", NANO)
    file = page.download(tmp_path)
    page.unfold("Linux")
    assert f"bossac --port=PORT -U -i -e -w {file.name} -R" in page.text
    Path("lamp.toml").write_text('names = ["Matilda"]\n[hardware]\nboard = "nano-33-ble-sense"')
    assert wakelamp("build").status == 0
    assert file.read_bytes() == Path("build/firmware/lamp.bin").read_bytes()


def test_an_edited_wording_is_heard_and_saved_and_a_bad_one_says_why(page, tmp_path):
    page.unfold("What it understands")
    page["say-on"].send_keys(Keys.CONTROL, "a", Keys.NULL, "(wake|light up")
    page.wait_for_text("its brackets are empty, or do not pair up")
    assert page["prompt"].text == "Mend the wordings first"
    page["say-on"].send_keys(Keys.CONTROL, "a", Keys.NULL, "(wake|light) up\ngood morning")
    page.wait_for_text("Say “Matilda, wake up”")
    audio.write(Path("said.wav"), spoken("Matilda, good morning", "Matilda, turn off"))
    page.give(Path("said.wav"))
    page.wait_for_text("2 commands for “Matilda”")
    assert "matilda good morning" in page.text

    (folder := tmp_path / "saved").mkdir()
    saved = settings.read(page.download(folder, "download-settings"))
    assert saved.commands.model_dump(exclude_unset=True) == {
        "on": ("(wake|light) up", "good morning")
    }
    page["wordings"].find_element(By.TAG_NAME, "button").click()
    page.wait_for_text("Say “Matilda, turn on”")


@pytest.mark.usefixtures("port")
def test_a_port_that_is_no_lamp_is_said_to_be_none_and_is_closed(page):
    page.run("exchange(arguments[0])", [*b'$GPGGA,123519\n{"v":1}\n' * 20])
    page.wait_for_text("No lamp answers")
    assert (page["connect"].text, page.run("return isPortOpen")) == ("Connect", False)
    assert "Rename it" not in page.text


@pytest.mark.usefixtures("port")
def test_renaming_shows_what_it_will_change(page):
    answer_checkup(page, COUNTS)
    page.wait_for_text("From “Lena” to “Matilda”")
    assert "From 0.70 to 0.50" in page.text
    page.slide(0.7)
    assert "Stays 0.70" in page.text


@pytest.mark.usefixtures("port")
def test_renaming_a_lamp_that_does_not_learn_says_that_this_stays(page):
    answer(page, "status", "status", **STATUS, learns=False)
    answer(page, "counts", "counts", **COUNTS)
    page.wait_for_text("From “Lena” to “Matilda”")
    assert "Stays off" in page["changes"].text


@pytest.mark.usefixtures("port")
def test_the_log_shows_its_last_line_after_a_rename(page):
    wide = {"width": 1280, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", wide)

    def newest_line_shows(text):
        log(page, "name", position=0, name=text)
        page.wait_for(lambda: text in page["log"].get_property("textContent"))
        script = """
            arguments[0].closest("[role=log]").scrollIntoView();
            const { x, y, height } = arguments[0].getBoundingClientRect();
            return document.elementFromPoint(x + 5, y + height / 2) === arguments[0];
        """
        return page.run(script, page["log"].find_elements(By.TAG_NAME, "li")[-1])

    answer_checkup(page, COUNTS)
    for _ in range(20):
        log(page, "status", **STATUS)
    assert newest_line_shows("Before")
    page["rename"].click()
    answer(page, "status", "status", **STATUS)
    page.wait_for_text("other firmware")
    assert newest_line_shows("After")


@pytest.mark.usefixtures("port")
def test_a_connected_lamp_gets_the_advice_that_doctor_gives(page):
    noisy = COUNTS | {"noisy_s": 3000}
    answer_checkup(page, noisy)
    [wanted] = advice.advise(STATUS, noisy)
    page.wait_for_text(f"{wanted.problem} Try this: {wanted.remedy}")
    assert (wanted.cause, advice.summary(noisy) in page.text) == ("noise", True)
    page["check"].click()
    answer_checkup(page, COUNTS)
    page.wait_for_text("Nothing seems wrong.")


@pytest.mark.usefixtures("port")
def test_the_card_guides_a_lesson_and_says_why_one_failed(page):
    answer_checkup(page, COUNTS)
    page.wait_for(page["teach"].is_displayed)
    page.choose("lesson", "Brighter")
    page["teach"].click()
    answer(page, "teach brighter", "teaching", state="listening", takes=0)
    answer_checkup(page, COUNTS)
    page.wait_for_text("Say it three times")
    log(page, "teaching", state="refused", takes=3, reason="different")
    page.wait_for(lambda: "did not agree" in page["lesson-notice"].text)


@pytest.mark.usefixtures("port")
def test_older_firmware_is_said_to_be_so_and_gets_no_slider(page):
    answer(page, "status", "status", **STATUS)
    answer(page, "counts", "help", commands="status, profile")
    page.wait_for_text("too old to count what it hears")
    assert "Its sensitivity" not in page.text
    assert "From its own to 0.50" in page.text


@pytest.mark.parametrize("font_px", [16, 32])
@pytest.mark.usefixtures("port")
def test_it_fits_a_small_phone_with_large_text_too(page, font_px):
    answer_checkup(page, COUNTS | {"noisy_s": 3000})
    page.wait_for_text("Try this")
    phone = {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": False}
    page.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    page.browser.execute_cdp_cmd("Page.setFontSizes", {"fontSizes": {"standard": font_px}})
    page.choose("board", NANO)
    page.type_name("Wolfeschlegelsteinhausen")
    page.run("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    assert page.run(MISFITS) == []
