"""Arriving, coming back, and losing the network. Each test loads the page afresh."""

from pathlib import Path
from threading import Event

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from tests.support.pages import PATIENCE_S, Page, served
from tests.support.voices import spoken
from wakelamp import audio
from wakelamp.lamp.settings import Settings, read
from wakelamp.web.page import files

NO_SERIAL = "delete Navigator.prototype.serial"
FEATHER = "Adafruit Feather nRF52840 Sense"
CHOSEN = "Zoë & Co", "0.73", FEATHER, "Dimmer"
LOADED = "return performance.getEntriesByType('resource').map((one) => one.name)"


def shown(page):
    page.unfold("Sensitivity")
    menus = (Select(page[menu]).first_selected_option.text for menu in ("board", "output"))
    return page["name"].get_property("value"), page["sensitivity-shown"].text, *menus


def test_a_reload_going_back_and_a_link_keep_the_choices(browser, url):
    page = Page(browser, url, waits=False)
    page.wait_for(lambda: Select(page["board"]).options)
    page["name"].send_keys(Keys.CONTROL, "a", Keys.NULL, CHOSEN[0])
    page.slide(0.73)
    page.choose("board", FEATHER)
    page.choose("output", "Dimmer")
    link = browser.current_url
    browser.refresh()
    assert shown(page) == CHOSEN
    page.unfold("What it understands")
    page["say-off"].send_keys(Keys.CONTROL, "a", Keys.NULL, "good night\nbye")
    browser.get(f"{url}CREDITS.txt")
    browser.back()
    assert (shown(page), page["say-off"].get_property("value")) == (CHOSEN, "good night\nbye")
    browser.get("about:blank")
    browser.get(link)
    assert shown(page) == CHOSEN

    browser.get(f"{url}#name=Odessa&board=toaster&sensitivity=7")
    page.wait_for_text("This link's choice for “sensitivity” and “board” cannot be used here")
    assert shown(page) == ("Odessa", "0.50", "Seeed XIAO nRF52840 Sense", "Relay")


def test_what_is_chosen_and_dropped_while_it_loads_counts(browser, made):
    facts, arrived = made["facts.json"], Event()
    audio.write(Path("early.wav"), spoken("Matilda, brighter"))
    with served(made | {"facts.json": lambda: arrived.wait(PATIENCE_S) and facts()}) as url:
        page = Page(browser, url, NO_SERIAL, waits=False)
        page["name"].send_keys(Keys.CONTROL, "a", Keys.NULL, "Matilda")
        page.slide(0.6)
        Select(page["output"]).select_by_value("pwm")
        page.give(Path("early.wav"))
        while_loading = page.text
        arrived.set()
        page.settle()
        assert shown(page)[:2] == ("Matilda", "0.60")
        assert "Waiting for the page to load" in while_loading
        page.wait_for_text("1 command for “Matilda”")
        assert page["light"].text == "On, 20%"
        assert "Chrome or Edge" in page["serial-notice"].text


def test_it_loads_nothing_from_elsewhere_and_then_needs_no_network(browser, made, tmp_path):
    with served(made) as url:
        page = Page(browser, url)
        page.wait_for(lambda: sum("program-" in one for one in page.run(LOADED)) == 3)
        assert [one for one in page.run(LOADED) if not one.startswith(url)] == []
    page.type_name("Matilda")
    page.set_microphone("granted")
    page["listen"].click()
    page.wait_for(lambda: "matilda turn o" in page["events"].text or "rror" in page.text)
    assert page["sound-notice"].text == ""
    page["listen"].click()
    page.choose("board", FEATHER)
    assert page.download(tmp_path).name == "lamp-matilda-feather-relay.uf2"


def test_a_makers_intents_need_no_name_and_are_saved_whole(browser, tmp_path):
    fan = Settings(
        names=[],
        intents={"fan speed": "please (set|put) the {room} fan to {pace} [for the whole evening]"},
        lists={"room": ["kitchen", "bedroom"], "pace": {"slow": 1, "very fast": 5}},
    )
    own = {name: make for name, make in files(fan).items() if not name.startswith("program-")}
    with served(own) as url:
        page = Page(browser, url)
        assert page["prompt"].text == "Say “please set the kitchen fan to slow”"
        page.type_name("Matilda")  # for which the page compiles them itself
        audio.write(Path("fan.wav"), spoken("Matilda, please set the bedroom fan to very fast"))
        page.give(Path("fan.wav"))
        page.wait_for_text("1 command for “Matilda”")
        assert "fan speed, room bedroom, pace 5" in page.text
        saved = read(page.download(tmp_path, "download-settings"))
    assert (saved.intents, saved.lists, saved.has_lamp_commands) == (fan.intents, fan.lists, False)
