"""Lays scenes end to end as one stream, the way the lamp hears them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine import frontend
from wakelamp.engine.frontend import STEP_FRAMES, Power

_MOST_LABELS_A_STEP = 0.8  # more than this is a wrong transcript


class Stream:
    def __init__(self) -> None:
        self._scenes: list[Power] = []
        self._spans: list[tuple[int, int, int]] = []
        self._labels = b""
        self._nbest_spans: list[tuple[int, int, int, int]] = []
        self._nbest_labels = b""
        self.frames = 0
        self.starts: list[int] = []  # each scene's first step

    def add(
        self, scene: Power, labels: bytes | None = None, competitors: Sequence[bytes] = ()
    ) -> None:
        start = self.frames // STEP_FRAMES
        self.starts.append(start)
        self._scenes.append(scene)
        self.frames += len(scene)
        end = self.frames // STEP_FRAMES
        most = _MOST_LABELS_A_STEP * (end - start)
        if labels is None or len(labels) >= most:
            return
        self._spans.append((start, end, len(labels)))
        self._labels += labels
        if competitors := [one for one in competitors if len(one) < most]:
            for place, text in enumerate([labels, *competitors]):
                self._nbest_spans.append((start, end, len(text), place))
                self._nbest_labels += text

    def power(self) -> Power:
        return np.concatenate(self._scenes)

    def inputs(self) -> NDArray[np.int8]:
        return frontend.network_inputs(self.power())

    def targets(self) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """Return the spans and labels that `ctc_loss` takes."""
        return np.array(self._spans, np.int32).reshape(-1, 3), np.frombuffer(self._labels, np.uint8)

    def nbest_lists(self) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
        """Return the spans and labels that `competitor_loss` takes."""
        spans = np.array(self._nbest_spans, np.int32).reshape(-1, 4)
        return spans, np.frombuffer(self._nbest_labels, np.uint8)
