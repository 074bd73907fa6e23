"""Refuses an ESP32 that cannot keep up, when the configuration is checked."""

import logging
from typing import Any

import esphome.config_validation as cv

# These have two cores, an FPU, and PSRAM that can deliver the whole model in every step.
_VARIANTS = "ESP32S3", "ESP32S31", "ESP32P4"
_LEAST_CPU_MHZ = 240
_LEAST_PSRAM_MHZ = 80

_log = logging.getLogger(__name__)


def _mhz(frequency: str) -> int:
    return int(frequency.removesuffix("MHZ"))


def check_chip(whole: dict[str, Any]) -> None:
    """`whole` is the device's whole configuration, with its defaults filled in."""
    if "host" in whole:
        return
    chip, psram = whole.get("esp32"), whole.get("psram")
    if not chip or chip["variant"] not in _VARIANTS:
        raise cv.Invalid(
            "This chip is too slow for Wakelamp. Use an ESP32-S3 with PSRAM, or send the audio to "
            "`wakelamp wyoming` through Home Assistant."
        )
    if _mhz(chip["cpu_frequency"]) < _LEAST_CPU_MHZ:
        raise cv.Invalid(
            f"Wakelamp cannot keep up at {_mhz(chip['cpu_frequency'])} MHz. Under `esp32`, remove "
            "`cpu_frequency` or set it to 240MHz or more."
        )
    if not psram or psram["disabled"]:
        raise cv.Invalid(
            "Wakelamp needs PSRAM, because flash is too slow for its model. Add `psram` with your "
            "board's `mode`, and `speed: 80MHz`."
        )
    if _mhz(psram["speed"]) < _LEAST_PSRAM_MHZ:
        raise cv.Invalid("The PSRAM is too slow for Wakelamp. Set its `speed` to 80MHz or more.")
    if psram["mode"] == "quad":
        _log.warning(
            "wakelamp: Quad PSRAM has half the speed of octal, and may be too slow. The device's "
            "log will say if audio is lost."
        )
