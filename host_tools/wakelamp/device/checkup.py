"""Asks a running lamp how it has been hearing, sets its sensitivity, and begins lessons."""

from dataclasses import dataclass

from wakelamp.device import advice
from wakelamp.device.console import Console, silence
from wakelamp.device.monitoring.events import is_complete
from wakelamp.errors import InputError
from wakelamp.lamp.review import review
from wakelamp.language.pronounce import Pronouncer
from wakelamp.log import Line


@dataclass(frozen=True)
class Checkup:
    status: Line
    counts: Line | None  # unless the firmware is too old
    advice: list[advice.Advice]


def _ask(console: Console, command: str, event: str, timeout_s: float) -> Line | None:
    """Return None if the firmware does not know the command, which it answers with its help."""
    word, *_ = command.split()

    def is_answer(line: Line) -> bool:
        is_unknown = line["event"] == "help" and word not in str(line.get("commands"))
        return is_complete(line) and (line["event"] == event or is_unknown)

    if not (answer := console.repeat(command, is_answer, timeout_s)):
        raise silence(timeout_s)
    return answer if answer["event"] == event else None


def examine(console: Console, timeout_s: float) -> Checkup:
    if not (status := _ask(console, "status", "status", timeout_s)):
        raise silence(timeout_s)
    counts = _ask(console, "counts", "counts", timeout_s)
    is_weak = review([status["name"]], Pronouncer(), share_a_lamp=False)[0].grade == "weak"
    return Checkup(status, counts, advice.advise(status, counts, is_weak_name=is_weak))


def set_sensitivity(console: Console, sensitivity: float, timeout_s: float) -> float:
    """Return the sensitivity that the lamp now has, which is in hundredths."""
    answer = _ask(console, f"sensitivity {sensitivity:.2f}", "sensitivity", timeout_s)
    if not answer:
        raise InputError(
            "This lamp's firmware is too old to take a sensitivity alone. Set it in lamp.toml, and "
            "run `wakelamp flash`."
        )
    if answer["state"] != "set":
        raise InputError("The lamp is not listening. Run `wakelamp doctor --lamp` to see why.")
    return float(answer["sensitivity"])


def begin_lesson(console: Console, key: str, timeout_s: float) -> None:
    """`key` is "name", or a command's. The lamp's log then tells how the lesson goes."""
    if not _ask(console, f"teach {key}", "teaching", timeout_s):
        raise InputError("This lamp's firmware is too old to be taught from here. Update it first.")
