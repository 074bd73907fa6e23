"""The two textbook trigger-word detectors. Each reads the front end's log-mel spectrogram."""

from typing import ClassVar

import keras
from keras import ops

from wakelamp.engine.frontend import BANDS, STEP_FRAMES, STEP_S
from wakelamp_training.models.networks import INVERSE_DCT, as_float
from wakelamp_training.tensors import Tensor

_STEP_SIZE = STEP_FRAMES * BANDS


def _spectrogram(features: Tensor) -> Tensor:
    """Return `[step, the bands of its own frames]`, from the network's inputs."""
    frames = ops.reshape(as_float(features[:, -_STEP_SIZE:]), [-1, BANDS])
    return ops.reshape(frames @ INVERSE_DCT, [-1, _STEP_SIZE])


def _windows(rows: Tensor, length: int, stride: int) -> Tensor:
    starts = ops.arange(0, ops.shape(rows)[0] - length + 1, stride)
    return ops.take(rows, starts[:, None] + ops.arange(length), 0)


def _convolution(channels: int, stride: int, padding: str) -> list[keras.layers.Layer]:
    return [
        keras.layers.Conv1D(channels, 5, stride, padding),
        keras.layers.BatchNormalization(momentum=0.9),
        keras.layers.ReLU(),
    ]


class Baseline(keras.layers.Layer):
    """Maps a stream of network inputs to one logit for every `stride` steps, from the first on."""

    stride: ClassVar[int]


class WindowClassifier(Baseline):
    """Asks of each 3-second window whether the phrase has just ended. Ten seconds hold 30."""

    _STEPS = round(3 / STEP_S)
    stride = (round(10 / STEP_S) - _STEPS) // 29

    def __init__(self) -> None:
        super().__init__()
        self.network = keras.Sequential(
            [
                keras.Input((self._STEPS, _STEP_SIZE)),
                *(layer for _ in range(3) for layer in _convolution(48, 2, "same")),
                keras.layers.Flatten(),
                keras.layers.Dense(64, "relu"),
                keras.layers.Dense(1, name="exit"),
            ]
        )

    def call(self, features: Tensor, *, training: bool = False) -> Tensor:
        padded = ops.pad(_spectrogram(features), [[self._STEPS - 1, 0], [0, 0]])
        windows = _windows(padded, self._STEPS, self.stride)
        return self.network(windows, training=training)[:, 0]


class StepGru(Baseline):
    """A convolution and a GRU, with a label at every step.

    The stream is run as rows side by side. Each starts a second early, to warm up its state.
    """

    stride = 1
    _ROW_STEPS, _WARM_UP_STEPS = 96, 32

    def __init__(self) -> None:
        super().__init__()
        self.network = keras.Sequential(
            [
                keras.Input((self._WARM_UP_STEPS + self._ROW_STEPS, _STEP_SIZE)),
                *_convolution(96, 1, "causal"),
                keras.layers.GRU(128, return_sequences=True),
                keras.layers.Dense(1, name="exit"),
            ]
        )

    def call(self, features: Tensor, *, training: bool = False) -> Tensor:
        steps = ops.shape(features)[0]
        padding = [[self._WARM_UP_STEPS, -steps % self._ROW_STEPS], [0, 0]]
        length = self._WARM_UP_STEPS + self._ROW_STEPS
        padded = ops.pad(_spectrogram(features), padding)
        rows = _windows(padded, length, self._ROW_STEPS)
        logits = self.network(rows, training=training)[:, self._WARM_UP_STEPS :]
        return ops.reshape(logits, [-1])[:steps]
