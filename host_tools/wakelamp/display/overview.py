"""Keeps enough of a stream of any length to plot it, in constant memory."""

from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from wakelamp.display import plot
from wakelamp.engine.binding import Detection, Engine, Heard
from wakelamp.engine.frontend import BANDS, FRAME_S, HOP, Samples, mel_power
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.streaming import with_tail

_MAX_ROWS = 4096  # more than a picture has pixels across
_CONTEXT_HOPS = 2  # a frame's window reaches into so many earlier hops


class Maxima:
    """A growing table that stays short: each row is the maximum of a run of the rows given."""

    def __init__(self, columns: int) -> None:
        self.rows: NDArray[np.float32] = np.empty((0, columns), np.float32)
        self.count = 0
        self._run = 1

    def extend(self, rows: NDArray[np.float32]) -> None:
        places = np.arange(self.count, self.count + len(rows))
        places = np.concatenate([np.arange(len(self.rows)) * self._run, places])
        self.count += len(rows)
        while self.count > _MAX_ROWS * self._run:
            self._run *= 2
        starts = np.flatnonzero(np.diff(places // self._run, prepend=-1))
        self.rows = np.maximum.reduceat(np.concatenate([self.rows, rows]), starts)


class Overview:
    """One stream's spectrogram, scores and detections. No peak is lost, however long it is."""

    def __init__(self, lamp: Lamp, position: int) -> None:
        self._engine = Engine(lamp.image, position)
        self._phrases, self._tail_s = lamp.phrases_at(position), lamp.tail_s
        self._power, self._scores = Maxima(BANDS), Maxima(len(self._phrases))
        self._detections: list[Detection] = []

    def hear(self, blocks: Iterable[Samples]) -> Iterator[Heard]:
        """Yield what `streaming.hear` does, and take note of it."""
        held = np.zeros(_CONTEXT_HOPS * HOP, np.int16)
        for block in with_tail(blocks, self._tail_s):
            held = np.concatenate([held, block])
            power = mel_power(held)[_CONTEXT_HOPS:]
            held = held[len(power) * HOP :]
            heard = self._engine.feed(block)
            self._power.extend(power)
            self._scores.extend(heard.scores[:, [*self._phrases]])
            self._detections += heard.detections
            yield heard

    def figure(self, title: str) -> Figure:
        figure = Figure(figsize=(10, 4.5), layout="constrained")
        above, below = figure.subplots(2, sharex=True)
        above.set_title(plot.literal(title), loc="left", fontsize=10)
        span_s, found = (0, self._power.count * FRAME_S), self._detections
        plot.draw_spectrogram(above, self._power.rows, span_s)
        plot.draw_scores(below, self._scores.rows, [*self._phrases.values()], span_s)
        below.plot([one.time_s for one in found], [one.score for one in found], "kv")
        if legend := below.get_legend():
            legend.set_bbox_to_anchor((1, 1))  # beside the scores, so that it hides no detection
        return figure
