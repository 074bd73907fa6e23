"""The events that a monitor knows: their fields, their wording, and how lines become them."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from wakelamp import log
from wakelamp.errors import InputError
from wakelamp.log import Line

_Check = Callable[[Any], bool]


def _text(value: Any) -> bool:
    return isinstance(value, str)


def _flag(value: Any) -> bool:
    return isinstance(value, bool)


def _number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**64  # false for NaN too


def _numbers(value: Any) -> bool:
    return isinstance(value, list) and all(map(_number, value))


def _state(line: Line) -> str:
    facts = [
        f"firmware {line['firmware']}",
        f"model {line['model_hash']}",
        "RECORDING IMAGE" if line["image"] == "recording" else line["name"],
        f"light {'on' if line['on'] else 'off'}",
        f"last reset by {line['reset']}",
        f"at {int(line['reset_address']):#x}" if line["reset_address"] else "",
        *(f"{part} {line[part].upper()}" for part in ("model", "microphone") if line[part] != "ok"),
    ]
    return f"{line['event']}: {', '.join(filter(None, facts))}"


def _heartbeat(line: Line) -> str:
    faults = [key for key in ("clipped_samples", "dropped_samples") if line[key]]
    counts = "".join(f", {line[key]} {key.replace('_', ' ')}" for key in faults)
    return f"level {line['level_dbfs']} dB, load {line['load_percent']}%{counts}"


def _trace(line: Line) -> str:
    scores = "".join(f"{score:7.1f}" for score in line["scores"])
    return f"level {line['level_dbfs']:4} dB, scores{scores}"


def _plainly(line: Line) -> str:
    fields = (key for key in line if key not in {"format", "time", "v", "n", "ms", "event"})
    values = (f"{key} {json.dumps(line[key], ensure_ascii=False)}" for key in fields)
    return f"{line['event']}: {', '.join(values)}"


@dataclass(frozen=True)
class _Kind:
    fields: Mapping[str, _Check]  # those that are used, here or in a view
    words: Callable[[Line], str] = _plainly


_STATE: dict[str, _Check] = {
    **dict.fromkeys(["firmware", "image", "model_hash", "model", "microphone"], _text),
    "name": _text,
    "reset": _text,
    "position": _number,
    "reset_address": _number,
    "on": _flag,
}
_HEARD: dict[str, _Check] = {"phrase": _text, "score": _number, "threshold": _number}
_SCORE = "  (score {score:.1f}, threshold {threshold:.1f})"
_HEALTH = ["level_dbfs", "load_percent", "clipped_samples", "dropped_samples", "worst_step_us"]

_KINDS = {
    "boot": _Kind(_STATE, _state),
    "status": _Kind(_STATE, _state),
    "detection": _Kind(_HEARD, ("heard {phrase}" + _SCORE).format_map),
    "near_miss": _Kind(_HEARD, ("nearly heard {phrase}" + _SCORE).format_map),
    "relay": _Kind(
        {"on": _flag, "cause": _text},
        lambda line: f"relay {'ON' if line['on'] else 'OFF'}  ({line['cause']})",
    ),
    "name": _Kind({"position": _number, "name": _text}, "the name is now {name}".format_map),
    "phrase": _Kind(
        {"index": _number, "phrase": _text, "position": _number, "threshold": _number},
        "position {position} listens for {phrase}  (threshold {threshold:.1f})".format_map,
    ),
    "microphone": _Kind({"state": _text}, "microphone {state}".format_map),
    "heartbeat": _Kind(dict.fromkeys(_HEALTH, _number), _heartbeat),
    "trace": _Kind({"level_dbfs": _number, "scores": _numbers}, _trace),
    "help": _Kind({"commands": _text}, "the commands are: {commands}".format_map),
    # The monitor's own.
    "connected": _Kind({"port": _text}, "connected to {port}".format_map),
    "disconnected": _Kind({"port": _text}, "lost {port}, and waiting for it".format_map),
    "restart": _Kind({}, "the lamp has restarted".format_map),
    "gap": _Kind({"lines": _number}, "GAP: {lines} of the lamp's lines are lost".format_map),
    "garbage": _Kind({"bytes": _number}, "passed over {bytes} bytes that make no line".format_map),
    "warning": _Kind({"message": _text}, "{message}".format_map),
}
_NEWER = _Kind({})  # a later firmware may add events


def is_whole(line: Line) -> bool:
    """A line that has lost its middle may still be JSON."""
    fields = _KINDS.get(line["event"], _NEWER).fields
    return all(check(line.get(key)) for key, check in fields.items())


def wording(line: Line) -> str:
    """Put a whole line into words. They hold the lamp's own text, which is not yet escaped."""
    return _KINDS.get(line["event"], _NEWER).words(line)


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
        if line is None or not is_whole(line):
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
