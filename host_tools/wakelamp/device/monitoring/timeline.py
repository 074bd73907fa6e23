"""Draws a saved log: scores, level and light over the time of day."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from wakelamp.device.monitoring.saved import time_of
from wakelamp.device.monitoring.state import State
from wakelamp.display.plot import SCORE_RANGE, literal
from wakelamp.log import Line

_COLUMNS = 2000  # a long log keeps each curve's highest value in each
_DAY_S = 86_400  # Matplotlib counts days
_TRACE_BREAK_S, _HEARTBEAT_BREAK_S = 2, 25  # a curve is not drawn across a longer silence
_MARKS = {"detection": ("v", "heard"), "near_miss": ("x", "nearly heard")}
_LINES = {"boot": ("red", "reset"), "restart": ("red", "reset"), "gap": ("grey", "lines lost")}

_Curve = dict[int, float]  # by column


class _Timeline:
    def __init__(self, start: datetime, end: datetime) -> None:
        self.start = start
        self.column_s = max((end - start).total_seconds(), 1) / _COLUMNS
        self.scores: defaultdict[str, _Curve] = defaultdict(dict)
        self.marks: defaultdict[tuple[str, str], _Curve] = defaultdict(dict)  # by event and phrase
        self.thresholds: dict[str, float] = {}
        self.levels: _Curve = {}
        self.light: list[tuple[int, float]] = [(0, math.nan)]  # where it changes
        self.faults: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        self._state = State()

    def add(self, line: Line) -> None:
        column = round((time_of(line) - self.start).total_seconds() / self.column_s)

        def keep(curve: _Curve, value: float) -> None:
            curve[column] = max(value, curve.get(column, value))

        event, state = line["event"], self._state
        was_on = state.is_on
        state.update(line)
        if state.is_on != was_on:
            self.light.append((column, math.nan if state.is_on is None else state.is_on))
        if event in {"trace", "heartbeat"}:
            keep(self.levels, line["level_dbfs"])
        if event == "trace":
            self.thresholds |= state.thresholds
            for phrase, score in state.scores(line).items():
                keep(self.scores[phrase], score)
        elif event in _MARKS:
            self.thresholds[state.command(line)] = line["threshold"]
            keep(self.marks[event, state.command(line)], line["score"])
        elif event in _LINES:
            self.faults[_LINES[event]].add(column)

    def days(self, columns: Iterable[float]) -> list[float]:
        first = float(dates.date2num(self.start))  # type: ignore[no-untyped-call]
        return [first + column * self.column_s / _DAY_S for column in columns]

    def draw(self, axes: Axes, curve: _Curve, break_s: float, colour: str) -> None:
        columns, values = np.array(sorted(curve.items()), float).reshape(-1, 2).T
        breaks = np.flatnonzero(np.diff(columns) > 2 + break_s / self.column_s) + 1
        days = np.insert(self.days(columns), breaks, np.nan)
        axes.plot(days, np.insert(values, breaks, np.nan), ".-", color=colour, lw=1, markersize=1.5)


def _draw_scores(axes: Axes, timeline: _Timeline) -> None:
    for index, (phrase, threshold) in enumerate(timeline.thresholds.items()):
        colour = f"C{index}"
        axes.axhline(threshold, color=colour, linestyle="--", lw=0.8, label=literal(phrase))
        timeline.draw(axes, timeline.scores[phrase], _TRACE_BREAK_S, colour)
        for event, (marker, _) in _MARKS.items():
            curve = timeline.marks[event, phrase]
            axes.plot(timeline.days(curve), list(curve.values()), marker, color=colour)
    for marker, label in _MARKS.values():
        axes.plot([], [], marker, color="black", label=label)
    if timeline.thresholds:
        axes.set_ylim(min(timeline.thresholds.values()) - SCORE_RANGE, axes.dataLim.ymax + 5)
    axes.set_ylabel("score (dashed: threshold)")


def figure(lines: Iterable[Line | None], start: datetime, end: datetime, title: str) -> Figure:
    """Takes what `saved.read` yields, and the times of the earliest and the latest."""
    timeline = _Timeline(start, end)
    for line in filter(None, lines):
        timeline.add(line)
    drawn = Figure(figsize=(11, 6), layout="constrained")
    scores, level, light = drawn.subplots(3, sharex=True, height_ratios=[4, 2, 1])
    scores.set_title(literal(title), loc="left", fontsize=10)
    _draw_scores(scores, timeline)
    timeline.draw(level, timeline.levels, _HEARTBEAT_BREAK_S, "black")
    level.set_ylabel("level, dBFS")
    columns, states = zip(*timeline.light, (_COLUMNS, timeline.light[-1][1]), strict=True)
    light.step(timeline.days(columns), states, where="post", color="goldenrod")
    light.set(ylabel="light", yticks=[0, 1], yticklabels=["off", "on"], ylim=(-0.2, 1.2))
    for (colour, label), places in timeline.faults.items():
        across = light.get_xaxis_transform()
        light.vlines(timeline.days(places), 0, 1, colour, ":", label=label, transform=across)
    light.set_xlim(timeline.days([0, _COLUMNS]))
    locator = dates.AutoDateLocator(start.tzinfo)  # type: ignore[no-untyped-call]
    light.xaxis.set_major_locator(locator)
    light.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, start.tzinfo))  # type: ignore[no-untyped-call]
    drawn.legend(loc="outside right upper", fontsize=8)
    return drawn
