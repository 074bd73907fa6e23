"""Says why a lamp does not hear its owner, from its `status` and `counts` lines.

It is plain Python with no I/O and no imports but the standard library's, so the page runs it too.
The limits are rules of thumb, which no home has confirmed.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Line = Mapping[str, Any]

COUNT_KEYS = (
    "commands", "not_understood", "missed_name", "missed_words", "missed_rival", "missed_in_noise",
    "listened_s", "noisy_s", "clipped_s", "starts", "crashes", "noise_dbfs", "loudest_dbfs",
    "microphone_gain_db", "sensitivity",
)  # fmt: skip

# With no gain, a usual PDM microphone gives -26 dBFS at 94 dB SPL. So this is about 50 dB SPL, and
# one second of a voice across a room is louder.
_FAINT_DBFS = -70
_NOISY_SHARE = 0.25  # of the time
_CLIPPED_SHARE = 0.05
_FEWEST_MISSES = 3  # of one cause, which must also be this share of all tries:
_MISSED_SHARE = 0.2
_MOST_ADVISED_SENSITIVITY = 0.7
_TAUGHT = "taught name"
_FLASH_AGAIN = "Put the firmware on it again. If that does not help, tell its maker."


@dataclass(frozen=True)
class Advice:
    cause: str  # a key for programs
    problem: str
    remedy: str


def _duration(seconds: float) -> str:
    for unit, length in ("hours", 3600), ("minutes", 60):
        if seconds >= 2 * length:
            return f"{round(seconds / length)} {unit}"
    return f"{seconds} seconds"


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _misses(counts: Line) -> int:
    return sum(counts[key] for key in COUNT_KEYS if key.startswith("missed_"))


def _is_common(counts: Line, count: int) -> bool:
    tries = counts["commands"] + _misses(counts)
    return count >= _FEWEST_MISSES and count >= _MISSED_SHARE * tries


def summary(counts: Line) -> str:
    """Put the counts into words."""
    if not counts["listened_s"]:
        return f"The lamp has just begun to listen. Its sensitivity is {counts['sensitivity']}."
    return (
        f"In its last {_duration(counts['listened_s'])} of listening, the lamp obeyed "
        f"{_times(counts['commands'])} and nearly obeyed {_times(_misses(counts))}. "
        f"Its sensitivity is {counts['sensitivity']}."
    )


def _faults(status: Line) -> Iterator[Advice]:
    """Each of these leaves the lamp deaf."""
    if status.get("image") == "recording":
        problem = "The lamp has the firmware for recording, which obeys no command."
        yield Advice("firmware", problem, "Put the lamp's own firmware on it.")
    elif status["model"] == "crashing":
        problem = "The lamp crashed several times in a row, and has stopped listening."
        yield Advice("crashes", problem, f"Unplug it for a moment. {_FLASH_AGAIN}")
    elif status["model"] != "ok" or status.get("settings", "maker") not in ("maker", "owner"):
        yield Advice("firmware", "The lamp's firmware or settings are damaged.", _FLASH_AGAIN)
    if status["microphone"] == "muted":
        remedy = "Hold its button for two seconds and let go, or open its mute switch."
        yield Advice("muted", "The lamp is muted.", remedy)
    elif status["microphone"] != "ok":
        remedy = "Unplug the lamp for a moment. If it stays so, the microphone needs repair."
        yield Advice("dead_microphone", "The microphone gives no sound at all.", remedy)


def _more_sensitive(counts: Line) -> str:
    higher = round(counts["sensitivity"] + 0.1, 2)
    if higher > _MOST_ADVISED_SENSITIVITY:
        return ""
    return f" Or raise the sensitivity to {higher}, which makes false switches commoner too."


def _sound(counts: Line) -> Iterator[Advice]:
    listened_s = counts["listened_s"]
    loudest_dbfs = counts["loudest_dbfs"] - counts["microphone_gain_db"]
    if loudest_dbfs < _FAINT_DBFS:
        yield Advice(
            "blocked_microphone",
            f"In {_duration(listened_s)}, no sound as loud as a voice has reached the lamp. If you "
            "have spoken to it in that time, its microphone is blocked.",
            "Clear the hole over the microphone of film, dust or cloth, and turn it to the room.",
        )
    is_often_noisy = counts["noisy_s"] >= _NOISY_SHARE * listened_s
    if is_often_noisy or _is_common(counts, counts["missed_in_noise"]):
        yield Advice(
            "noise",
            f"For {_duration(counts['noisy_s'])}, the noise at the lamp was louder than a voice.",
            "Move the lamp away from loudspeakers, fans and running water, or speak closer to it.",
        )
    if counts["clipped_s"] >= _CLIPPED_SHARE * listened_s:
        yield Advice(
            "clipping",
            "Sound is often too loud for the microphone, which distorts it.",
            "Keep the lamp away from loudspeakers and from knocks. Its maker can also lower the "
            "microphone's gain.",
        )


def _speech(name: str, counts: Line, *, is_weak_name: bool) -> Iterator[Advice]:
    misses_name = _is_common(counts, counts["missed_name"])
    missed = f" It was unsure of the name {_times(counts['missed_name'])}." if misses_name else ""
    if name == _TAUGHT and misses_name:
        remedy = "Teach it again in a quiet room, from where you usually stand, or a longer one."
        yield Advice("weak_name", f"The name that it was taught is hard to hear.{missed}", remedy)
    elif name and name != _TAUGHT and (misses_name or is_weak_name):
        remedy = "Give the lamp a longer and rarer name, or teach it how you say this one."
        problem = f'The name "{name}" is hard for the lamp to tell from other words.{missed}'
        yield Advice("weak_name", problem, remedy + _more_sensitive(counts))
    unsure = max(counts["missed_words"] + counts["missed_rival"], counts["not_understood"])
    if _is_common(counts, unsure):
        yield Advice(
            "wording",
            f"The lamp heard its name but was unsure of the command {_times(unsure)}.",
            "Use the words on its leaflet, and say them in one go." + _more_sensitive(counts),
        )


def _hearing(status: Line, counts: Line, *, is_weak_name: bool) -> Iterator[Advice]:
    if counts["listened_s"]:
        yield from _sound(counts)
    else:
        remedy = "Say a few commands from where you usually stand, and check again."
        yield Advice("too_soon", "The lamp has not listened for long enough to tell.", remedy)
    yield from _speech(status["name"], counts, is_weak_name=is_weak_name)
    if counts["sensitivity"] < 0.4:
        problem = f"The sensitivity is only {counts['sensitivity']}, so it misses many commands."
        yield Advice("sensitivity", problem, "Raise it to 0.5.")
    if counts["crashes"]:
        problem = f"The lamp has crashed and restarted {_times(counts['crashes'])}."
        yield Advice("crashes", problem, f"Try another power supply. {_FLASH_AGAIN}")
    if status.get("overloaded"):
        problem = "The lamp cannot keep up with the sound, and loses some of it."
        yield Advice("overload", problem, "Give it fewer commands or wordings.")


def advise(status: Line, counts: Line | None, *, is_weak_name: bool = False) -> list[Advice]:
    """Return what is wrong, the likeliest first, or nothing if all seems well.

    `counts` is None for firmware that keeps none. `is_weak_name` says that `lamp.review` grades the
    name in the status as weak.
    """
    if faults := list(_faults(status)):
        return faults
    if counts is None:
        problem = "The lamp's firmware is too old to count what it hears."
        return [Advice("old_firmware", problem, "Update it, use it for a day, and check again.")]
    return list(_hearing(status, counts, is_weak_name=is_weak_name))
