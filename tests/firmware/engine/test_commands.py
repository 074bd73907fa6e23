"""What the shipped model does with what people say, at the default settings.

Each test asks for a rate over several names and flite's four voices, so that none hangs on how one
voice says one word. Training has those voices, but not these names' sentences.
"""

from functools import cache
from itertools import product

import numpy as np
import pytest

from tests.support.voices import RATE, said, scene
from wakelamp import audio
from wakelamp.audio import speak
from wakelamp.engine.binding import Engine
from wakelamp.lamp import audition
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings
from wakelamp.language.pronounce import Pronouncer

VOICES = "rms", "slt", "awb", "kal16"
# The first is tuned in the shipped model, and the others are only typed.
LIKE_NAMES = {"Robert": "Roger", "Christopher": "Christina", "Mr Bright": "Mr Brown"}
OTHER_LAMP = "Alice"


@pytest.fixture(scope="module")
def lamp(shipped):
    return cache(
        lambda name, *phrases: assemble(Settings(names=[name, OTHER_LAMP]), shipped, phrases)
    )


def detections(lamp, samples):
    return Engine(lamp.image).feed(np.pad(samples, (0, RATE))).detections


class Speaker:
    def __init__(self, name, voice, lamp):
        self.name, self.voice, self._lamp = name, voice, lamp

    def says(self, text):
        text = text.replace("NAME", self.name).replace("LIKE", LIKE_NAMES[self.name])
        return said(text, self.voice, fading_s=0.15)

    def actions(self, samples):
        return [self._lamp.phrases[one.phrase].action for one in detections(self._lamp, samples)]

    def gets(self, *parts):
        """The actions for these sentences, and pauses in seconds."""
        pieces = (self.says(part) if isinstance(part, str) else part for part in parts)
        return self.actions(scene(1, *pieces, 1)[0])

    def score(self, text):
        return Engine(self._lamp.image).feed(scene(1, self.says(text), 1)[0]).scores.max()

    def on_and_off(self):
        """Returns them with a full scale of 1, and the speech's RMS level."""
        on, off = self.says("NAME, turn on"), self.says("NAME, turn off")
        return scene(1.5, on, 1, off, 1)[0] / 32768, np.r_[on, off].std()


@pytest.fixture(scope="module")
def speakers(lamp):
    return [Speaker(name, voice, lamp(name)) for name, voice in product(LIKE_NAMES, VOICES)]


def assert_mostly(outcomes, expected, share=0.9):
    """A sentence that fails in every voice takes its group under the share."""
    wrong = [one for one in outcomes if one != expected]
    assert len(wrong) <= (1 - share) * len(outcomes), wrong


PLAIN = (
    *("NAME, turn _", "NAME, lights _", "NAME, switch _ the light", "NAME, turn it _"),
    *("NAME, put the lamp _", "NAME, _", "Hey NAME, turn _ the lights"),
)
POLITE = (
    *("NAME, please turn _ the light", "NAME, could you switch the lamp _ please"),
    *("NAME, turn _ the light, thank you", "NAME, can you turn it _ now"),
    *("NAME, uh, turn _ the light", "NAME, turn _ the night light"),
)
NAME_LAST = "turn _ the light, NAME", "lights _, NAME", "please switch it _, NAME"


@pytest.mark.parametrize("forms", [PLAIN, POLITE, NAME_LAST], ids=["plain", "polite", "name last"])
@pytest.mark.parametrize("action", ["on", "off"])
def test_everyday_wordings_give_one_event_and_the_right_one(speakers, forms, action):
    texts = [form.replace("_", action) for form in forms]
    assert_mostly([one.gets(text) for one, text in product(speakers, texts)], [action], 0.85)


@pytest.mark.parametrize(
    ("action", "texts"),
    [
        ("brighter", ["NAME, brighter", "NAME, a bit brighter please", "NAME, turn the light up"]),
        ("dimmer", ["NAME, dimmer", "NAME, dim the lights", "NAME, turn it down a little"]),
    ],
)
def test_a_dimmers_steps_are_obeyed(speakers, action, texts):
    assert_mostly([one.gets(text) for one, text in product(speakers, texts)], [action], 0.85)


@pytest.mark.parametrize(
    "texts",
    [
        ["NAME", "turn on", "Turn on the office lights", "Alexa, turn off the light"],
        ["NAME, turn around", "NAME, hang on", "NAME, come on", "NAME, turn up", "go on, NAME"],
        ["NAME turned off the road", "NAME, turn off the TV", "NAME, switch on the blender"],
        ["NAME, don't turn on", "NAME, don't turn off the light", "don't switch it on, NAME"],
    ],
    ids=["no name or no command", "near commands", "another object", "don't"],
)
def test_what_is_not_a_whole_command_does_nothing(speakers, texts):
    assert_mostly([one.gets(text) for one, text in product(speakers, texts)], [], 0.94)


def test_a_like_name_scores_less_than_the_lamps_own(speakers):
    outcomes = [one.score("LIKE, turn on") < one.score("NAME, turn on") for one in speakers]
    assert_mostly(outcomes, expected=True)


@pytest.mark.parametrize(
    ("parts", "actions"),
    [
        (("NAME, turn off", 1, "no, I mean that one"), ["off"]),
        (("it is getting dark in here", "NAME, turn on"), ["on"]),
        (("NAME", 0.7, "turn on"), ["on"]),
        (("NAME", 2.8, "turn off the light"), ["off"]),
        (("NAME", 7.5, "turn on the light"), []),
        (("NAME, turn off", "NAME, turn on"), ["off", "on"]),
        (("NAME, turn off", 1, "NAME, turn on"), ["off", "on"]),
        ((f"NAME, turn on {OTHER_LAMP}, turn off",), ["on"]),
        ((f"{OTHER_LAMP}, turn on NAME, turn off",), ["off"]),
    ],
)
def test_commands_are_found_among_pauses_talk_and_other_commands(speakers, parts, actions):
    assert_mostly([one.gets(*parts) for one in speakers], actions, 0.8)


@pytest.mark.parametrize("pause_s", [0.4, 1.5])
def test_a_short_command_after_a_longer_one_is_obeyed_at_once(shipped, pause_s):
    named, delays_s = assemble(Settings(names=["Matilda"]), shipped), []
    for voice in VOICES:
        first, second = (said(f"Matilda, {one}", voice, 0.1) for one in ("turn on", "dimmer"))
        samples = scene(0.8, first, pause_s, second)[0]
        last = detections(named, samples)[-1]
        if named.phrases[last.phrase].action == "dimmer":
            delays_s.append(last.time_s - len(samples) / RATE)
    assert len(delays_s) >= len(VOICES) - 1
    assert max(delays_s) < 0.5


def hum(hz):
    def added(signal, level):
        phase = 2 * np.pi * hz * np.arange(len(signal)) / RATE
        sound = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9))
        return signal + sound * level / sound.std()

    return added


def alarm(signal, level):
    times = np.arange(len(signal)) / RATE
    return signal + np.sin(2 * np.pi * 2000 * times) * (times % 0.25 < 0.125) * level * np.sqrt(2)


def fan(signal, level):
    sound = np.convolve(np.random.default_rng(0).normal(size=len(signal)), np.ones(20), "same")
    return signal + sound * level / 3 / sound.std()


def clipping(signal, _):
    """Takes it 12 dB over full scale."""
    return np.clip(4 * signal / np.abs(signal).max(), -1, 1)


@pytest.mark.parametrize("change", [hum(100), hum(120), alarm, fan, clipping])
def test_loud_hum_an_alarm_a_fan_or_clipping_changes_little(speakers, change):
    heard = [one.actions(audio.to_samples(change(*one.on_and_off()))) for one in speakers]
    assert_mostly(heard, ["on", "off"], 0.8)


@pytest.mark.parametrize("stretch", [2, 2 / 3], ids=["half speed", "one and a half times"])
def test_slow_and_quick_speech_is_heard(speakers, stretch):
    def heard(one):
        text = f"{one.name}, turn off the light"
        return one.gets(speak.flite(text, one.voice, duration_stretch=stretch) / 65536)

    assert_mostly([*map(heard, speakers)], ["off"], 0.8)


def test_where_a_frame_starts_seldom_changes_anything(speakers):
    shifted = product(speakers, (70, 210, 400))
    heard = [one.actions(audio.to_samples(one.on_and_off()[0])[shift:]) for one, shift in shifted]
    assert_mostly(heard, ["on", "off"])


@pytest.mark.parametrize("text", ["good morning", "good morning sunshine", "morning sunshine"])
def test_of_phrases_that_hold_one_another_the_one_that_was_said_wins(lamp, text):
    nested = lamp("Robert", "good morning", "good morning sunshine", "morning sunshine")
    heard = (detections(nested, scene(1, said(text, voice), 1)[0]) for voice in VOICES)
    assert_mostly([[one.text for one in own] for own in heard], [text], 0.75)


@pytest.mark.parametrize(
    ("name", "sounds"),
    [
        ("J.A.R.V.I.S.", "Jarvis"),
        ("Room 101", "room one oh one"),
        ("Henry VIII", "Henry the eighth"),
        ("LED lamp", "L E D lamp"),
        ("Saoirse", "Sursha"),
    ],
)
def test_a_name_is_heard_as_people_read_it_and_as_emulate_says_it(lamp, name, sounds):
    read = [scene(1, said(f"{sounds}, turn on", voice), 1)[0] for voice in VOICES]
    takes = *read, audition.say(f"{name}, turn on", Pronouncer())
    heard = [[one.text for one in detections(lamp(name), samples)] for samples in takes]
    assert_mostly(heard, [f"{name.lower()} turn on"], 0.79)
