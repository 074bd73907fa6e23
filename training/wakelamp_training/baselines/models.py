"""The two textbook trigger-word detectors. Each reads the front end's log-mel spectrogram."""

from typing import ClassVar

import keras
import tensorflow as tf

from wakelamp.engine.frontend import BANDS, STEP_FRAMES, STEP_S
from wakelamp_training.models.networks import INPUT_SCALE, INVERSE_DCT

_STEP_SIZE = STEP_FRAMES * BANDS


def _spectrogram(features: tf.Tensor) -> tf.Tensor:
    """Return `[step, the bands of its own frames]`, from the network's inputs."""
    frames = tf.reshape(tf.cast(features[:, -_STEP_SIZE:], tf.float32), [-1, BANDS])
    return tf.reshape((frames * INPUT_SCALE) @ INVERSE_DCT, [-1, _STEP_SIZE])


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

    def call(self, features: tf.Tensor, *, training: bool = False) -> tf.Tensor:
        padded = tf.pad(_spectrogram(features), [[self._STEPS - 1, 0], [0, 0]])
        windows = tf.signal.frame(padded, self._STEPS, self.stride, axis=0)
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

    def call(self, features: tf.Tensor, *, training: bool = False) -> tf.Tensor:
        steps = tf.shape(features)[0]
        padding = [[self._WARM_UP_STEPS, -steps % self._ROW_STEPS], [0, 0]]
        length = self._WARM_UP_STEPS + self._ROW_STEPS
        padded = tf.pad(_spectrogram(features), padding)
        rows = tf.signal.frame(padded, length, self._ROW_STEPS, axis=0)
        logits = self.network(rows, training=training)[:, self._WARM_UP_STEPS :]
        return tf.reshape(logits, [-1])[:steps]
