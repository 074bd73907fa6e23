"""Talking to the drawn lamp, and giving it recordings, as a visitor does."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

from tests.support.voices import RATE, save, spoken
from wakelamp import audio
from wakelamp.engine.binding import Engine
from wakelamp.lamp import model
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.settings import Settings

DROP = """
    const dataTransfer = new DataTransfer();
    for (const [name, hex] of arguments) {
        dataTransfer.items.add(new File([Uint8Array.fromHex(hex)], name));
    }
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
"""
# As in Firefox, whose contexts take a microphone only at the device's rate.
ONE_RATE = """
    const { createMediaStreamSource } = AudioContext.prototype;
    AudioContext.prototype.createMediaStreamSource = function (stream) {
        if (this.sampleRate !== 16000) return createMediaStreamSource.call(this, stream);
        AudioContext.prototype.createMediaStreamSource = createMediaStreamSource;
        throw new DOMException("", "NotSupportedError");
    };
"""
BREAK_ONCE = """
    const { addModule } = Worklet.prototype;
    Worklet.prototype.addModule = async () => {
        Worklet.prototype.addModule = addModule;
        throw new DOMException("Unable to load a worklet's module.", "AbortError");
    };
"""
COUNT_DECODINGS = """
    const { decodeAudioData } = BaseAudioContext.prototype;
    window.decodings = 0;
    OfflineAudioContext.prototype.decodeAudioData = function (bytes) {
        decodings++;
        return decodeAudioData.call(this, bytes);
    };
"""
OPEN_MICROPHONES = "return streams.filter((one) => one.active).length"


def start_scripted(page):
    page.run("isScripted = true")
    page["listen"].click()
    page.wait_for(lambda: page.run("return Boolean(window.say)"))


def say(page, samples):
    page.run("say(arguments[0])", samples.astype(np.int16).tobytes().hex())


@cache
def dimmer():
    return assemble(Settings(names=["Matilda"], hardware={"output": "pwm"}), model.load())


def light_after(page, sentence):
    """It takes the voice that the engine hears best, since only the page is on trial."""
    takes = (spoken(sentence, voice=voice) for voice in ("rms", "slt", "awb", "kal16"))
    say(page, max(takes, key=lambda take: Engine(dimmer().image).feed(take).scores.max()))
    return page["light"].text


def written(name, samples):
    audio.write(path := Path(name), samples)
    return path


def answer(page, name):
    """Return all that stands under a recording's name, once it has been heard."""

    def finished():
        cards = page.browser.find_elements(By.TAG_NAME, "article")
        own = (one for one in cards if one.text.startswith(f"{name}\n"))
        return next((one for one in own if not one.find_elements(By.TAG_NAME, "progress")), None)

    return " ".join(page.wait_for(finished).text.split())


@pytest.mark.parametrize("prelude", ["", ONE_RATE], ids=["resampled", "at the device's rate"])
def test_a_new_name_switches_the_lamp_by_microphone(page, prelude):
    page.run(f"{prelude} watch(arguments[0])", page["light"])
    page["listen"].send_keys(Keys.SPACE)
    page.wait_for(lambda: "On|Off" in "|".join(page.run("return shown")))
    page.wait_for(lambda: page["level"].find_element(By.TAG_NAME, "i").size["width"] > 0)
    page["listen"].send_keys(Keys.SPACE)
    assert {"matilda turn on", "matilda turn off"} <= {*page["events"].text.splitlines()}
    shown = set(page.run("return phonemes.innerText").split())
    assert len(shown & {"M", "AH", "T", "IH", "L", "D", "ER", "N"}) >= 5
    assert page.run(OPEN_MICROPHONES) == 0


def test_the_page_says_that_it_waits_after_the_name_alone(page):
    start_scripted(page)
    say(page, spoken("Matilda", pause_s=1))
    assert "It heard its name, and waits for a command…" in page.text


def test_a_relay_only_switches(page):
    start_scripted(page)
    assert light_after(page, "Matilda, turn off") == "Off"
    assert light_after(page, "Matilda, brighter") == "Off"
    assert "a relay cannot dim" in page["events"].text
    assert light_after(page, "Matilda, turn on") == "On"
    assert light_after(page, "Matilda, dimmer") == "On"
    light_after(page, "Matilda, turn off")
    # The script speaks faster than the clock, so the relay may still be resting.
    page.wait_for(lambda: page["light"].text == "Off")


def test_a_dimmer_steps_as_the_manual_says(page):
    page["try-dimmer"].click()
    page.settle()
    start_scripted(page)
    lights = {
        "dimmer": "Off",
        "brighter": "On, 20%",
        "make it dimmer": "On, 1%",
        "night light": "On, 5%",
        "turn on": "On, 20%",
        "full brightness": "On, 100%",
    }
    assert {said: light_after(page, f"Matilda, {said}") for said in lights} == lights
    assert re.fullmatch(
        r"On, 100%, off in (30:00|2\d:\d\d)", light_after(page, "Matilda, sleep timer")
    )


def test_a_dimmer_takes_a_level_and_its_timer_runs_out_within_a_recording(page):
    page.choose("output", "Dimmer")
    page.wait_for_text("“Matilda, forty percent”")
    said = spoken("Matilda, forty percent", "Matilda, turn off in one minute")
    page.run("watch(arguments[0])", page["light"])
    page.give(written("timer.wav", np.concatenate([said, np.zeros(61 * RATE, np.int16)])))
    assert "matilda forty percent → On, 40%" in answer(page, "timer.wav")
    lights = page.run("return shown")
    assert any(one.startswith("On, 40%, off in 0:3") for one in lights)
    assert lights[-1] == "Off"


def test_it_listens_only_for_the_name_that_is_shown(page):
    page.type_name("Robert")
    start_scripted(page)
    for key in [Keys.BACKSPACE] * 6 + [*"Max"]:
        page["name"].send_keys(key)
        page.settle()
    assert (page["grade"].text, page["prompt"].text) == ("Refused", "Choose a name that works")
    say(page, spoken("Rober, turn on", "Robert, turn on"))
    assert "turn on" not in page["events"].text
    page.slide(0.7)
    page.type_name("Hey Max")
    say(page, spoken("Hey Max, turn off"))
    assert "hey max turn off" in page["events"].text


def test_a_slider_that_moves_in_the_middle_of_a_command_does_not_lose_it(page):
    start_scripted(page)
    first, second = np.array_split(spoken("Matilda, turn off"), 2)
    say(page, first)
    page.slide(0.6)
    page.settle()
    say(page, second)
    assert "matilda turn off" in page["events"].text.splitlines()


def test_a_near_miss_says_why_it_did_not_count(page, wakelamp):
    """Noise is added until the score is low enough for a threshold to be set just above it."""
    samples = spoken("Matilda, turn on")
    noise = np.random.default_rng(0).normal(0, 1, len(samples))
    for level in np.geomspace(0.001, 0.2, 40):
        path = written("noisy.wav", audio.to_samples(samples / 32768 + level * noise))
        peaks = wakelamp("detect", path, "--peaks", "--json").records
        if -5 < (score := max((one["score"] for one in peaks), default=-20)) < 3:
            break
    start_scripted(page)
    say(page, np.zeros(0))
    page.slide(sensitivity := round(0.5 - (score + 1) / 8, 2))  # while it listens
    page.settle()
    say(page, audio.read(path))
    shown = page["events"].text
    assert "Nearly “matilda turn on”" in shown
    assert f"needs {8 * (0.5 - sensitivity):.1f}" in shown
    assert "not clear enough" in shown or "too like everyday words" in shown


def test_a_refused_microphone_says_what_to_do(page):
    page.set_microphone("denied")
    page["listen"].click()
    page.wait_for_text("Allow it with the icon beside the address")


def test_an_unanswered_prompt_gets_a_hint_and_a_late_answer_opens_nothing(page):
    page.run("permission = new Promise((resolve) => (window.allow = resolve)); streams = []")
    page["listen"].click()
    try:
        page.wait_for_text("Your browser is asking whether this page may use the microphone.")
        page["listen"].click()
    finally:
        page.run("allow()")
    page.wait_for(lambda: page.run("return streams.length"))
    assert (page["listen"].text, page.run(OPEN_MICROPHONES)) == ("Start listening", 0)


def test_a_silent_microphone_gets_a_hint_until_it_gives_sound(page):
    start_scripted(page)
    say(page, np.zeros(RATE))
    page.wait_for_text("The microphone gives no sound.")
    say(page, spoken("hello"))
    assert "no sound" not in page.text


def test_an_error_does_not_leave_the_microphone_on(page):
    page.run(BREAK_ONCE)
    page["listen"].click()
    page.wait_for(lambda: page["sound-notice"].text)
    assert page.run(OPEN_MICROPHONES) == 0
    assert "could not take sound from the microphone" in page.text


def test_each_dropped_file_is_answered_under_its_name_with_detects_times_and_scores(page, wakelamp):
    both = written("both.wav", 3 * spoken("Matilda, turn on", "Matilda, turn off"))
    chat = written("chat.wav", spoken("What a nice day"))
    page.run(DROP, *([path.name, path.read_bytes().hex()] for path in (both, chat)))
    page.run(DROP, ["<b>notes</b>.wav", b"no sound".hex()])
    assert "not a recording that your browser can read" in answer(page, "<b>notes</b>.wav")
    assert "No command for “Matilda”" in answer(page, "chat.wav")
    rows = re.findall(
        r"0:(\S+) (matilda turn \w+) (?:→ \w+ )?score (\S+)", answer(page, "both.wav")
    )
    records = wakelamp("detect", both, "--json").records
    assert [phrase for _, phrase, _ in rows] == ["matilda turn on", "matilda turn off"]
    assert [float(figure) for time, _, score in rows for figure in (time, score)] == pytest.approx(
        [one[key] for one in records for key in ("time_s", "score")], abs=0.051
    )


def test_a_recording_that_does_not_state_its_length_is_heard(page):
    save("live.webm", spoken("Matilda, turn off"), "-live", "1")
    page.give(Path("live.webm"))
    assert "1 command for “Matilda”" in answer(page, "live.webm")


def test_ten_minutes_of_wav_show_their_progress_and_lose_nothing_to_the_slider(page):
    """Were it played in real time, it would outlast the test's patience."""
    minute = np.resize(spoken("Matilda, turn off", pause_s=30), 60 * RATE)
    save("long.wav", np.tile(minute, 10), "-ar", "48000")
    assert Path("long.wav").stat().st_size > 50e6
    page.give(Path("long.wav"))
    page.wait_for(lambda: re.search(r"Listening for “Matilda”: \d:\d\d of 10:00", page.text))
    for sensitivity in 0.6, 0.4, 0.55:
        page.slide(sensitivity)
        page.settle()
    shown = answer(page, "long.wav")
    assert "10 commands for “Matilda” in 10:00" in shown
    assert re.findall(r"(\d):3\d\.\d matilda turn off", shown) == [*"0123456789"]


def test_two_hours_of_mp3_are_refused_before_they_fill_the_memory(page):
    save(
        "part.mp3",
        np.zeros(10 * RATE, np.int16),
        "-b:a",
        "8k",
        "-write_xing",
        "0",
        "-id3v2_version",
        "0",
    )
    Path("film.mp3").write_bytes(Path("part.mp3").read_bytes() * 720)
    page.run(COUNT_DECODINGS)
    page.give(Path("film.mp3"))
    page.wait_for_text("longer than the 15 minutes that the page takes")
    assert page.run("return decodings") == 0
