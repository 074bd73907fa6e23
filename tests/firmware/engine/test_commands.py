"""What the shipped model does with what people say, at the default settings, in flite's voices."""

from functools import cache

import numpy as np
import pytest

from tests.support.voices import RATE, said, scene
from wakelamp import audio
from wakelamp.audio import speak
from wakelamp.engine.binding import Engine
from wakelamp.lamp import audition
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

# The first two are tuned in the shipped model, and the others are only typed.
VOICES = {"Robert": "rms", "Lena": "slt", "Christopher": "awb", "Mr Bright": "slt"}
LIKE_NAMES = {
    "Robert": "Roger",
    "Lena": "Lisa",
    "Christopher": "Christina",
    "Mr Bright": "Mr Brown",
}

# What the shipped model gets wrong. Each still runs, and must leave this list once it passes.
KNOWN_FAULTS = {
    "test_what_is_not_a_whole_command_does_nothing": ["Christopher-NAME, come on"],
    "test_hum_as_loud_as_the_speech_changes_nothing": ["Mr Bright-120"],
    "test_speech_12_db_over_full_scale_is_heard": ["Lena"],
    "test_half_speed_is_heard": ["Christopher"],
    "test_a_name_is_heard_as_people_read_it_and_as_emulate_says_it": ["Room 101-room one oh one"],
}


@pytest.fixture(autouse=True)
def known_faults(request):
    if request.node.callspec.id in KNOWN_FAULTS.get(request.node.originalname, ()):
        request.applymarker(pytest.mark.xfail(strict=True, reason="The shipped model mishears it"))


@pytest.fixture(scope="module")
def lamp(shipped):
    return cache(lambda name, *phrases: assemble(Settings(names=[name]), shipped, phrases))


def detections(lamp, samples):
    return Engine(lamp.image).feed(np.pad(samples, (0, RATE))).detections


class Speaker:
    def __init__(self, name, lamp):
        self.name, self.voice, self._lamp = name, VOICES[name], lamp

    def says(self, text):
        return said(text.replace("NAME", self.name), self.voice, fading_s=0.15)

    def actions(self, samples):
        return [self._lamp.phrases[one.phrase].action for one in detections(self._lamp, samples)]

    def gets(self, *parts):
        """The actions for these sentences, and pauses in seconds."""
        pieces = (self.says(part) if isinstance(part, str) else part for part in parts)
        return self.actions(scene(1, *pieces, 1)[0])

    def on_and_off(self):
        """Returns them with a full scale of 1, and the speech's RMS level."""
        on, off = self.says("NAME, turn on"), self.says("NAME, turn off")
        return scene(1.5, on, 1, off, 1)[0] / 32768, np.r_[on, off].std()


@pytest.fixture(params=VOICES)
def speaker(request, lamp):
    return Speaker(request.param, lamp(request.param))


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("NAME, turn on", "on"),
        ("NAME, turn off", "off"),
        ("NAME, lights on", "on"),
        ("NAME, switch off", "off"),
        ("NAME, turn it off", "off"),
        ("NAME, turn on the light", "on"),
        ("Hey NAME, turn off the lights please", "off"),
        ("NAME, brighter", "brighter"),
        ("NAME, dim the lights", "dimmer"),
    ],
)
def test_a_command_gives_one_event_and_the_right_one(speaker, text, action):
    assert speaker.gets(text) == [action]


@pytest.mark.parametrize(
    "text",
    [
        "NAME",
        "turn on",
        "Turn on the office lights",
        "NAME, turn around",
        "NAME, hang on",
        "NAME, come on",
        "NAME, turn up",
        "NAME turned off the road",
        "NAME, turn off the TV",
        "NAME turned on the radio",
        "NAME, don't turn on",
    ],
)
def test_what_is_not_a_whole_command_does_nothing(speaker, text):
    assert speaker.gets(text) == []


def test_a_like_name_does_nothing(speaker):
    assert speaker.gets(f"{LIKE_NAMES[speaker.name]}, turn on") == []


def test_talk_after_a_command_does_not_undo_it(speaker):
    assert speaker.gets("NAME, turn off", 1, "no, I mean that one") == ["off"]


@pytest.mark.parametrize("gap_s", [0, 1])
def test_two_commands_in_a_row_are_both_obeyed_in_order(speaker, gap_s):
    assert speaker.gets("NAME, turn off", gap_s, "NAME, turn on") == ["off", "on"]


def test_a_pause_after_the_name_is_allowed(speaker):
    assert speaker.gets("NAME", 0.7, "turn on") == ["on"]


def test_a_command_straight_after_other_speech_is_obeyed(speaker):
    assert speaker.gets("it is getting dark in here", "NAME, turn on") == ["on"]


@pytest.mark.parametrize("hz", [100, 120])
def test_hum_as_loud_as_the_speech_changes_nothing(speaker, hz):
    signal, level = speaker.on_and_off()
    phase = 2 * np.pi * hz * np.arange(len(signal)) / RATE
    hum = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 9))
    assert speaker.actions(audio.to_samples(signal + hum * level / hum.std())) == ["on", "off"]


@pytest.mark.parametrize("noise", ["alarm", "fan"])
def test_an_alarm_or_a_fan_does_not_deafen_it(speaker, noise):
    signal, level = speaker.on_and_off()
    times = np.arange(len(signal)) / RATE
    if noise == "alarm":
        sound = np.sin(2 * np.pi * 2000 * times) * (times % 0.25 < 0.125) * level * np.sqrt(2)
    else:
        sound = np.convolve(np.random.default_rng(0).normal(size=len(times)), np.ones(20), "same")
        sound *= level / 3 / sound.std()
    assert speaker.actions(audio.to_samples(signal + sound)) == ["on", "off"]


def test_speech_12_db_over_full_scale_is_heard(speaker):
    signal, _ = speaker.on_and_off()
    clipped = np.clip(4 * signal / np.abs(signal).max(), -1, 1)
    assert speaker.actions(audio.to_samples(clipped)) == ["on", "off"]


def test_half_speed_is_heard(speaker):
    slow = speak.flite(f"{speaker.name}, turn off the light", speaker.voice, duration_stretch=2)
    assert speaker.gets(slow / 65536) == ["off"]


def test_where_a_frame_starts_changes_nothing(speaker):
    samples = audio.to_samples(speaker.on_and_off()[0])
    assert [speaker.actions(samples[shift:]) for shift in (70, 210, 400)] == [["on", "off"]] * 3


@pytest.mark.parametrize("text", ["good morning", "good morning sunshine", "morning sunshine"])
def test_of_phrases_that_hold_one_another_the_one_that_was_said_wins(lamp, text):
    nested = lamp("Robert", "good morning", "good morning sunshine", "morning sunshine")
    assert [*map(nested.text_of, detections(nested, scene(1, said(text), 1)[0]))] == [text]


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
    read = scene(1, said(f"{sounds}, turn on", "rms"), 1)[0]
    for samples in read, audition.say(f"{name}, turn on", {}):
        heard = map(lamp(name).text_of, detections(lamp(name), samples))
        assert [*heard] == [f"{name.lower()} turn on"]
