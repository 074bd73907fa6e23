import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.voices import said, save, scene
from wakelamp import audio
from wakelamp.lamp.definition import resolve
from wakelamp.log import Recorded
from wakelamp.recordings import consent, dataset
from wakelamp.recordings.capture import prompts, session
from wakelamp.recordings.dataset import Clip, Notes

SET = Path("set")
ANNA = ["record", SET, "--speaker", "Anna"]


def test_a_killed_session_keeps_its_finished_clips_and_they_can_be_labelled(
    virtual_microphone, wakelamp
):
    # Over and over, so that a clip holds a whole take however late this machine plays it.
    save("talk.wav", scene(*[0.6, said("magic window")] * 40)[0])
    options = ["--phrase", "magic window", "--seconds", "4", "--tag", "<b>", "--json"]
    command = [sys.executable, "-m", "wakelamp", *ANNA, *options]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(["paplay", "talk.wav"]) as player,
        subprocess.Popen(command, **pipes) as recorder,
    ):
        print("Yes", file=recorder.stdin, flush=True)
        events = (json.loads(line)["event"] for line in recorder.stdout)
        try:
            assert "clip" in events
            assert next(events) == "prompt"
        finally:
            recorder.kill()
            player.kill()
    virtual_microphone.unplug()
    wakelamp("label", SET)
    clip = dataset.load(SET).clips[0]
    assert (clip.speaker, clip.microphone, clip.tags) == ("Anna", "default", ("<b>",))
    assert (clip.duration_s, clip.labels[0].text) == (4, "magic window")
    assert consent.STATEMENT in clip.consent


@pytest.mark.usefixtures("virtual_microphone")
def test_a_muted_microphone_stops_the_session_and_stores_nothing(wakelamp):
    run = wakelamp(*ANNA, "--consent", "form 7", "--seconds", "1", "--phrase", "magic window")
    assert run.status == 2
    assert "3 takes in a row failed. Nothing was heard" in run.errors
    assert not dataset.load(SET).clips


@pytest.mark.parametrize(("typed", "options"), [("no\n", []), ("", []), ("", ["--consent", "No"])])
def test_nothing_is_recorded_without_consent(wakelamp, monkeypatch, typed, options):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    run = wakelamp(*ANNA, *options)
    assert (run.status, SET.exists()) == (2, False)
    assert "has not agreed" in run.errors


def test_nothing_is_recorded_on_an_unclear_answer_or_after_a_withdrawal(wakelamp):
    assert "not a clear yes" in wakelamp(*ANNA, "--consent", "declined on 4 June").refusal
    dataset.add(SET, [take(0)], Notes(speaker="anna"))
    wakelamp("data", "remove", SET, "--speaker", "anna")
    assert "withdrew before" in wakelamp(*ANNA, "--consent", "yes").refusal


def events(takes, count, lost_at=None, speaker="Anna"):
    """Play takes of two seconds each to a session."""
    hops = np.concatenate([take[:32000] for take in takes]).reshape(-1, 160)
    pieces = (Recorded(hop, 160 * (at == lost_at)) for at, hop in enumerate(hops))
    script = prompts.script(["on", "off"], ["near"], speaker)
    return list(session.run(SET, pieces, script, Notes(speaker=speaker), count=count, seconds=2))


def take(seed, gain=1):
    return scene(0.2, gain * said("hello"), 2, seed=seed)[0]


def test_clipping_is_told_before_the_take_is_over_and_is_tagged():
    found = events([take(0, gain=8)], 1)
    assert found[found.index(session.Problem("clipping")) - 1].done < 0.4
    assert found[-1].tags == ("clipped",)


@pytest.mark.parametrize(("first", "lost_at"), [(scene(2, noise=0.01)[0], None), (take(0), 50)])
def test_a_silent_or_broken_take_is_asked_for_again(first, lost_at):
    found = events([first, take(1)], 1, lost_at)
    assert found.count(session.Prompt(1, "on")) == 2
    [clip] = dataset.load(SET).clips
    assert np.array_equal(audio.read(clip.path), take(1)[:32000])


def test_a_speaker_who_comes_back_goes_on_in_the_script_and_in_their_split():
    dataset.add(SET, [take(0)], Notes(speaker="Anna", split="dev", said=("on",)))
    clips = [x for x in events([take(1), take(2)], 2, speaker="ANNA") if isinstance(x, Clip)]
    assert [(clip.said, clip.speaker, clip.split) for clip in clips] == [
        (("off",), "Anna", "dev"),
        (("near",), "Anna", "dev"),
    ]


@pytest.mark.parametrize("texts", [[], ["alexa"], ["smart mirror", "mirror"]])
def test_near_misses_are_offered_and_none_holds_a_command(texts):
    phrases = resolve(None, texts).phrases
    near = prompts.near_misses(phrases, phrases)
    assert len(near) >= 3
    assert not {*near} & {text for one in phrases for text in one.texts}
    assert not [text for text in near for one in texts if f" {one} " in f" {text} "]
    assert texts or {"robert", "turn on", "lena, don't turn off", "alice turn on the radio"} <= set(
        near
    )
    assert "robert turn often" not in near


def test_each_speaker_says_the_usual_commands_first_and_then_other_wordings():
    phrases = resolve().phrases
    anna, bo = (prompts.wordings(phrases, speaker) for speaker in ("Anna", "Bo"))
    usual = [
        f"{name} turn {word}" for name in ("robert", "lena", "alice") for word in ("on", "off")
    ]
    assert anna[:6] == bo[:6] == usual
    assert anna[6:12] != bo[6:12]
    assert sorted(anna) == sorted(text for phrase in phrases for text in phrase.texts)
