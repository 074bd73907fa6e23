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

    def __post_init__(self) -> None:
        self._time: datetime | None = None  # of the line before, while connected
        self._dropped = 0  # the lamp counts them from its reset
        self._awaits_cause = False  # of a restart whose boot line was lost

    def _add_time(self, line: Line) -> None:
        time = time_of(line)
        self.start, self.end = min(self.start or time, time), max(self.end or time, time)
        if self._time and line["event"] != "connected":
            self.watched_s += max((time - self._time).total_seconds(), 0)
        if self._time or line["event"] != "warning":
            self._time = None if line["event"] == "disconnected" else time

    def _add_state(self, line: Line) -> None:
        if line["event"] == "restart":
            self.resets["unknown"] += 1
        elif line["event"] == "boot":
            self.resets[line["reset"]] += 1
        elif self._awaits_cause:
            self.resets += Counter({"unknown": -1, line["reset"]: 1})
        self._awaits_cause = line["event"] == "restart"
        if line["event"] != "status":
            self._dropped = 0
        if line["event"] != "restart" and line["model_hash"] not in self.models:
            self.models.append(line["model_hash"])

    def _add_heartbeat(self, line: Line) -> None:
        dropped = line["dropped_samples"]
        levels = line["level_dbfs"], *(self.level_dbfs or ())
        self.level_dbfs = min(levels), max(levels)
        self.worst_step_us = max(self.worst_step_us, line["worst_step_us"])
        self.clipped_samples += line["clipped_samples"]
        self.dropped_samples += dropped - self._dropped if dropped >= self._dropped else dropped
        self._dropped = dropped

    def add(self, line: Line) -> None:
        self._add_time(line)
        match line["event"]:
            case "detection":
                self.detections[line["phrase"]] += 1
            case "near_miss":
                self.near_misses[line["phrase"]] += 1
            case "relay" | "light":
                self.switchings[line["cause"]] += 1
            case "microphone" if line["state"] not in ("ok", "muted"):
                self.microphone_faults[line["state"]] += 1
            case "boot" | "status" | "restart":
                self._add_state(line)
            case "heartbeat":
                self._add_heartbeat(line)
            case "disconnected":
                self.disconnections += 1
            case "gap":
                self.gaps += 1
                self.lost_lines += line["lines"]
            case "garbage":
                self.garbage_bytes += line["bytes"]


def summarise(lines: Iterable[Line | None]) -> Summary:
    """Takes what `saved.read` yields."""
    summary = Summary()
    for line in lines:
        if line is None:
            summary.damaged_lines += 1
        else:
            summary.add(line)
    summary.watched_s = round(summary.watched_s, 3)
    return summary


def record(summary: Summary) -> dict[str, object]:
    """Return it for JSON."""
    return {
        key: value.isoformat("T", "milliseconds") if isinstance(value, datetime) else value
        for key, value in vars(summary).items()
        if not key.startswith("_")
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
