"""Gives a running lamp new settings, which it keeps. Only flashing changes its wiring."""

import logging
import math
import zlib
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

from wakelamp.device.console import Console, silence
from wakelamp.errors import InputError
from wakelamp.firmware import blocks, settings_block
from wakelamp.lamp import definition
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.settings import FILE, Settings
from wakelamp.log import Line
from wakelamp.support.chip import CHIP

PIECE_BYTES = 48
_RETRY_S = 0.5  # a piece takes a few steps of the engine

_REASONS = {
    "flash_worn": "its flash did not take them. Try again; if it fails again, the chip is worn out",
    "model_fault": "its model is not running. Cut its power for a moment, or flash it again",
    "damaged": "they were damaged on the way. Check the cable, and try again",
    "too_large": "they need too much of its memory. Give fewer wordings",
}

_log = logging.getLogger(__name__)


class OtherFirmwareError(InputError):
    """The lamp's firmware is too old for any settings, or has another model than they need."""


def _status(console: Console, timeout_s: float) -> Line:
    if not (status := console.status(timeout_s)):
        raise silence(timeout_s)
    return status


def _check_configurable(status: Line) -> None:
    if "wiring_crc" not in status:
        raise OtherFirmwareError(
            "This lamp's firmware cannot keep settings: it is an older version, and runs on those "
            "that were flashed. Run `wakelamp flash` instead."
        )


def next_command(block: bytes, received: int | None) -> str:
    """Return the line that follows a lamp's count of bytes. There is none before the first."""
    if received is None:
        return f"settings begin {len(block)}"
    return f"settings data {received} {block[received : received + PIECE_BYTES].hex()}"


def is_answer(command: str, line: Line) -> bool:
    """After "busy", the command must be sent again."""
    events = ("boot", "status") if command == "status" else ("settings",)
    return line["event"] in events and line.get("reason") != "busy"


def _answer(console: Console, command: str, timeout_s: float) -> Line:
    """Repeat a command until it gets an answer."""
    if command == "status":
        return _status(console, timeout_s)
    if not (answer := console.repeat(command, partial(is_answer, command), timeout_s, _RETRY_S)):
        raise silence(timeout_s)
    return answer


def _check(answer: Line) -> None:
    """A last piece that was sent twice gets "not_begun", and then the status must tell."""
    if (reason := answer.get("reason")) not in (None, "not_begun"):
        cause = _REASONS.get(str(reason), f'it finds them "{reason}". Flash it instead')
        raise InputError(f"The lamp refused the settings, and keeps its old ones: {cause}.")


def uploading(block: bytes) -> Generator[str, Line, None]:
    """Yield each command, and take its answer. The last is the status of a lamp with the block."""
    answer = yield next_command(block, None)
    while answer.get("state") == "ready" and isinstance(answer.get("bytes"), int):
        answer = yield next_command(block, answer["bytes"])
    _check(answer)
    status = yield "status"
    if status.get("settings_crc") != settings_block.checksum(block):
        raise InputError("The lamp was reset meanwhile, and keeps its old settings. Try again.")


def renaming(lamp_for: Callable[[str, bool], Lamp]) -> Generator[str, Line, None]:
    """The same from a lamp's first status on. `lamp_for` takes its output, "relay" or "pwm", and
    whether its settings let it learn.

    Raises OtherFirmwareError, before anything is sent, if the lamp could not use the settings.
    """
    status = yield "status"
    _check_configurable(status)
    lamp = lamp_for("pwm" if status.get("output") == "pwm" else "relay", status.get("learns", True))
    if (model_hash := lamp.model.description.model_hash) != status.get("model_hash"):
        raise OtherFirmwareError(
            f"The lamp has the model {status.get('model_hash')}, and these settings are for "
            f"{model_hash}. Name its model with --model, or run `wakelamp flash` instead."
        )
    _, block = blocks.model_and_settings(lamp, CHIP.engine_ram_bytes, math.inf)
    yield from uploading(block)


def _converse(console: Console, steps: Generator[str, Line, None], timeout_s: float) -> Line:
    """Return the answer to the last command."""
    command = next(steps)
    while True:
        answer = _answer(console, command, timeout_s)
        try:
            command = steps.send(answer)
        except StopIteration:
            return answer


def restore(console: Console, timeout_s: float) -> Line:
    """Return the lamp's status once it is back on its maker's settings."""
    _check_configurable(_status(console, timeout_s))
    _check(_answer(console, "restore", timeout_s))
    return _status(console, timeout_s)


def configure(console: Console, settings: Settings, model: Path | None, timeout_s: float) -> Line:
    """Return the lamp's status once it has the settings."""

    def lamp_for(output: str, _learns: object) -> Lamp:  # the owner's own file decides that
        wired = settings.hardware.model_copy(update={"output": output})
        return definition.configure(settings.model_copy(update={"hardware": wired}), model, ())

    status = _converse(console, renaming(lamp_for), timeout_s)
    if status.get("wiring_crc") != zlib.crc32(blocks.wiring(settings.hardware)):
        _log.warning(
            "%s has another board, output, pins or USB identity than this lamp, which keeps its "
            "own. Only `wakelamp flash` changes those.",
            FILE,
        )
    return status
