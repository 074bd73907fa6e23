"""Sums up a saved log, in constant memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from wakelamp.device.monitoring.saved import time_of
from wakelamp.log import Line


@dataclass
class Summary:
    start: datetime | None = None
    end: datetime | None = None
    watched_s: float = 0  # with the port open
    models: list[str] = field(default_factory=list)
    detections: Counter[str] = field(default_factory=Counter)  # by phrase, as are the near misses
    near_misses: Counter[str] = field(default_factory=Counter)
    switchings: Counter[str] = field(default_factory=Counter)  # by cause, as are the resets
    resets: Counter[str] = field(default_factory=Counter)
    microphone_faults: Counter[str] = field(default_factory=Counter)
    level_dbfs: tuple[float, float] | None = None  # the quietest heartbeat, and the loudest
    worst_step_us: int = 0
    clipped_samples: int = 0
    dropped_samples: int = 0
    disconnections: int = 0
    gaps: int = 0
    lost_lines: int = 0
    garbage_bytes: int = 0
    damaged_lines: int = 0  # of the file itself


class _Tally:
    def __init__(self) -> None:
        self.summary = Summary()
        self._time: datetime | None = None  # of the line before, while connected
        self._dropped = 0  # the lamp counts them from its reset
        self._awaits_cause = False  # of a restart whose boot line was lost

    def _clock(self, line: Line) -> None:
        summary, time = self.summary, time_of(line)
        summary.start, summary.end = (
            min(summary.start or time, time),
            max(summary.end or time, time),
        )
        if self._time and line["event"] != "connected":
            summary.watched_s += max((time - self._time).total_seconds(), 0)
        if self._time or line["event"] != "warning":
            self._time = None if line["event"] == "disconnected" else time

    def _state(self, line: Line) -> None:
        summary = self.summary
        if line["event"] == "restart":
            summary.resets["unknown"] += 1
        elif line["event"] == "boot":
            summary.resets[line["reset"]] += 1
        elif self._awaits_cause:
            summary.resets += Counter({"unknown": -1, line["reset"]: 1})
        self._awaits_cause = line["event"] == "restart"
        if line["event"] != "status":
            self._dropped = 0
        if line["event"] != "restart" and line["model_hash"] not in summary.models:
            summary.models.append(line["model_hash"])

    def _heartbeat(self, line: Line) -> None:
        summary, dropped = self.summary, line["dropped_samples"]
        levels = line["level_dbfs"], *(summary.level_dbfs or ())
        summary.level_dbfs = min(levels), max(levels)
        summary.worst_step_us = max(summary.worst_step_us, line["worst_step_us"])
        summary.clipped_samples += line["clipped_samples"]
        summary.dropped_samples += dropped - self._dropped if dropped >= self._dropped else dropped
        self._dropped = dropped

    def add(self, line: Line) -> None:
        summary = self.summary
        self._clock(line)
        match line["event"]:
            case "detection":
                summary.detections[line["phrase"]] += 1
            case "near_miss":
                summary.near_misses[line["phrase"]] += 1
            case "relay":
                summary.switchings[line["cause"]] += 1
            case "microphone" if line["state"] != "ok":
                summary.microphone_faults[line["state"]] += 1
            case "boot" | "status" | "restart":
                self._state(line)
            case "heartbeat":
                self._heartbeat(line)
            case "disconnected":
                summary.disconnections += 1
            case "gap":
                summary.gaps += 1
                summary.lost_lines += line["lines"]
            case "garbage":
                summary.garbage_bytes += line["bytes"]


def summarise(lines: Iterable[Line | None]) -> Summary:
    """Takes what `saved.read` yields."""
    tally = _Tally()
    for line in lines:
        if line is None:
            tally.summary.damaged_lines += 1
        else:
            tally.add(line)
    tally.summary.watched_s = round(tally.summary.watched_s, 3)
    return tally.summary


def record(summary: Summary) -> dict[str, object]:
    """Return it for JSON."""
    return {
        key: value.isoformat("T", "milliseconds") if isinstance(value, datetime) else value
        for key, value in vars(summary).items()
    }


def _counted(counts: Counter[str]) -> str:
    parts = ", ".join(f"{name}: {count}" for name, count in counts.most_common())
    return f"{counts.total()}  ({parts})" if counts else "0"


def table(summary: Summary) -> Iterator[str]:
    """Yield it for people."""
    level = "{} to {} dB".format(*summary.level_dbfs) if summary.level_dbfs else "no heartbeat"
    rows = {
        "From": f"{summary.start:%Y-%m-%d %H:%M:%S %z} to {summary.end:%Y-%m-%d %H:%M:%S %z}",
        "Watched for": timedelta(seconds=round(summary.watched_s)),
        "Model": ", ".join(summary.models) or "unknown",
        "Detections": _counted(summary.detections),
        "Near misses": _counted(summary.near_misses),
        "Switchings": _counted(summary.switchings),
        "Resets": _counted(summary.resets),
        "Microphone faults": _counted(summary.microphone_faults),
        "Level": level,
        "Samples": f"{summary.clipped_samples} clipped, {summary.dropped_samples} dropped",
        "Disconnections": summary.disconnections,
        "Gaps": f"{summary.gaps}  (lines lost: {summary.lost_lines})",
        "Garbage": f"{summary.garbage_bytes} bytes",
        "Damaged lines": summary.damaged_lines,
    }
    return (f"{name:19}{value}" for name, value in rows.items())
