"""What a lamp learns by itself and is taught, and how it keeps that in flash."""

from functools import cache

import numpy as np
import pytest

from benchmarks.chip import simulator, templates
from benchmarks.chip.simulator import order, play, power_up, typed
from tests.support import learning, released
from tests.support.learning import KEEN, NAME, OFF, ON, STRICT
from tests.support.voices import said, scene, spoken
from tests.support.watching import PRESS, block_of, held, hiss, lesson, upload
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

START, LEARNT_AT, BANK_BYTES = order("P", 0), 10 * 4096, 3 * 4096
WRITTEN = order("D", LEARNT_AT) + order("D", LEARNT_AT + 2 * BANK_BYTES)
GERMAN = {
    "on": "leeshed ahn",
    "off": "ouse shall ten",
    "brighter": "feel hella",
    "dimmer": "doon klah",
}


@pytest.fixture(scope="module")
def made(lamp):
    return lambda keys=KEEN, **more: assemble(Settings(**keys, **more), lamp.model)


@pytest.fixture(scope="module")
def heard(lamp):
    """Gives the network's outputs in place of audio, which is far quicker under sanitizers."""
    engine = Engine(lamp.image)
    return lambda samples: simulator.steps(
        engine.network_outputs(frontend.network_inputs(frontend.mel_power(samples)))
    )


@pytest.fixture(scope="module")
def told(heard):
    return cache(lambda *sentences: heard(spoken(*sentences)))


@pytest.fixture(scope="module")
def later(heard):
    """The time after which a command can no longer be undone."""
    return heard(hiss(13))


def saved(result):
    return [line["templates"] for line in result.lines("learning") if line["state"] == "saved"]


def actions(result):
    return [line["action"] for line in result.lines("detection")]


def learnt_words(result):
    counts = [count for _, count in result.shown["written"]]
    return [every - others for others, every in zip(counts[::2], counts[1::2], strict=True)]


def bank_of(*lists):
    """Return the order that fills the first bank of learnt templates with these records."""
    pages = (b"\xff" * LEARNT_AT + templates.bank(*lists)).ljust(
        LEARNT_AT + 2 * BANK_BYTES, b"\xff"
    )
    return order("R", len(pages), pages)


def test_what_it_learns_outlives_a_power_cut_and_never_shows_in_the_log(run, made, heard):
    takes = [heard(one) for one in learning.gained_takes()]
    strict, everything = typed(b"sensitivity 0.4\n"), typed(b"status\nphrases\ncounts\nprofile\n")
    result = run([START, heard(learning.daily_use()), START, strict, *takes, everything], made())
    assert saved(result)[:4] == [1, 2, 2, 2]
    assert actions(result)[3:] == ["on"] * len(takes)
    fields = {key for line in result.lines("learning") for key in line}
    assert fields == {"v", "n", "ms", "event", "templates", "state"}


@pytest.mark.parametrize("is_full", [False, True], ids=["appending", "in a new bank"])
def test_a_power_cut_while_it_saves_loses_only_the_newest_template(run, made, heard, told, is_full):
    """A take that only the earlier templates bring in shows that they are left."""
    every = learning.learnt()[templates.LIST_OFFSET :]
    before = bank_of(every, *[bytes(4)] * is_full * ((BANK_BYTES - len(every) - 16) // 20))
    new = told(f"{NAME}, brighter") + heard(hiss(13))
    counted = run([before, START, order("C", 0), new, order("C", 0)], made())
    [_, (_, count)] = counted.shown["operations"]
    erased = [page for _, page in counted.shown["erased"]]
    assert (saved(counted)[-1] > 2, 13 in erased) == (True, is_full)
    cuts = [*range(1, count, count // 7), count - 1]
    take = (
        typed(b"sensitivity 0.4\n")
        + heard(learning.gained_takes()[0])
        + typed(b"sensitivity 0.9\n")
    )
    again = order("C", 0) + START + take
    result = run((before + START + order("C", cut) + new + again for cut in cuts), made())
    assert actions(result) == ["brighter", "on"] * len(cuts)


@pytest.mark.parametrize("way", ["restore", "forget", "learn = false"])
def test_learnt_templates_can_be_erased_without_a_trace(run, made, heard, way):
    erase = (
        typed(f"{way}\n".encode())
        if " " not in way
        else upload(block_of(made(STRICT, learn=False)))
    )
    take = heard(learning.gained_takes()[0])
    orders = [
        bank_of(learning.learnt()[templates.LIST_OFFSET :]),
        START,
        WRITTEN,
        take,
        erase,
        WRITTEN,
        take,
    ]
    result = run(orders, made(STRICT))
    assert ([count > 0 for count in learnt_words(result)], actions(result)) == (
        [True, False],
        ["on"],
    )


@pytest.mark.parametrize("newer", [0, 1], ids=["first bank", "second bank"])
def test_a_power_cut_at_any_moment_of_forgetting_erases_all_or_nothing(run, made, heard, newer):
    """The other bank has older templates, which would obey the take if they came back."""
    older = templates.bank(learning.learnt()[templates.LIST_OFFSET :])
    replaced = templates.bank(
        bytes(4), templates.listed([templates.Template(7, 9, 0, 1, 8, bytes(80))])
    )
    banks = [one.ljust(BANK_BYTES, b"\xff") for one in (replaced, older)]
    pages = b"\xff" * LEARNT_AT + banks[newer] + banks[1 - newer]
    lamp, take, forget = made(STRICT), heard(learning.gained_takes()[0]), typed(b"forget\n")
    before = order("R", len(pages), pages) + START

    def cut_at(operation):
        return before + order("C", operation) + forget + order("C", 0) + START + WRITTEN

    whole = run([before, WRITTEN, cut_at(0)], lamp)
    [_, (_, count)], [full, left] = whole.shown["operations"], learnt_words(whole)
    assert (count > 2, full > 0, left) == (True, True, 0)
    first, *later = learnt_words(run(map(cut_at, range(1, count + 1)), lamp))
    assert (first, set(later)) == (full, {0})  # the first write voids only the older bank
    again = run([cut_at(1), take, forget, WRITTEN], lamp)
    assert (actions(again), learnt_words(again)[1]) == ([], 0)


def test_the_status_says_whether_it_learns(run, made):
    status = typed(b"status\n")
    result = run([START, status, upload(block_of(made(learn=False))), status], made())
    assert [line["learns"] for line in result.lines("status")] == [True, False]


def test_a_lamp_that_may_not_learn_writes_no_template(run, made, told, later):
    result = run([START, told(ON), later, WRITTEN], made(learn=False))
    assert (actions(result), learnt_words(result)) == (["on"], [0])


def test_a_muted_lamp_learns_nothing_not_even_the_command_before(run, made, later):
    muted = [typed(b"mute on\n"), play(spoken(OFF)), typed(b"mute off\n"), later]
    result = run([power_up(), play(spoken(ON)), *muted, WRITTEN], made())
    assert (actions(result), learnt_words(result)) == (["on"], [0])


def test_a_command_that_the_button_undoes_is_not_learnt(run, made, later):
    orders = [power_up(), play(spoken(ON)), play(hiss(1))]
    assert [saved(run([*orders, *more, later], made())) for more in ([], [PRESS])] == [[1, 2], []]


@pytest.mark.parametrize(("light", "wanted"), [("off", [1, 2]), ("on", [])])
def test_the_button_confirms_a_near_miss_of_what_it_does(run, made, later, light, wanted):
    orders = [power_up(), typed(f"light {light}\n".encode()), play(learning.near_miss()), PRESS]
    result = run([*orders, later], made(STRICT))
    assert (actions(result), saved(result)) == ([], wanted)


def test_a_worn_flash_is_reported_and_the_lamp_still_obeys(run, made, told, later):
    result = run([START, order("X", 0), told(ON), later, told(OFF)], made())
    assert {line["reason"] for line in result.lines("learning")} == {"flash_worn"}
    assert actions(result) == ["on", "off"]


def test_pages_that_hold_anything_are_no_templates(run, made, told):
    random = np.random.default_rng(0)
    result = run([bank_of(*(random.bytes(600) for _ in range(5))), START, told(ON)], made())
    assert actions(result) == ["on"]


def console_lesson(told, key, text):
    return typed(f"teach {key}\n".encode()) + told(*[text] * 3)


@pytest.mark.parametrize("name", [NAME, "Katarina"], ids=["typed name", "taught name"])
def test_four_taught_commands_outlive_a_power_cut_beside_the_typed_ones(run, made, told, name):
    lessons = ({} if name == NAME else {"name": name}) | GERMAN
    taught = [console_lesson(told, *one) for one in lessons.items()]
    commands = [told(f"{name}, {text}") for text in (*GERMAN.values(), "turn off")]
    ignored = told(GERMAN["on"], f"Benjamin, {GERMAN['on']}", f"{name}, good morning")
    result = run([START, *taught, START, *commands, ignored], made({"names": (NAME,)}))
    states = [line["state"] for line in result.lines("teaching")]
    assert states == ["listening", "take", "take", "learned"] * len(lessons)
    assert actions(result) == [*GERMAN, "off"]


def test_three_presses_and_a_hold_teach_on_until_a_restore(run, made, told):
    said = told(f"{NAME}, {GERMAN['on']}")
    orders = [
        power_up(),
        said,
        PRESS + lesson(*[GERMAN["on"]] * 3),
        said,
        typed(b"restore\n"),
        said,
    ]
    assert actions(run(orders, made({"names": (NAME,)}))) == ["on"]


def test_teaching_a_command_again_replaces_what_was_taught_and_learnt(run, made, told, later):
    old, new = (told(f"{NAME}, {GERMAN[key]}") for key in ("on", "off"))
    first = [console_lesson(told, "on", GERMAN["on"]), old, later, old, later]
    result = run([START, *first, console_lesson(told, "on", GERMAN["off"]), old, new], made())
    assert (saved(result)[:4], actions(result)) == ([1, 2, 2, 2], ["on"] * 3)


@pytest.mark.parametrize(
    ("orders", "reason"),
    [
        (typed(b"teach fly\n"), "no_command"),
        (typed(b"teach level\n"), "no_command"),
        (PRESS * 7 + held(hiss(1.6)), "no_command"),
        (typed(b"mute on\nteach on\n"), "muted"),
        (typed(b"teach on\n") + order("J", 20_000) + play(hiss(0.1)), "unfinished"),
    ],
    ids=["unknown", "with a number", "seven presses", "muted", "silence"],
)
def test_a_lesson_that_cannot_be_held_says_why(run, made, orders, reason):
    result = run([power_up(), orders], made(hardware={"output": "pwm"}))
    assert result.lines("teaching")[-1]["reason"] == reason


@pytest.mark.parametrize(
    ("lacking", "presses", "key"), [("on", 4, "off"), ("brighter", 6, "dimmer")]
)
def test_the_button_counts_past_a_command_that_the_lamp_lacks(
    run, made, told, lacking, presses, key
):
    lamp = made({"names": (NAME,)}, commands={lacking: []})
    taught = PRESS * (presses - 2) + lesson(*[GERMAN[key]] * 3)
    result = run([power_up(), taught, told(f"{NAME}, {GERMAN[key]}")], lamp)
    assert [line["state"] for line in result.lines("teaching")] == ["take", "take", "learned"]
    assert actions(result) == [key]


@pytest.mark.parametrize(("seconds", "reasons"), [(1.4, []), (1.6, ["no_command"])])
def test_a_lacking_command_is_refused_only_once_the_button_is_held(run, made, seconds, reasons):
    orders = [power_up(), PRESS * 3, order("B", 1), play(hiss(seconds))]
    lines = run(orders, made(commands={"on": []})).lines("teaching")
    assert [line["reason"] for line in lines] == reasons


@pytest.mark.parametrize("key", ["FanOn", "fanon"])
def test_the_console_finds_a_key_in_any_case(run, made, told, key):
    lamp = made({"names": (NAME,)}, intents={"FanOnly": "just the fan", "FanOn": "start the fan"})
    orders = [START, console_lesson(told, key, GERMAN["on"]), told(f"{NAME}, {GERMAN['on']}")]
    assert actions(run(orders, lamp)) == ["FanOn"]


def test_a_command_that_does_not_fit_is_refused_and_takes_no_others_place(run, made, told):
    keys, long = [*GERMAN, "night", "full", "sleep"], "Princess Katarina"
    lessons = [console_lesson(told, key, GERMAN["on"] if key == "on" else long) for key in keys]
    extra = assemble(
        Settings(
            names=(NAME,), hardware={"output": "pwm"}, commands={}, intents={"more": "play a song"}
        ),
        made().model,
    )
    orders = [START, *lessons, console_lesson(told, "more", long), told(f"{NAME}, {GERMAN['on']}")]
    result = run(orders, extra)
    assert (result.lines("teaching")[-1]["reason"], actions(result)) == ("no_room", ["on"])


def test_a_typed_wording_of_a_taught_command_never_overrules_the_verifier(run, made, told, later):
    use = [told(f"{NAME}, turn on"), later] * 4
    after = [START + told(f"{NAME}, {text}") for text in ("turn off", "turn on the radio")]
    orders = [START, console_lesson(told, "on", GERMAN["on"]), *use, *after]
    assert actions(run(orders, made({"names": (NAME,)}))) == ["on"] * 4 + ["off"]


def test_a_file_that_forbids_learning_overrules_the_owners_earlier_settings(run, made, told, later):
    pages = released.storage()
    orders = [order("R", len(pages), pages), START, told(f"{released.TAUGHT}, turn on"), later]
    result = run([*orders, WRITTEN], made({}, learn=False))
    assert (actions(result), learnt_words(result)) == (["on"], [0])


def test_a_near_miss_is_not_learnt_if_its_second_try_is_undone(run, made, later):
    orders = [power_up(), play(learning.near_miss()), play(spoken(ON))]
    found = [saved(run([*orders, *more, later], made(STRICT))) for more in ([], [PRESS])]
    assert found == [[1, 2], []]


def test_a_rationed_lamp_learns_though_its_power_is_often_cut(run, made, heard, later):
    old = templates.listed([templates.Template(7, 4000, 0, 1, 8, bytes(80))])
    takes = (scene(0.6, said(ON, "rms", 0.1), 0.8, noise=0.002, seed=at)[0] for at in range(96))
    result = run([bank_of(old), *(START + heard(take) + later for take in takes)], made())
    assert 2 <= len(saved(result)) <= 2 * 20


def test_forgetting_during_a_save_leaves_the_matcher_nothing(run, made, heard, told, later):
    every = learning.learnt()[templates.LIST_OFFSET :]
    full = bank_of(every, *[bytes(4)] * ((BANK_BYTES - len(every) - 16) // 20))
    saving = [order("L", 1), told(ON, ON), heard(hiss(1))]
    forget = [typed(b"mute on\nmute off\nforget\n"), order("L", 0)]
    result = run([full, START, *saving, *forget, told(OFF), later], made())
    assert (actions(result), saved(result)) == (["on", "on", "off"], [1, 2])
