"""`configure` against stand-in lamps. tests/firmware/emulation runs it on the real image."""

from pathlib import Path

import pytest

from tests.support.stand_ins import logged
from wakelamp.lamp import model

NEW = {"wiring_crc": 1, "output": "relay", "model_hash": model.load().description.model_hash}


@pytest.mark.parametrize(
    ("status", "answer", "cause"),
    [
        (None, {}, "did not answer"),
        ({}, {}, "cannot keep settings"),
        (NEW | {"model_hash": "f" * 16}, {}, "has the model ffffffffffffffff"),
        (NEW, {"state": "refused", "reason": "flash_worn"}, "keeps its old ones: its flash"),
        (NEW, {"state": "refused", "reason": "not_begun"}, "was reset meanwhile"),
    ],
)
def test_a_lamp_that_has_not_taken_the_settings_gets_one_line(
    wakelamp, computer, status, answer, cause
):
    def firmware(typed):
        if b"settings" in typed:
            return logged(2, "settings", **answer)
        return b"" if status is None else logged(1, **status)

    computer.plug_in("lamp").firmware = firmware
    Path("lamp.toml").write_text('names = ["Matilda"]')
    assert cause in wakelamp("configure", "--timeout", 0.2 if status is None else 60).refusal


def test_a_folder_with_no_settings_does_not_send_the_default_lamp(wakelamp, computer):
    computer.plug_in("lamp").firmware = lambda _: logged(1, **NEW)
    assert "no lamp.toml to send" in wakelamp("configure").refusal


def test_names_that_no_switch_could_reach_are_refused(wakelamp, computer):
    computer.plug_in("lamp").firmware = lambda _: logged(1, **NEW)
    Path("lamp.toml").write_text('names = ["Matilda", "Oscar"]\n[hardware]\nswitch_pins = ["D1"]')
    assert "2 names need" in wakelamp("configure").refusal


def test_restoring_a_lamp_of_version_0_1_blames_its_firmware_and_not_the_cable(wakelamp, computer):
    computer.plug_in("lamp").firmware = lambda typed: logged(1) if b"status" in typed else b""
    assert (
        "firmware cannot keep settings"
        in wakelamp("configure", "--restore", "--timeout", 9).refusal
    )
