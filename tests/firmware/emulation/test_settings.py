"""Dimming, mute, `configure` and teaching, on the real image."""

import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import wakelamp
from tests.support import learning, released
from tests.support.voices import spoken
from tests.support.watching import hiss, only, plug_in, press, set_dtr, states, word
from wakelamp import audio
from wakelamp.cli import main
from wakelamp.device.configuring import next_command
from wakelamp.firmware import blocks, uf2
from wakelamp.lamp.hardware import Hardware
from wakelamp.renode import emulator
from wakelamp.renode.board import Board

PDM_ENABLE, P1_OUT, MICROPHONE_POWER = 0x4001D500, 0x50000804, 1 << 10


def test_a_spoken_level_and_then_a_spoken_timer_are_both_obeyed(built, power_up):
    """It is muted for the wait, which spares the emulator a minute of listening."""
    board = power_up(built(Hardware(output="pwm"), names=("Matilda",)))
    board.play(spoken("Matilda, thirty percent", "Matilda, turn off in one minute", pause_s=1))
    board.type("mute on")
    board.run(61)
    level, timer = only(board.take_lines(), "detection")
    assert (level["slots"], timer["slots"]) == ({"percent": 30}, {"minutes": 1})
    # A lightness of 30 is a luminance of 0.062, and the lowest duty is 1%.
    (_, lit), (dark_s, dark) = board.levels()
    assert (lit, dark) == pytest.approx((0.072, 0), abs=0.002)
    assert dark_s - timer["sample"] / 16000 == pytest.approx(60.4, abs=0.1)  # with the fade


def test_a_dimmer_that_was_built_with_no_compiler_steps_its_light(
    renode, built, tmp_path, monkeypatch, capsys
):
    ready = built().firmware.uf2
    monkeypatch.chdir(tmp_path)
    commands = "turn on", "dim the light", "dim the light", "brighter", "turn off"
    audio.write(Path("said.wav"), spoken(*(f"Matilda, {one}" for one in commands), pause_s=0.5))
    Path("lamp.toml").write_text('names = ["Matilda"]\n[hardware]\noutput = "pwm"')
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(emulator, "running", lambda: nullcontext(renode))
    assert main(["build", "--firmware", str(ready)]) == 0
    capsys.readouterr()
    assert main(["emulate", "said.wav", "--json"]) == 0
    *events, stats = map(json.loads, capsys.readouterr().out.splitlines())
    assert [event["event"] for event in events] == ["detection", "light"] * 5
    # Lightnesses of 80 and 60 are luminances of 0.567 and 0.281, and the lowest duty is 1%.
    levels = [event["level"] for event in only(events, "light")]
    assert levels == pytest.approx([1, 0.571, 0.288, 0.571, 0], abs=0.002)
    assert stats["dropped_samples"] == 0


@pytest.mark.parametrize("active", ["high", "low"])
def test_the_pwm_is_too_fast_to_see_or_hear_and_starts_dark(built, power_up, active):
    board = power_up(built(Hardware(output="pwm", relay_active=active)))
    board.type("level 1")
    board.run(0.5)
    dark, rising = board.fades()
    assert (dark.levels, states(board)) == ([0], [])
    assert (1 / rising.period_s, rising.levels[-1]) == pytest.approx((20_000, 0.011), abs=0.001)
    assert rising.length_s == pytest.approx(0.4, abs=0.01)


def test_the_mute_switch_stops_the_microphones_clock_and_power(built, power_up):
    board = power_up(built(Hardware(mute_pin="D9")))
    for closed in True, False:
        board.ground("D9", closed=closed)
        board.run(0.5)
        is_powered = bool(word(board, P1_OUT) & MICROPHONE_POWER)
        assert (word(board, PDM_ENABLE), is_powered) == (not closed, not closed)
    assert [line["state"] for line in only(board.take_lines(), "microphone")] == ["muted", "ok"]


def test_the_light_comes_back_after_a_power_cut_and_is_never_driven_off(built, power_up):
    made = built(Hardware(power_on="last"))
    board = power_up(made)
    board.run(1)
    press(board)
    board = power_up(made, is_new=False)
    assert [change.drive for change in board.changes(board.light_pin)] == ["high"]


def test_settings_come_over_usb_with_no_audio_dropped_and_no_relay_moved(built, power_up):
    flash = uf2.unpack(built(names=("Matilda",)).firmware.uf2.read_bytes())
    header = blocks.linked_header(flash)
    block = flash[header.flash_bytes - header.settings_bytes : header.flash_bytes]
    board = power_up(built())
    press(board)
    plug_in(board)
    set_dtr(board, True)
    answer, waits_s = {"state": "ready", "bytes": None}, []
    while answer["state"] == "ready":
        text, sent_s = f"{next_command(block, answer['bytes'])}\n".encode(), board.time_s
        for start in range(0, len(text), 64):
            board.ask("usb.send", *text[start : start + 64])
            board.run(0.03)
        while not (answers := only(board.take_usb_lines(), "settings")):
            board.run(0.03)
        [answer] = answers
        waits_s.append(board.time_s - sent_s)
    assert (answer["state"], waits_s[0] > 3 * 0.085) == ("saved", True)  # it erased three pages
    status, _ = emulator.measure(board)
    assert (status["name"], status["dropped_samples"], states(board)) == ("Matilda", 0, [True])


def test_configure_renames_a_lamp_until_it_is_restored(
    computer, emulated, built, tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.chdir(tmp_path)
    ready = str(built().firmware.uf2)
    computer.plug_in("lamp").firmware = emulated(uf2.unpack(Path(ready).read_bytes()))

    def name(*arguments):
        assert main([*arguments, "--json", "--timeout", "120"]) == 0
        return json.loads(capsys.readouterr().out)["name"]

    short = '[commands]\non = "turn on"\noff = []\nbrighter = []\ndimmer = []\n'
    Path("lamp.toml").write_text(f'names = ["Matilda"]\n{short}[hardware]\nrelay_pin = "D4"')
    assert name("configure") == "Matilda"
    assert "Only `wakelamp flash` changes those" in caplog.text
    emulated.board.play(spoken("Matilda, turn on"))
    assert states(emulated.board) == [True]
    assert name("configure", "--restore") == "Robert"


def test_a_name_is_taught_with_no_audio_dropped_and_outlives_a_power_cut(built, power_up):
    board = power_up(built())
    board.begin_lesson()
    board.play(spoken(*["Katarina"] * 3, pause_s=0.7))
    board.ground("D8", closed=False)
    board.play(hiss(1.2))
    assert only(board.take_lines(), "teaching")[-1]["state"] == "learned"
    status, profile = emulator.measure(board)
    assert (status["dropped_samples"], profile["stack_bytes"] <= 3 * 1024) == (0, True)
    board = power_up(built(), is_new=False)
    board.play(spoken("Katarina, turn on"))
    assert states(board) == [True]


def test_a_lamp_that_stored_settings_and_a_name_under_d6bdec7_has_them_after_the_update(
    renode, built, power_up
):
    update = built(sensitivity=0.55)  # so that its settings are certain to differ from that lamp's
    board = Board(renode, update.firmware.uf2.read_bytes(), Hardware(), storage=released.storage())
    board.play(spoken(f"{released.TAUGHT}, good night", pause_s=1))
    status, _ = emulator.measure(board)
    assert (status["settings"], status["dropped_samples"]) == ("owner", 0)
    assert states(board) == [True, False]  # it came on by the owner's `power_on`

    board = power_up(update, is_new=False)  # now from the records that it has rewritten
    board.play(spoken(f"{released.TAUGHT}, turn on"))
    board.set_switch(1)
    board.play(spoken("Benjamin, good night"))
    status, _ = emulator.measure(board)
    assert (states(board), status["name"], status["dropped_samples"]) == (
        [True, False],
        "Benjamin",
        0,
    )


def test_a_lamp_learns_loses_its_power_and_obeys_a_take_that_it_missed(built, power_up):
    """The host, given the same audio, has the same scores before and after."""
    keen, strict = built(**learning.KEEN), built(**learning.STRICT)
    host, take = wakelamp.load(learn=True, **learning.KEEN), learning.gained_takes()[0]
    use = np.concatenate([learning.daily_use(), hiss(0.9)])
    board = power_up(keen)
    board.play(use)
    lines = board.take_lines()
    status, _ = emulator.measure(board)
    scores = [event.score for event in host.feed(use)]
    assert [line["score"] for line in only(lines, "detection")] == scores
    assert (len(only(lines, "learning")), status["dropped_samples"]) == (4, 0)

    board = power_up(strict, is_new=False)
    board.play(take)
    [event] = wakelamp.load(learned=host.learned, **learning.STRICT).feed(take)
    assert [line["score"] for line in only(board.take_lines(), "detection")] == [event.score]
