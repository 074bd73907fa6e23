"""The page runs the command line's rules in another Python. Both must give the same answers."""

import json

import pytest

from tests.support.pages import served
from wakelamp.errors import InputError
from wakelamp.grammar import phrase_list
from wakelamp.lamp import review
from wakelamp.lamp.definition import configure
from wakelamp.lamp.settings import Settings
from wakelamp.web import bundle, page

NAMES = (
    "Robert", "lena", "Odessa", "Anna", "Max", "Al", "Hey Jarvis", "Computer", "New York",
    "Saoirse", "Zorblatt", "O'Brien", "D\N{RIGHT SINGLE QUOTATION MARK}Artagnan", "Mary-Jane",
    "Room 101", "21st", "2.0", "1,000", "007", "the 80s", "R2D2", "C3PO", "Henry VIII", "Malcolm X",
    "J.A.R.V.I.S.", "U.K.", "H.A.L.", "LED lamp", "BBC", "ROBERT", "Hey MAX", "Dr Who", "Mary St",
    "No. 5", "José", "Zoë", "Küche", "Marßina", "Łukasz", "Dvořák", "Nguyễn", "Çağla", "Ștefan",
    "Győző", "Þórunn", "João", "Søren", "Niño", "François", "Jose\N{COMBINING ACUTE ACCENT}",
    "\N{FULLWIDTH LATIN CAPITAL LETTER O}scar", "Room \N{ARABIC-INDIC DIGIT SEVEN}", "Наташа",
    "小爱同学", "Tom & Jerry", "Xqzt", "...", "Lamp \N{ELECTRIC LIGHT BULB}", "a\tb", 'Say "when"',
    "Lu\N{ZERO WIDTH SPACE}na", "<img src=x onerror=alert(1)>", "na" * 40,
)  # fmt: skip
START = """
    const [{ startPython }, { bytesOf, fetched }] =
        await Promise.all([import("./calls.js"), import("./files.js")]);
    const facts = await (await fetched("facts.json")).json();
    window.python = startPython(facts, await bytesOf("engine.wasm"), await bytesOf("model.bin"));
"""
CALL = "return JSON.stringify(await python(...arguments).catch((error) => error.message))"

SETTINGS = Settings(
    commands={"on": ["wake up", "Good morning"], "dimmer": [], "night": "bed time"},
    pronunciations={"zorblatt": ["Z AO R B L AA T"], "lena": "L EY N AH"},
)


@pytest.fixture(scope="module")
def python(browser):
    with served(page.files(SETTINGS)) as url:
        browser.set_script_timeout(100)
        browser.get(f"{url}CREDITS.txt")
        browser.execute_script(START)
        yield lambda *call: json.loads(browser.execute_script(CALL, *call))


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_name_is_read_graded_and_refused_as_the_command_line_does(python, name):
    [found] = review.review([name], SETTINGS.lexicon, share_a_lamp=False)
    wanted, given = json.loads(json.dumps(review.record(found))), python("check_name", name)
    for key in "grade", "refusal", "pronunciations", "guesses", "better":
        assert given[key] == wanted[key]
    # The page has only the commoner pairs of words.
    near, wanted_near = (one["near_per_million"] or 0 for one in (given, wanted))
    assert near == pytest.approx(wanted_near, rel=0.05, abs=2)


@pytest.mark.parametrize(
    ("name", "sensitivity", "output"),
    [
        ("Robert", 0.5, "relay"),  # which is tuned
        ("Lena", 0, "pwm"),  # and this was, but for another pronunciation
        ("Küche 101", 0.73, "relay"),
        ("Alexandrina Wilhelmina Theodora Maximiliana of Bohemia", 1, "relay"),
        ("777777777 777777777", 0.5, "relay"),
    ],
)
def test_a_lamp_has_the_command_lines_phrases_or_its_refusal(python, name, sensitivity, output):
    hardware = SETTINGS.hardware.model_copy(update={"output": output})
    changes = {"names": (name,), "sensitivity": sensitivity, "hardware": hardware}
    choices = {"name": name, "sensitivity": sensitivity, "board": hardware.board, "output": output}
    given = python("compile_phrases", choices)
    try:
        lamp = configure(SETTINGS.model_copy(update=changes), None, ())
        assert lamp.image
    except InputError as error:
        wanted = str(error).removeprefix("lamp.toml: names[0] ")
    else:
        wanted = phrase_list(lamp.phrases, lamp.model.description.decoding).hex()
        given = given["phrase_list"]
    assert given == wanted


def test_common_words_and_pairs_that_sound_alike_are_listed(python):
    assert {"dallas", "at us"} <= set(python("check_name", "Alice")["sounds_like"])


def test_a_damaged_line_of_the_log_is_dropped(python):
    start = '{"v":1,"n":7,"ms":2871,"event":"relay",'
    assert python("read_line", start + '"on":true,"cause":"voice"}')["words"] == "relay ON  (voice)"
    assert [python("read_line", start + end) for end in ('"on":tr', '"on":true}')] == [None, None]


def test_a_rule_that_needs_a_library_which_the_page_lacks_is_named(monkeypatch):
    monkeypatch.setattr(bundle, "ENTRY", ("wakelamp.lamp.streaming", "with_tail"))
    with pytest.raises(ImportError, match="would need numpy"):
        bundle.script()
