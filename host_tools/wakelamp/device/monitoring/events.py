"""The events that a monitor knows: their fields, their text, and how lines become them."""

import json
from collections.abc import Callable, Iterator
from typing import Annotated, Any

from pydantic import Field, ValidationError, create_model

from wakelamp import log
from wakelamp.device import advice
from wakelamp.errors import InputError
from wakelamp.log import Line

_Number = Annotated[float, Field(gt=-(2**64), lt=2**64)]  # which leaves out NaN too


def _state(line: Line) -> str:
    facts = [
        f"firmware {line['firmware']}",
        f"model {line['model_hash']}",
        "RECORDING IMAGE" if line["image"] == "recording" else line["name"],
        f"light {'on' if line['on'] else 'off'}",
        f"last reset by {line['reset']}",
        f"at {int(line['reset_address']):#x}" if line["reset_address"] else "",
        *(f"{part} {line[part].upper()}" for part in ("model", "microphone") if line[part] != "ok"),
        "OVERLOADED" if line.get("overloaded") else "",
        "" if line.get("settings", "maker") == "maker" else f"settings: {line['settings']}",
    ]
    return f"{line['event']}: {', '.join(filter(None, facts))}"


def _heartbeat(line: Line) -> str:
    faults = [key for key in ("clipped_samples", "dropped_samples") if line[key]]
    counts = "".join(f", {line[key]} {key.replace('_', ' ')}" for key in faults)
    return f"level {line['level_dbfs']} dB, load {line['load_percent']}%{counts}"


def _overload(line: Line) -> str:
    return "the lamp keeps up again" if line["state"] == "ok" else "OVERLOAD: the lamp loses audio"


def _heard(line: Line) -> str:
    verb = "nearly heard" if line["event"] == "near_miss" else "heard"
    slots = "".join(f"  {name}={value}" for name, value in line.get("slots", {}).items())
    scores = f"(score {line['score']:.1f}, threshold {line['threshold']:.1f})"
    return f"{verb} {line['phrase']}{slots}  {scores}"


def _not_understood(line: Line) -> str:
    return f"did not understand {line['phrase'] or 'what followed the name'}"


_LESSON_FAULTS = {
    "too_short": "That was too short. Choose a name of two or more syllables.",
    "too_long": "That was too long. Keep it under a second and a half.",
    "different": "The three takes did not agree. Say it the same way each time, in a quiet room.",
    "unfinished": "It did not hear three takes. Leave a second's pause after each.",
    "no_room": "It has no room for this beside what it was taught before.",
    "no_command": "It has no such command that can be taught.",
    "muted": "It is muted.",
}


def _teaching(line: Line) -> str:
    """These are sentences, since they guide the owner through a lesson."""
    if line["state"] == "refused":
        reason = line.get("reason", "")
        return _LESSON_FAULTS.get(reason, f"It could not keep the lesson ({reason}).")
    return {
        "listening": "Say it three times, with a second's pause after each.",
        "take": f"It has heard {line['takes']} of three. Say it again.",
    }.get(line["state"], "It has learnt that.")


def _relay(line: Line) -> str:
    return f"relay {'ON' if line['on'] else 'OFF'}  ({line['cause']})"


def _light(line: Line) -> str:
    shown = f"{line['percent']}%" if line["on"] else "OFF"
    return f"light {shown}  ({line['cause']})"


def _trace(line: Line) -> str:
    scores = "".join(f"{score:7.1f}" for score in line["scores"])
    return f"level {line['level_dbfs']:4} dB, scores{scores}"


def _key_values(line: Line) -> str:
    fields = (key for key in line if key not in {"format", "time", "v", "n", "ms", "event"})
    values = (f"{key} {json.dumps(line[key], ensure_ascii=False)}" for key in fields)
    return f"{line['event']}: {', '.join(values)}"


class _Kind:
    """An event's text, and the types of the fields that are used, here or in a view."""

    def __init__(self, text: Callable[[Line], str] | str, /, **fields: Any) -> None:
        self.describe = text.format_map if isinstance(text, str) else text
        self.schema = create_model("Event", __config__={"strict": True}, **fields)


_STATE = _Kind(
    _state,
    **dict.fromkeys(["firmware", "image", "model_hash", "model", "microphone", "name"], str),
    reset=str,
    position=_Number,
    reset_address=_Number,
    on=bool,
)
_HEARD = _Kind(
    _heard, phrase=str, score=_Number, threshold=_Number, slots=(dict[str, int | str], {})
)
_LISTENS = "position {position} listens for {phrase}  (threshold {threshold:.1f})"
_HEALTH = ["level_dbfs", "load_percent", "clipped_samples", "dropped_samples", "worst_step_us"]

_KINDS = {
    "boot": _STATE,
    "status": _STATE,
    "detection": _HEARD,
    "near_miss": _HEARD,
    "heard_name": _HEARD,
    "not_understood": _Kind(_not_understood, phrase=str),
    "relay": _Kind(_relay, on=bool, cause=str),
    "light": _Kind(_light, on=bool, percent=_Number, cause=str),
    "name": _Kind("the name is now {name}", position=_Number, name=str),
    "phrase": _Kind(_LISTENS, index=_Number, phrase=str, position=_Number, threshold=_Number),
    "microphone": _Kind("microphone {state}", state=str),
    "overload": _Kind(_overload, state=str),
    "heartbeat": _Kind(_heartbeat, **dict.fromkeys(_HEALTH, _Number)),
    "trace": _Kind(_trace, level_dbfs=_Number, scores=list[_Number]),
    "counts": _Kind(advice.summary, **dict.fromkeys(advice.COUNT_KEYS, _Number)),
    "sensitivity": _Kind("sensitivity {sensitivity} ({state})", sensitivity=_Number, state=str),
    "teaching": _Kind(_teaching, state=str, takes=int, reason=(str, "")),
    "learning": _Kind("learnt templates: {templates} ({state})", templates=_Number, state=str),
    "help": _Kind("the commands are: {commands}", commands=str),
    # The monitor's own.
    "connected": _Kind("connected to {port}", port=str),
    "disconnected": _Kind("lost {port}, and waiting for it", port=str),
    "restart": _Kind("the lamp has restarted"),
    "gap": _Kind("GAP: {lines} of the lamp's lines are lost", lines=_Number),
    "garbage": _Kind("skipped {bytes} bytes that make no line", bytes=_Number),
    "warning": _Kind("{message}", message=str),
}
_UNKNOWN = _Kind(_key_values)  # a later firmware may add events


def is_complete(line: Line) -> bool:
    """A line that has lost its middle may still be JSON."""
    try:
        _KINDS.get(line["event"], _UNKNOWN).schema.model_validate(line)
    except ValidationError:
        return False
    return True


def describe(line: Line) -> str:
    """Put a complete line into words. They hold the lamp's own text, which is not yet escaped."""
    return _KINDS.get(line["event"], _UNKNOWN).describe(line)


class Reader:
    """Turns a port's lines into events, and says what is damaged or missing between them."""

    def __init__(self) -> None:
        self._before: Line | None = None
        self._has_warned = False

    def events(self, text: bytes) -> Iterator[Line]:
        try:
            line = log.parse(text)
        except InputError as error:  # another format, or one digit that noise has changed
            line = None
            if not (self._before or self._has_warned):
                self._has_warned = True
                yield {"event": "warning", "message": str(error)}
        if line is None or not is_complete(line):
            if text.strip():
                yield {"event": "garbage", "bytes": len(text)}
            return
        before, self._before = self._before, line
        if before and log.was_reset(before, line) and line["event"] != "boot":
            yield {"event": "restart"}
        if before and (lost := log.lost_between(before, line)):
            yield {"event": "gap", "lines": lost}
        if line["event"] != "audio":  # sound is for `wakelamp record`, and never goes into a log
            yield line
