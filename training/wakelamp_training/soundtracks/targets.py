"""The label at every step: 1 for a short run after a phrase ends."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.display import plot
from wakelamp.engine import frontend
from wakelamp.engine.frontend import STEP_S
from wakelamp.recordings.dataset import Clip

RUN_STEPS = 12


def ones_after(ends: Iterable[int], steps: int) -> NDArray[np.bool_]:
    ones = np.zeros(steps, bool)
    for end in ends:
        ones[end : end + RUN_STEPS] = True
    return ones


def of_clip(clip: Clip, commands: Mapping[str, int], phrases: int) -> NDArray[np.bool_]:
    """Return `[step, phrase]`. `commands` has the phrase of each label's text that is one."""
    labels, steps = clip.labels or (), int(clip.duration_s / STEP_S)
    ends = (
        [int(one.end_s / STEP_S) for one in labels if commands.get(one.text) == phrase]
        for phrase in range(phrases)
    )
    return np.stack([ones_after(own, steps) for own in ends], axis=1)


def draw(clip: Clip, commands: Mapping[str, int], phrases: int) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=[2, 1])
    figure.suptitle(plot.literal(", ".join([clip.path.name, *clip.tags])), fontsize=10)
    plot.draw_spectrogram(above, frontend.mel_power(audio.read(clip.path)), (0, clip.duration_s))
    for label in clip.labels or ():
        below.axvspan(label.start_s, label.end_s, color="0.88")
        weight = "bold" if label.text in commands else "normal"
        middle_s = (label.start_s + label.end_s) / 2
        below.text(middle_s, 1.15, plot.literal(label.text), ha="center", weight=weight)
    ones = of_clip(clip, commands, phrases).max(axis=1)
    below.stairs(ones, np.arange(len(ones) + 1) * STEP_S, linewidth=1.5)
    below.set(xlabel="seconds", ylabel="label", yticks=[0, 1], ylim=(-0.1, 1.45))
    return figure
