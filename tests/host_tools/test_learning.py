"""What a detector learns, what it must not, and the bytes that it keeps that in."""

import struct
import zlib

import numpy as np
import pytest

import wakelamp
from benchmarks.chip import templates
from tests.support.learning import (
    KEEN,
    NAME,
    OFF,
    ON,
    PAUSE_S,
    STRICT,
    gained_takes,
    hear,
    learnt,
    near_miss,
    noisy_takes,
)
from tests.support.voices import said, scene, spoken
from tests.support.watching import hiss
from wakelamp import audio
from wakelamp.errors import InputError


def takes(detector):
    return [one.takes for one in templates.read(detector.learned)]


def with_list(listed):
    return struct.pack("<4s2I", b"WLLN", 1, zlib.crc32(listed)) + listed


def stored(*headers):
    """Return saved bytes whose templates have random frames."""
    random = np.random.default_rng(0)
    made = (templates.Template(*one[:-1], random.bytes(20 * one[-1])) for one in headers)
    return with_list(templates.listed(made))


def test_it_obeys_takes_that_it_missed_before_it_had_learnt_the_speaker():
    assert [one.takes for one in templates.read(learnt())] == [3, 3]
    assert len(gained_takes()) >= 3


def test_a_stranger_is_obeyed_wherever_they_were_before():
    before, after = wakelamp.load(**KEEN), wakelamp.load(learned=learnt(), **KEEN)
    obeyed = [one for one in noisy_takes(voice="kal") if hear(before, one) == ["on"]]
    assert obeyed
    assert [hear(after, one) for one in obeyed] == [["on"]] * len(obeyed)


@pytest.mark.parametrize(
    "text", [f"{NAME}, play some music", "Benjamin, turn on the light", "turn on the light", NAME]
)
def test_the_same_voice_with_other_words_does_nothing(text):
    assert hear(wakelamp.load(names=NAME, learned=learnt()), spoken(text)) == []


@pytest.mark.parametrize("noise", [0.004, 0.03])
def test_a_lamp_that_is_used_in_noise_does_not_take_the_noise_for_a_command(noise):
    detector = wakelamp.load(learn=True, names="Lena", sensitivity=0.9)
    speech = said("Lena, on", "rms", 0.1)
    heard = [hear(detector, scene(2, speech, 1, noise=noise, seed=seed)[0]) for seed in range(6)]
    assert heard.count(["on"]) >= 3
    assert bool(takes(detector)) == (noise < 0.01)
    assert hear(detector, scene(30, noise=noise, seed=9)[0]) == []


def test_a_command_that_was_obeyed_once_changes_no_score():
    once, fresh = wakelamp.load(learn=True, **KEEN), wakelamp.load(**STRICT)
    assert (hear(once, near_miss()), takes(once)) == (["on"], [1, 1])
    after = wakelamp.load(learned=once.learned, **STRICT)
    assert [hear(after, one) for one in gained_takes()] == [
        hear(fresh, one) for one in gained_takes()
    ]


@pytest.mark.parametrize(("pause_s", "wanted"), [(1.5, [1, 1]), (PAUSE_S, [2, 1, 1])])
def test_a_command_that_another_undoes_at_once_is_not_learnt(pause_s, wanted):
    detector = wakelamp.load(learn=True, **KEEN)
    assert hear(detector, spoken(ON, OFF, pause_s=pause_s)) == ["on", "off"]
    assert takes(detector) == wanted


def test_a_command_that_its_owner_rejects_is_not_learnt():
    detector = wakelamp.load(learn=True, **KEEN)
    assert detector.feed(spoken(ON))
    detector.judge(was_meant=False)
    detector.finish()
    assert takes(detector) == []


def test_a_near_miss_is_learnt_only_if_it_is_confirmed():
    alone, confirmed, repeated = (wakelamp.load(learn=True, **STRICT) for _ in range(3))
    assert (hear(alone, near_miss()), takes(alone)) == ([], [])
    confirmed.feed(near_miss())
    confirmed.judge(was_meant=True)
    assert (confirmed.finish(), takes(confirmed)) == ([], [1, 1])
    assert hear(repeated, np.concatenate([near_miss(), spoken(ON)])) == ["on"]
    assert repeated.learned == confirmed.learned  # the first try, and not the second


def test_a_wording_that_has_been_removed_is_no_longer_obeyed():
    detector = wakelamp.load(learned=learnt(), commands={"on": "illuminate"}, **KEEN)
    assert "on" not in hear(detector, spoken(ON))


@pytest.mark.parametrize(
    "change",
    [
        {"commands": {"off": "good night"}},
        {"intents": {"song": "play a song"}},
        {"group": "Everyone"},
    ],
    ids=["another command", "an intent", "a group"],
)
def test_a_learnt_wording_outlives_a_change_to_the_rest_of_the_grammar(change):
    keys = {"commands": {}} | change | KEEN
    detector = wakelamp.load(learn=True, learned=learnt(), **keys)
    hear(detector, near_miss())
    assert takes(detector) == [4, 4]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"on": ["turn on the light", "wake up"]}, {"on": ["turn on the light", "wake me"]}),
        ({"on": "turn on the (light|lamp)"}, {"on": "turn on the (light|bulb)"}),
        ({}, {"off": "switch on"}),
    ],
    ids=["a later wording", "a part of a template", "a default that gives way"],
)
def test_a_change_to_a_commands_own_wordings_has_it_learnt_afresh(before, after):
    first = wakelamp.load(learn=True, commands=before, **KEEN)
    hear(first, spoken(ON))
    second = wakelamp.load(learn=True, learned=first.learned, commands=after, **KEEN)
    hear(second, spoken(ON))
    assert takes(second) == [2, 1, 1]


def test_a_sentence_with_a_slot_is_never_learnt():
    intents = {"speed": "set the speed to {1..5:speed}"}
    detector = wakelamp.load(learn=True, intents=intents, **KEEN)
    assert (hear(detector, spoken(f"{NAME}, set the speed to three")), takes(detector)) == (
        ["speed"],
        [],
    )


def test_a_free_phrase_is_learnt_too():
    detector = wakelamp.load(phrases="smart mirror", learn=True, sensitivity=0.8)
    hear(detector, spoken(*["smart mirror"] * 3, pause_s=2))
    before, after = (
        wakelamp.load(phrases="smart mirror", sensitivity=0.3, learned=learned)
        for learned in (None, detector.learned)
    )
    counts = [
        sum(len(hear(one, take)) for take in noisy_takes("smart mirror")) for one in (before, after)
    ]
    assert (takes(detector), counts[1] >= counts[0] > 0) == ([3], True)
    assert after.learned == detector.learned


def test_it_learns_only_when_asked_to(tmp_path):
    audio.write(path := tmp_path / "on.wav", spoken(ON))
    plain, given = wakelamp.load(**KEEN), wakelamp.load(learned=learnt(), **KEEN)
    learning = wakelamp.load(learn=True, **KEEN)
    for detector in plain, given, learning:
        assert [event.action for event in detector.detect(path)] == ["on"]
    assert (plain.learned, given.learned, takes(learning)) == (b"", learnt(), [1, 1])


def test_files_that_are_opened_together_and_read_in_turn_are_all_learnt(tmp_path):
    audio.write(path := tmp_path / "on.wav", spoken(ON))
    detector = wakelamp.load(learn=True, **KEEN)
    streams = [detector.detect(path), detector.detect(path)]
    assert [event.action for stream in streams for event in stream] == ["on", "on"]
    assert takes(detector) == [2, 2]


@pytest.mark.parametrize("length", [4, 16], ids=["of slots", "of frames"])
def test_a_full_store_gives_up_its_least_useful_templates(length):
    guests = 5, 17  # their templates are the newest, but have had one take each
    full = stored(
        *((7, 100 + 9 * (at in guests), at, 1, 8 - 7 * (at in guests), length) for at in range(24))
    )
    detector = wakelamp.load(learn=True, learned=full, **KEEN)
    hear(detector, spoken(f"{NAME}, turn on"))
    after = templates.read(detector.learned)
    assert [one.takes for one in after if one.key == 7] == [8] * 22
    assert (len(after), sum(one.length for one in after) <= 384) == (24, True)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda saved: saved[:-1],
        lambda saved: saved[:40] + bytes([saved[40] ^ 1]) + saved[41:],
        lambda saved: saved[:4] + b"\2" + saved[5:],
        lambda saved: saved.hex(),
        lambda saved: with_list(saved[12:-4]),
        lambda _: stored((7, 1, 24, 1, 2, 4)),
        lambda _: stored((7, 1, 0, 1, 2, 29)),
        lambda _: stored(*((7, 1, at, 1, 2, 28) for at in range(14))),
    ],
    ids=["cut", "a bit", "later format", "text", "cut list", "slot", "length", "too many frames"],
)
def test_bytes_that_it_did_not_write_are_refused(spoil):
    with pytest.raises(InputError, match=r"Detector\.learned"):
        wakelamp.load(learned=spoil(learnt()), **KEEN)


def test_where_a_stream_is_cut_changes_nothing_that_is_learnt():
    samples = np.concatenate([spoken(ON, ON, pause_s=2), hiss(0.5)])
    whole, pieces = (wakelamp.load(learn=True, **KEEN) for _ in range(2))
    hear(whole, samples)
    for piece in np.array_split(samples, 97):
        pieces.feed(piece)
    pieces.finish()
    assert (pieces.learned, takes(whole)) == (whole.learned, [2, 2])
