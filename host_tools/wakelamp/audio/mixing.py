"""Turns a stream of float samples into one channel that fits in 16 bits."""

import numpy as np
from numpy.typing import NDArray

_POLARITY_SAMPLES = 2000  # the fewest that a channel's polarity is judged on
# Correlations with the first channel. Between them, as in a pause, a channel keeps its polarity.
_INVERTED, _UPRIGHT = -0.5, 0.1
_CODEC_HEADROOM = 2.0  # a lossy codec overshoots full scale by less, and that is merely clipped


class Downmixer:
    """Averages the channels, with any inverted one turned back so that they do not cancel.

    Once a sample passes `headroom`, all is scaled so that the highest so far is at full scale.
    """

    def __init__(self, headroom: float = _CODEC_HEADROOM, peak: float = 1) -> None:
        self._headroom, self.peak = headroom, peak
        self._inverted = np.zeros(0, bool)
        self._recent: list[NDArray[np.float32]] = []

    def _judge_polarity(self, signal: NDArray[np.float32]) -> None:
        self._recent.append(signal)
        if sum(map(len, self._recent)) >= _POLARITY_SAMPLES:
            channels = np.concatenate(self._recent).T.astype(float, order="C")
            channels -= channels.mean(axis=1, keepdims=True)
            covariance = channels @ channels.T  # NumPy's `cov` takes several times as long
            scale = np.sqrt(covariance[0, 0] * covariance.diagonal())
            self._inverted = covariance[0] < scale * np.where(self._inverted, _UPRIGHT, _INVERTED)
            self._recent = []

    def __call__(self, signal: NDArray[np.float32]) -> NDArray[np.float32]:
        """Take the next [time, channel]."""
        if len(self._inverted) != signal.shape[1]:
            self._inverted, self._recent = np.zeros(signal.shape[1], bool), []
        if signal.shape[1] > 1:
            self._judge_polarity(signal)
        # NumPy's `mean` is many times slower along so short an axis.
        total = signal[:, 0]  # which the others' polarity is judged by
        for at, inverted in enumerate(self._inverted.tolist()[1:], 1):
            total = total - signal[:, at] if inverted else total + signal[:, at]
        mono = np.asarray(total / signal.shape[1], np.float32)
        if (level := np.abs(mono)).max(initial=0) <= max(self._headroom, self.peak):
            return mono / self.peak
        peaks = np.maximum.accumulate(np.where(level > self._headroom, level, 1).clip(self.peak))
        self.peak = float(peaks[-1])
        return np.asarray(mono / peaks, np.float32)
