"""`doctor --lamp` and `configure --sensitivity`, against stand-in lamps."""

import pytest

from tests.support.stand_ins import STATUS, logged
from wakelamp.device.advice import COUNT_KEYS, advise

WELL = dict.fromkeys(COUNT_KEYS, 0) | {
    "commands": 12, "missed_name": 1, "listened_s": 36_000, "noisy_s": 600, "starts": 3,
    "noise_dbfs": -70, "loudest_dbfs": -30, "microphone_gain_db": 10, "sensitivity": 0.5,
}  # fmt: skip


@pytest.mark.parametrize(
    ("status", "counts", "causes"),
    [
        ({}, {}, []),
        ({"microphone": "muted"}, {"loudest_dbfs": -90}, ["muted"]),
        ({"microphone": "silent"}, {"loudest_dbfs": -100}, ["dead_microphone"]),
        ({"model": "crashing"}, {"crashes": 3}, ["crashes"]),
        ({"settings": "damaged"}, {}, ["firmware"]),
        ({"overloaded": True}, {}, ["overload"]),
        ({}, {"listened_s": 0, "noisy_s": 0, "loudest_dbfs": -100}, ["too_soon"]),
        ({}, {"loudest_dbfs": -65}, ["blocked_microphone"]),
        ({}, {"loudest_dbfs": -65, "microphone_gain_db": -10}, []),
        ({}, {"missed_in_noise": 6}, ["noise"]),
        ({}, {"clipped_s": 3000}, ["clipping"]),
        ({}, {"missed_name": 6}, ["weak_name"]),
        ({}, {"missed_name": 6, "commands": 200}, []),
        ({}, {"missed_words": 3, "missed_rival": 2}, ["wording"]),
        ({}, {"sensitivity": 0.2, "crashes": 1}, ["sensitivity", "crashes"]),
    ],
)
def test_each_kind_of_trouble_gets_its_own_advice(status, counts, causes):
    assert [one.cause for one in advise(STATUS | status, WELL | counts)] == causes


def test_a_taught_name_is_to_be_taught_again_and_no_high_sensitivity_is_raised():
    missed = WELL | {"missed_name": 6}
    assert "Teach it again" in advise(STATUS | {"name": "taught name"}, missed)[0].remedy
    assert "sensitivity to 0.6" in advise(STATUS, missed)[0].remedy
    assert "sensitivity" not in advise(STATUS, missed | {"sensitivity": 0.7})[0].remedy


def plug_in(computer, **answers):
    """Any command but `status` and those given gets the help, as from an older firmware."""

    def firmware(typed):
        command = typed.split()[0].decode() if typed.split() else "status"
        if command in answers:
            return logged(2, command, **answers[command](typed))
        return logged(1) if command == "status" else logged(2, "help", commands="status, state")

    computer.plug_in("lamp").firmware = firmware


def test_doctor_says_in_plain_words_what_is_wrong_and_what_to_try(wakelamp, computer):
    plug_in(computer, counts=lambda _: WELL | {"noisy_s": 18_000})
    result = wakelamp("doctor", "--lamp")
    assert result.status == 1
    assert "In its last 10 hours of listening, the lamp obeyed 12 times" in result.output
    assert (
        "For 5 hours, the noise at the lamp was louder than a voice.\nTry this: " in result.output
    )


def test_an_older_firmware_is_named_as_the_cause(wakelamp, computer):
    plug_in(computer)
    assert "too old to count" in wakelamp("doctor", "--lamp").output
    assert "too old to take" in wakelamp("configure", "--sensitivity", 0.6).refusal


def test_the_sensitivity_alone_is_set_with_no_lamp_toml(wakelamp, computer):
    plug_in(
        computer, sensitivity=lambda typed: {"sensitivity": float(typed.split()[1]), "state": "set"}
    )
    assert "kept the sensitivity 0.65." in wakelamp("configure", "--sensitivity", 0.654).output
    assert "nothing else" in wakelamp("configure", "--sensitivity", 1, "--restore").refusal
