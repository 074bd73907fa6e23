"""Pictures of audio: a spectrogram above the phrases' scores. They need no display."""

from collections.abc import Container, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from wakelamp.display.titles import title
from wakelamp.engine.frontend import BANDS, Power, band_corners_hz
from wakelamp.errors import InputError
from wakelamp.language.phrases import Phrase
from wakelamp.support import storage
from wakelamp.support.text import one_line

FORMATS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_RANGE_DB = 70  # under the loudest band
SCORE_RANGE = 15  # under the lowest threshold. A step with no candidate lies below it.
_TICKS_HZ = (250, 1000, 2000, 4000, 7000)
_MOST_LINES, _LEGEND_LETTERS = 6, 40


def literal(text: str) -> str:
    """Return a user's text so that Matplotlib draws it as it is, and not as a formula."""
    return one_line(text).replace("$", r"\$")


def draw_spectrogram(axes: Axes, power: Power, span_s: tuple[float, float]) -> None:
    """Draw rows of mel power, as `frontend.mel_power` gives them, spread over `span_s`."""
    decibels = 10 * np.log10(power.T + 1e-12)
    loudest = decibels.max(initial=-50)
    axes.imshow(
        decibels,
        origin="lower",
        aspect="auto",
        cmap="magma",
        extent=(*span_s, -0.5, BANDS - 0.5),
        vmin=loudest - _RANGE_DB,
        vmax=loudest,
    )
    bands = np.interp(_TICKS_HZ, band_corners_hz()[1:-1], np.arange(BANDS))
    axes.set_yticks(bands, [f"{hz / 1000:g}" for hz in _TICKS_HZ])
    axes.set_ylabel("kHz")


def _shortened(text: str) -> str:
    return text if len(text) <= _LEGEND_LETTERS else f"{text[: _LEGEND_LETTERS - 3]}..."


def _named(peaks: NDArray[np.float32], wanted: Sequence[int], floor: float) -> list[int]:
    """Return the phrases that get a line of their own: all of a few, or the highest of many."""
    if len(peaks) <= _MOST_LINES:
        return [*range(len(peaks))]
    highest = [at for at in np.argsort(-peaks).tolist() if peaks[at] > floor]
    return sorted([*dict.fromkeys([*wanted, *highest])][: _MOST_LINES - 1])


def draw_scores(
    axes: Axes,
    scores: NDArray[np.float32],
    phrases: Sequence[Phrase],
    span_s: tuple[float, float],
    wanted: Container[str] = (),
) -> None:
    """Draw [step, phrase] scores, a spike for each candidate. Each threshold is a dashed line.

    Of many phrases, most share one grey line. Those with the `wanted` titles never do.
    """
    times_s = np.linspace(*span_s, len(scores) + 1)[1:]
    titles, thresholds = [*map(title, phrases)], {phrase.threshold for phrase in phrases}
    floor = min(thresholds) - SCORE_RANGE
    kept = [at for at, one in enumerate(titles) if one in wanted]
    named = _named(scores.max(axis=0, initial=floor), kept, floor)
    lines = [axes.plot(times_s, scores[:, at], linewidth=1.2)[0] for at in named]
    legend = [literal(_shortened(titles[at])) for at in named]
    if len(named) < len(phrases):
        rest = np.delete(scores, named, axis=1).max(axis=1)
        lines += axes.plot(times_s, rest, color="0.6", linewidth=1.2, zorder=1)
        legend.append(f"{len(phrases) - len(named)} {'other ' * bool(named)}phrases")
    for threshold in thresholds:
        axes.axhline(threshold, color="0.3", linestyle="--", linewidth=0.8)
    axes.set_ylim(floor, scores.max(initial=max(thresholds)) + 5)
    axes.legend(lines, legend, loc="upper left", fontsize=8)
    axes.set(xlim=span_s, xlabel="seconds", ylabel="score")


def check_path(path: Path) -> None:
    """Refuse a name that `save` cannot write, before the work that the picture shows is done."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: is no name for a picture. End it in .png, .svg, .pdf or .jpg.")
    storage.check_outputs([path])


def save(figure: Figure, path: Path) -> None:
    check_path(path)
    figure.savefig(picture := BytesIO(), format=path.suffix[1:].lower())
    storage.write_outputs({path: picture.getvalue()})
