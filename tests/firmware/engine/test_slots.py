"""Slots, intents and a group's name, through the search, on logits that the tests make up."""

from dataclasses import replace

import numpy as np
import pytest
from wakelamp._engine import lib

from tests.support.logits import LABELS, SCALE, clearly
from wakelamp.engine import verifier
from wakelamp.engine.binding import Engine
from wakelamp.engine.decoding import Decoding
from wakelamp.engine.layers import search_only
from wakelamp.image import pack
from wakelamp.lamp.definition import wanted_phrases
from wakelamp.lamp.settings import Settings
from wakelamp.language.numbers import cardinal
from wakelamp.language.phrases import PHONEMES, labels
from wakelamp.language.pronounce import pronunciations

LISTS = {
    "size": ["Small", "large", "twelve ounce"],
    "drink": ["latte", "iced latte", "tea"],
    "extra": {"[some] milk": "milk", "two sugars": 2},
}
ORDER = "(brew|get me) a [{size}] {drink} [with {extra}]"


class Lamp:
    def __init__(self, decoding=None, **settings):
        self.phrases = wanted_phrases(Settings(**settings))
        network = replace(search_only(SCALE), verifier=verifier.untrained(len(LABELS)))
        self.engine = Engine(pack(replace(network, decoding=decoding or Decoding()), self.phrases))

    def candidates(self, text):
        """A comma is a pause of 0.6 s."""
        parts = [labels(pronunciations(part)[0]) for part in text.split(",")]
        said = (" - " * 20).join(" ".join(PHONEMES[at - 1] for at in part) for part in parts)
        return self.engine.align(clearly(said + " -" * 40)).alignments

    def meaning(self, one):
        if one["is_unlisted"]:
            return "unlisted"
        return self.phrases[one["phrase"]].action, self.engine.slots(one)

    def hears(self, text):
        return self.meaning(self.candidates(text)[-1])


@pytest.fixture(scope="module")
def dimmer():
    return Lamp(hardware={"output": "pwm"})


@pytest.fixture(scope="module")
def coffee():
    return Lamp(names=[], intents={"order": ORDER}, lists=LISTS)


def test_a_dimmer_takes_every_level_and_every_timer(dimmer):
    for number in range(101):
        assert dimmer.hears(f"Robert {cardinal(number)} percent") == ("level", {"percent": number})
    for number in range(1, 100):
        said = f"Robert turn off in {cardinal(number)} minutes"
        assert dimmer.hears(said) == ("timer", {"minutes": number})


@pytest.mark.parametrize(
    ("said", "meaning"),
    [
        ("set it to forty", ("level", {"percent": 40})),
        ("dim the lights to a hundred percent please", ("level", {"percent": 100})),
        ("half brightness", ("level", {"percent": 50})),
        ("switch the lamp off in an hour", ("timer", {"minutes": 60})),
        ("set a timer for half an hour", ("timer", {"minutes": 30})),
        ("turn off, in one minute", ("timer", {"minutes": 1})),
        ("turn off", ("off", {})),
        ("two hundred percent", "unlisted"),
        ("turn off in twenty hours", "unlisted"),
    ],
)
def test_a_dimmer_takes_numbers_as_people_say_them(dimmer, said, meaning):
    assert dimmer.hears(f"Robert {said}") == meaning


@pytest.mark.parametrize(
    ("said", "number"),
    [
        ("minus fifteen", -15),
        ("three hundred and fifty", 350),
        ("three fifty", 350),
        ("two oh five", 205),
        ("a thousand", 1000),
        ("twelve hundred", 1200),
        ("one thousand two hundred and ten", 1210),
    ],
)
def test_a_range_is_said_in_several_ways(said, number):
    oven = Lamp(names=[], intents={"heat": "heat to {-20..1500,5:degrees} degrees"})
    assert oven.hears(f"heat to {said} degrees") == ("heat", {"degrees": number})


@pytest.mark.parametrize("wording", ["thirty", "30", "{30..30:minutes}"])
def test_a_number_that_is_not_listed_wins_over_one_that_is(wording):
    timer = Lamp(intents={"timer": f"set a timer for {wording} minutes"})
    assert timer.hears("Robert set a timer for thirty minutes")[0] == "timer"
    for other in ("three", "thirteen", "forty", "thirty five", "thirty thousand"):
        assert timer.hears(f"Robert set a timer for {other} minutes") == "unlisted"


def test_commands_that_differ_in_a_number_are_not_doubted_for_it():
    timers = Lamp(intents={key: f"set a timer for {key} minutes" for key in ("fifteen", "fifty")})
    for key in ("fifteen", "fifty"):
        one = timers.candidates(f"Robert set a timer for {key} minutes")[-1]
        assert timers.meaning(one) == (key, {})
        assert one["rival_lead"] > 10 * lib.WL_SCORE_ONE


def test_each_number_of_a_sentence_has_its_own_slot_and_its_own_competitors():
    fan = Lamp(intents={"run": "speed {1..3:speed} for {10..60,10:minutes} minutes"})
    assert fan.hears("Robert speed two for forty minutes") == ("run", {"speed": 2, "minutes": 40})
    assert fan.hears("Robert speed nine for forty minutes") == "unlisted"
    assert fan.hears("Robert speed two for fourteen minutes") == "unlisted"


@pytest.mark.parametrize(
    ("said", "slots"),
    [
        ("brew a tea", {"drink": "tea"}),
        ("get me a small iced latte", {"size": "Small", "drink": "iced latte"}),
        ("brew a latte with milk", {"drink": "latte", "extra": "milk"}),
        (
            "brew a twelve ounce tea with two sugars",
            {"size": "twelve ounce", "drink": "tea", "extra": 2},
        ),
    ],
)
def test_a_slot_has_its_entry_as_typed_and_is_absent_unless_it_was_said(coffee, said, slots):
    [one] = coffee.candidates(said)
    assert (coffee.meaning(one), one["text"].decode()) == (("order", slots), said)


def test_an_intent_that_may_go_on_waits_through_a_hesitation(coffee):
    [one] = coffee.candidates("brew a latte, with, some milk")
    assert coffee.meaning(one) == ("order", {"drink": "latte", "extra": "milk"})


def test_only_an_intent_that_may_go_on_is_late(coffee, dimmer):
    def delay(lamp, text):
        said = " ".join(PHONEMES[at - 1] for at in labels(pronunciations(text)[0]))
        last = lamp.engine.decode(clearly(said + " -" * 50)).scored[-1]
        return last.step - last.last

    assert delay(dimmer, "Robert turn off") < 10
    assert delay(coffee, "brew a tea with milk") < 10
    assert delay(coffee, "brew a tea") >= 30


def test_the_groups_name_serves_beside_each_lamps_own():
    lamp = Lamp(group="All lamps")
    for said, text in (
        ("Robert turn off", "robert turn off"),
        ("all lamps turn off", "all lamps turn off"),
        ("turn off all lamps", "all lamps turn off"),
    ):
        one = lamp.candidates(said)[-1]
        assert (lamp.meaning(one), one["text"].decode()) == (("off", {}), text)
        assert one["is_group"] == ("all" in said)


def test_each_of_three_hundred_commands_is_heard_with_few_live_paths():
    things = "door", "window", "blind", "fan", "heater"
    things += "pump", "valve", "camera", "speaker", "curtain"
    texts = [
        f"{verb} the {room} {thing}"
        for verb in ("open", "close", "start", "stop", "check", "lock")
        for room in ("kitchen", "bedroom", "garage", "office", "cellar")
        for thing in things
    ]
    lamp = Lamp(Decoding(most_paths=64), intents={text: text for text in texts})
    for text in np.random.default_rng(0).permutation(texts)[:60]:
        assert lamp.hears(f"Robert {text}") == (text, {})


def test_a_long_sentence_does_not_crowd_out_the_start_of_the_next(dimmer):
    said = "Robert could you please switch the lamp off in seventy seven minutes, Robert turn on"
    assert dimmer.hears(said) == ("on", {})
