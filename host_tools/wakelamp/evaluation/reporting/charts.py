"""The report's pictures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from wakelamp.display import plot
from wakelamp.engine.frontend import mel_power
from wakelamp.evaluation.analysis.examples import Example
from wakelamp.evaluation.decoding import SHIFTS, Run
from wakelamp.evaluation.gates import MAX_FALSE_SWITCHES_PER_DAY
from wakelamp.lamp.definition import SENSITIVITY_SPAN

_DPI = 130
_SHADE = "#e8ecf2"
_LEGEND: dict[str, Any] = {
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "ncols": 2,
    "frameon": False,
}


def _axes(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.2, 3.2), dpi=_DPI, layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    return figure, axes


def trade_off(runs: Sequence[Run]) -> Figure:
    figure, axes = _axes("false switches a day", "recall")
    for run in runs:
        rates = [point.false_switches.per_day for point in run.curve.values()]
        recalls = np.array([point.recall for point in run.curve.values()], float)  # None is NaN
        own = [SHIFTS.index(0)]
        axes.plot(rates, recalls, "o-", markevery=own, markersize=8, clip_on=False)
    axes.legend(axes.lines, [plot.literal(run.name[-18:]) for run in runs], **_LEGEND)
    axes.axvspan(0, MAX_FALSE_SWITCHES_PER_DAY, color=_SHADE, zorder=0)
    axes.set_xscale("symlog", linthresh=MAX_FALSE_SWITCHES_PER_DAY, linscale=0.5)
    axes.set(xlim=(0, max(10, axes.get_xlim()[1])), ylim=(0, 1.02))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def by_threshold(run: Run) -> Figure:
    figure, axes = _axes("change of every threshold", "")
    points = run.curve.values()
    if run.metrics.commands:
        recalls, precisions = np.array([(one.recall, one.precision) for one in points], float).T
        axes.plot(SHIFTS, recalls, label="recall")
        axes.plot(SHIFTS, precisions, "C2--", label="precision")
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(**_LEGEND)
    else:
        axes.plot(SHIFTS, [point.false_switches.per_day for point in points])
        axes.set_ylabel("false switches a day")
    axes.axvspan(-SENSITIVITY_SPAN / 2, SENSITIVITY_SPAN / 2, color=_SHADE, zorder=0)
    return figure


def delays(run: Run) -> Figure:
    figure, axes = _axes("seconds after the label's end", "commands")
    delays_s = run.metrics.delays_s
    axes.hist(delays_s, bins=20, range=(min(0, *delays_s), max(0.6, *delays_s)), rwidth=0.9)
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def error(example: Example) -> Figure:
    """The margins are fixed: that is quicker, and the page moves a cursor between them."""
    figure = Figure(figsize=(6, 2.9), dpi=_DPI)
    margins = {"left": 0.1, "right": 0.98, "top": 0.98, "bottom": 0.16, "hspace": 0.06}
    above, below = figure.subplots(2, sharex=True, gridspec_kw=margins)
    plot.draw_spectrogram(above, mel_power(example.samples), example.span_s)
    involved = {part.phrase for part in (example.case.said, example.case.heard) if part}
    plot.draw_scores(below, example.scores, example.phrases, example.span_s, involved)
    if label := example.label:
        below.axvspan(label.start_s, label.end_s, color=_SHADE, linewidth=3, zorder=0)
    if heard := example.case.heard:
        below.plot(heard.time_s, heard.score, "kv")
    below.ticklabel_format(axis="x", useOffset=False)
    return figure
