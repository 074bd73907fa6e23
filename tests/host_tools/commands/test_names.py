import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from wakelamp import audio, load
from wakelamp.audio import speak
from wakelamp.lamp import audition
from wakelamp.language.pronounce import Pronouncer, pronunciations


def test_with_no_name_the_lamps_own_are_reviewed_together(wakelamp, lamp_toml):
    lamp_toml('names = ["Lena", "Nina"]')
    run = wakelamp("names", "--json")
    assert run.status == 1
    lena, nina = run.records
    assert lena["refusal"] is None
    assert 'too like "Lena"' in nina["refusal"]
    assert wakelamp("names", "Lena", "Nina").status == 0


def test_a_maker_sees_how_a_name_is_said_and_which_word_is_a_guess(wakelamp):
    robert, saoirse = wakelamp("names", "Robert", "Hey Saoirse", "--json").records
    assert robert["pronunciations"][0] == {"phonemes": "R AA B ER T", "respelling": "rah-burt"}
    assert (robert["guesses"], saoirse["guesses"]) == ([], ["Saoirse"])
    assert 'put saoirse = "PHONEMES"' in wakelamp("names", "Saoirse").output


def test_common_words_and_pairs_that_sound_alike_are_listed_but_not_the_name(wakelamp):
    [lena] = wakelamp("names", "Lena", "--json").records
    assert {"lisa", "seen a"} <= set(lena["sounds_like"])
    assert "lena" not in lena["sounds_like"]


def test_long_and_unusual_names_get_the_better_grades(wakelamp):
    records = wakelamp("names", "Odessa", "Oscar", "Anna", "Table", "--json").records
    assert [one["grade"] for one in records] == ["good", "fair", "weak", "weak"]
    assert [one["better"] for one in records] == [None, None, "Hey Anna", "Hey Table"]


def test_the_variant_offered_for_a_refused_name_is_accepted(wakelamp):
    [refused] = wakelamp("names", "Max", "--json").records
    assert (refused["grade"], refused["better"]) == ("refused", "Hey Max")
    assert wakelamp("names", "Hey Max").status == 0


@pytest.mark.parametrize("name", ["", "Tom & Jerry", "小明", "Robert" * 1000, "\udcff"])
def test_a_name_that_cannot_be_read_gets_its_reason_and_hides_no_other(wakelamp, name):
    run = wakelamp("names", name, "Odessa")
    assert run.status == 1
    assert ": refused\n  Because" in run.output
    assert '"Odessa": good' in run.output


def test_the_sound_follows_the_phonemes_and_not_the_spelling(wakelamp, lamp_toml, folder):
    lamp_toml('[pronunciations]\nRobert = "OW D EH S AH"')
    for name in ("Robert", "Odessa", "Lena"):
        assert wakelamp("names", name, "--out", f"{name}.wav").status == 0
    robert, odessa, lena = (audio.read(folder / f"{n}.wav") for n in ("Robert", "Odessa", "Lena"))
    assert np.abs(robert).max() > 1000
    assert np.array_equal(robert, odessa)
    assert not np.array_equal(robert, lena)


def test_the_sound_replaces_no_file_of_the_makers(wakelamp, folder):
    (folder / "mine.wav").write_text("mine")
    assert wakelamp("names", "Odessa", "--out", "mine.wav").status == 2
    assert (folder / "mine.wav").read_text() == "mine"


def test_with_no_loudspeaker_a_file_is_suggested(wakelamp, monkeypatch):
    def play(*_arguments, **_options):
        raise LookupError("no device")

    library = SimpleNamespace(play=play, PortAudioError=LookupError)
    monkeypatch.setitem(sys.modules, "sounddevice", library)
    run = wakelamp("names", "Odessa", "--play")
    assert run.status == 2
    assert "--out names.wav" in run.errors


def test_a_sentence_is_spoken_with_its_names_as_the_lamp_reads_them():
    own = dict.fromkeys(["oscar", "小明"], (("R", "AA", "B", "ER", "T"),))
    oscar, ming = (audition.say(f"{name}, turn on", Pronouncer(own)) for name in ("Oscar", "小明"))
    assert np.array_equal(oscar, ming)
    detector = load()
    assert [event.phrase for event in detector.feed(oscar) + detector.finish()] == [
        "robert turn on"
    ]
    assert np.array_equal(
        audition.say("Robert, turn on", Pronouncer()), speak.say("Robert, turn on")
    )


@pytest.mark.parametrize("name", ["Priya", "Camila", "Dmitri", "Isla", "Robert", "Saoirse"])
def test_the_voice_says_every_phoneme_of_a_name(monkeypatch, name):
    """flite itself reports what it has said."""
    said, run = [], subprocess.run

    def reporting(command, **options):
        if "none" in command:
            return run(command, **options)
        said.extend(run([*command, "-ps"], **options).stdout.decode().split())
        return None

    monkeypatch.setattr(subprocess, "run", reporting)
    audition.say(name, Pronouncer())
    phonemes = tuple(phone.replace("ax", "ah").upper() for phone in said if phone != "pau")
    assert phonemes in pronunciations(name)
