"""The page runs the command line's rules in another Python. Both must give the same answers."""

import json
from pathlib import Path

import pytest

from tests.host_tools.web.test_cards import STATUS
from tests.support.pages import JARGON, PATIENCE_S, served
from tests.support.stand_ins import logged
from tests.support.voices import spoken
from tests.support.watching import block_of
from wakelamp import audio
from wakelamp.device.configuring import next_command
from wakelamp.errors import InputError
from wakelamp.grammar import phrase_list
from wakelamp.lamp import review
from wakelamp.lamp.definition import configure
from wakelamp.lamp.settings import Settings, load
from wakelamp.web import bundle, page
from wakelamp.web.browser import messages

NAMES = (
    "Robert", "lena", "Odessa", "Anna", "Max", "Al", "Hey Jarvis", "Computer", "New York",
    "Saoirse", "Zorblatt", "O'Brien", "D\N{RIGHT SINGLE QUOTATION MARK}Artagnan", "Mary-Jane",
    "Room 101", "21st", "2.0", "1,000", "007", "the 80s", "R2D2", "C3PO", "Henry VIII", "Malcolm X",
    "J.A.R.V.I.S.", "U.K.", "H.A.L.", "LED lamp", "BBC", "ROBERT", "Hey MAX", "Dr Who", "Mary St",
    "No. 5", "José", "Zoë", "Küche", "Marßina", "Łukasz", "Dvořák", "Nguyễn", "Çağla", "Ștefan",
    "Győző", "Þórunn", "João", "Søren", "Niño", "François", "Jose\N{COMBINING ACUTE ACCENT}",
    "\N{FULLWIDTH LATIN CAPITAL LETTER O}scar", "Room \N{ARABIC-INDIC DIGIT SEVEN}", "Наташа",
    "小爱同学", "Tom & Jerry", "Xqzt", "...", "Lamp \N{ELECTRIC LIGHT BULB}", "a\tb", 'Say "when"',
    "Lu\N{ZERO WIDTH SPACE}na", "<img src=x onerror=alert(1)>", "na" * 40, "__proto__",
    "constructor",
)  # fmt: skip
START = """
    const [{ startPython }, { bytesOf, fetched }] =
        await Promise.all([import("./calls.js"), import("./assets.js")]);
    const facts = await (await fetched("facts.json")).json();
    window.python = startPython(facts, await bytesOf("engine.wasm"), await bytesOf("model.bin"));
"""
CALL = "return JSON.stringify(await python(...arguments).catch((error) => error.message))"
HEAR = """
    const [{ Engine }, { bytesOf, fromHex }] =
        await Promise.all([import("./engine.js"), import("./assets.js")]);
    const found = [];
    const listener = { step() {}, name() {}, candidate() {}, event: (one) => found.push(one) };
    const [code, model] = await Promise.all(["engine.wasm", "model.bin"].map(bytesOf));
    const engine = await Engine.create(code, model, listener);
    engine.start(fromHex(arguments[0]));
    engine.feed(Float32Array.from(new Int16Array(fromHex(arguments[1]).buffer), (x) => x / 32768));
    const detections = found.filter((one) => one.counts);
    return detections.map((one) => [one.timeS, one.phrase, one.action, one.score]);
"""

SETTINGS = Settings(
    commands={"on": ["wake up", "Good morning"], "dimmer": [], "night": "bed time"},
    pronunciations={"zorblatt": ["Z AO R B L AA T"], "lena": "L EY N AH"},
)


@pytest.fixture(scope="module")
def python(browser):
    with served(page.files(SETTINGS)) as url:
        browser.set_script_timeout(PATIENCE_S)
        browser.get(f"{url}CREDITS.txt")
        browser.execute_script(START)
        yield lambda *call: json.loads(browser.execute_script(CALL, *call))


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_a_name_is_read_graded_and_refused_as_the_command_line_does(python, name):
    [found] = review.review([name], SETTINGS.pronouncer(), share_a_lamp=False)
    wanted, given = json.loads(json.dumps(review.record(found))), python("check_name", name)
    for key in "grade", "refusal", "pronunciations", "guesses", "better":
        assert given[key] == wanted[key]
    assert not JARGON.search(given["because"])
    # The page has only the commoner pairs of words.
    near, wanted_near = (one["near_per_million"] or 0 for one in (given, wanted))
    assert near == pytest.approx(wanted_near, rel=0.05, abs=2)


def choices(name="Robert", sensitivity=0.5, output="relay", commands=None):
    chosen = {"name": name, "sensitivity": sensitivity, "output": output}
    return chosen | {"board": SETTINGS.hardware.board, "commands": commands or {}}


@pytest.mark.parametrize(
    "chosen",
    [
        choices(),  # which is tuned
        choices("Lena", 0, "pwm"),  # and this was, but for another pronunciation
        choices("Küche 101", 0.73),
        choices("Alexandrina Wilhelmina Theodora Maximiliana of Bohemia", 1),
        choices("777777777 777777777"),
        choices("Odessa", commands={"off": ["(go;now) to [sleep|bed]", "Café's shut"], "on": []}),
        choices(commands={"off": ["wake (up|now)"]}),
        choices(output="pwm", commands={"level": ["level {10..50,10:percent}", "{half:percent}"]}),
    ],
    ids=lambda chosen: ascii([*chosen.values()]),
)
def test_a_lamp_has_the_phrases_or_the_refusal_that_its_lamp_toml_gets(python, chosen, lamp_toml):
    lamp_toml(python("make_lamp_toml", chosen))
    written = load()
    assert (written.names, written.sensitivity) == ((chosen["name"],), chosen["sensitivity"])
    assert written.pronunciations == SETTINGS.pronunciations
    given = python("compile_phrases", chosen)
    try:
        lamp = configure(written, None, ())
        assert lamp.image
    except InputError as error:
        wanted = messages.plain(str(error))
    else:
        wanted = phrase_list(lamp.phrases, lamp.model.description.decoding).hex()
        given = given if isinstance(given, str) else given["phrase_list"]
    assert given == wanted


@pytest.mark.parametrize("learns", [False, True])
def test_renaming_never_turns_learning_on(python, learns):
    python("console", "start_job", "rename", choices())
    lamp = configure(SETTINGS.model_copy(update={"names": ("Robert",), "learn": learns}), None, ())
    wanted = block_of(lamp)
    status = STATUS | {"wiring_crc": 1, "learns": learns}
    status["model_hash"] = lamp.model.description.model_hash
    for line in logged(1, "status", **status), logged(2, "settings", state="ready", bytes=0):
        python("console", "read_line", line.decode())
    # The block begins with its checksum.
    assert python("console", "job_state") == {"command": next_command(wanted, 0)}


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ({"on": ["lights (on"]}, "“lights (on” (under “on”): its brackets are empty"),
        ({"on": ["[please]"]}, "all its words may be left out"),
        ({"on": ["hello / hi"]}, "it looks like several wordings. Give each a line of its own."),
        ({"level": ["dim it"]}, "“dim it” (under “level”) must always have a number"),
        ({"on": ["xqzt"]}, "cannot be pronounced in English. Spell 'xqzt' as it sounds."),
        ({"on": ["hello " * 40]}, "(under “on”) is too long. Shorten it."),
        ({"on": ["hello"] * 1001}, "“on” has too many wordings."),
        ({"off": ["wake up"]}, "(under “off”) sounds the same as “wake up” (under “on”)."),
        ({key: [] for key, _ in SETTINGS.commands}, "Every box is empty."),
    ],
)  # fmt: skip
def test_a_bad_wording_is_refused_in_a_visitors_words(python, commands, message):
    assert message in python("compile_phrases", choices(commands=commands))


def test_the_engine_gives_the_host_engines_scores(python, browser, wakelamp, lamp_toml):
    lamp_toml(python("make_lamp_toml", choices("Matilda")))
    audio.write(Path("said.wav"), samples := spoken("Matilda, wake up", "Matilda, turn off"))
    phrases = python("compile_phrases", choices("Matilda"))["phrase_list"]
    heard = browser.execute_script(HEAR, phrases, samples.tobytes().hex())
    records = wakelamp("detect", "said.wav", "--json").records
    assert heard == [[one["time_s"], one["phrase"], one["action"], one["score"]] for one in records]
    assert len(heard) == 2


def test_common_words_and_pairs_that_sound_alike_are_listed(python):
    assert {"dallas", "at us"} <= set(python("check_name", "Alice")["sounds_like"])


def test_a_damaged_line_of_the_log_is_dropped(python):
    start = '{"v":1,"n":7,"ms":2871,"event":"relay",'
    assert (
        python("console", "read_line", start + '"on":true,"cause":"voice"}')["words"]
        == "relay ON  (voice)"
    )
    assert [python("console", "read_line", start + end) for end in ('"on":tr', '"on":true}')] == [
        None,
        None,
    ]


def test_a_rule_that_needs_a_library_which_the_page_lacks_is_named(monkeypatch):
    monkeypatch.setattr(bundle, "ENTRY", ("wakelamp.lamp.streaming", "with_tail"))
    with pytest.raises(ImportError, match="would need numpy"):
        bundle.script()


def test_a_page_keeps_the_language_of_its_lamp_toml(browser, lamp_toml):
    """It comes last, since it takes the browser from the other tests' page."""
    chosen = choices("Jürgen", commands={"on": ["[die] Stehlampe anknipsen"]})
    with served(page.files(Settings(language="de"))) as url:
        browser.set_script_timeout(PATIENCE_S)
        browser.get(f"{url}CREDITS.txt")
        browser.execute_script(START)
        written, given = (
            json.loads(browser.execute_script(CALL, call, chosen))
            for call in ("make_lamp_toml", "compile_phrases")
        )
    lamp_toml(written)
    lamp = configure(load(), None, ())
    assert lamp.phrases[1].text == "jürgen licht aus"
    assert given["phrase_list"] == phrase_list(lamp.phrases, lamp.model.description.decoding).hex()
