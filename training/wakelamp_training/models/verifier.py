"""The verifier in float, as `engine/verifier.c` runs it in int8, and the layer that feeds it."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from wakelamp._engine import lib

from wakelamp.engine import verifier
from wakelamp.engine.layers import evidence_size
from wakelamp.engine.verifier import CHANNELS, UNIT
from wakelamp.language.phrases import PHONEMES
from wakelamp_training.models.weights import Weights

_LABELS = len(PHONEMES) + 1
_EVIDENCE_STEPS = np.array([*lib.wl_evidence_steps], np.int32)
_WINDOW_ENDS = np.array([last for _, last in lib.wl_windows], np.int32)
_DROPOUT = 0.3  # of the embedding's channels, or the evidence learns the training's own speakers
_FIRST_DECOY_BIAS = 2.0
_HIGHEST = 255 * UNIT


class Verifier(keras.layers.Layer):
    """With no `embeddings` to take its scale from, it reads the logits alone."""

    def __init__(self, embeddings: NDArray[np.floating] | None, seed: int = 0) -> None:
        super().__init__()
        rng = np.random.default_rng(seed)
        shapes = verifier.shapes(_LABELS)
        self._mean = self._spread = None
        if embeddings is not None:
            shapes["evidence.kernel"] = embeddings.shape[1], evidence_size(_LABELS)
            self._mean = embeddings.mean(axis=0, dtype=np.float32)
            self._spread = embeddings.astype(np.float32).std(axis=0) + 1e-3
        self.named = {
            name: self.add_weight(shape, keras.initializers.Zeros(), name=name)
            for name, shape in shapes.items()
        }
        for name, shape in shapes.items():
            gain = {"codes": 2, "evidence.kernel": 0.2}.get(name, float("kernel" in name))
            self.named[name].assign(rng.normal(0, gain / shape[0] ** 0.5, shape))
        self.named["exit.bias"].assign([0, 0, _FIRST_DECOY_BIAS])

    def arrays(self) -> Weights:
        return {name: self.named[name].numpy() for name in verifier.shapes(_LABELS)}

    def evidence(self) -> Weights:
        """The dense layer from the embedding, for the streaming network."""
        if self._mean is None or self._spread is None:
            return {}
        kernel = self.named["evidence.kernel"].numpy() / self._spread[:, None]
        return {"kernel": kernel, "bias": -self._mean @ kernel}

    def _dense(self, layer: str, inputs: tf.Tensor) -> tf.Tensor:
        return inputs @ self.named[f"{layer}.kernel"] + self.named[f"{layer}.bias"]

    def _evidence(self, embeddings: tf.Tensor, dropout: float) -> tf.Tensor:
        if self._mean is None:
            return tf.zeros([tf.shape(embeddings)[0], evidence_size(_LABELS)])
        standard = (tf.cast(embeddings, tf.float32) - self._mean) / self._spread
        return (
            tf.nn.dropout(standard, dropout, [1, len(self._mean)]) @ self.named["evidence.kernel"]
        )

    def call(self, trials: tuple[Any, ...], *, training: bool = False) -> tf.Tensor:
        """Takes the first six fields of `Trials`, and gives each candidate's two log-odds."""
        embeddings, rows, steps, pools, contexts, leads = trials
        count = tf.shape(contexts)[0]
        own, sound = tf.split(
            self._evidence(embeddings, _DROPOUT * training), [-1, lib.WL_SOUND_SIZE], axis=1
        )

        def within(numbers: tf.Tensor) -> tf.Tensor:
            return tf.clip_by_value(numbers, 0, tf.shape(embeddings)[0] - 1)

        label, competitor = (
            tf.cast(rows[:, at], tf.int32) for at in (lib.WL_ROW_CODE, lib.WL_ROW_COMPETITOR)
        )
        taps = within(steps[:, None] + _EVIDENCE_STEPS)
        places = (taps * len(_EVIDENCE_STEPS) + range(len(_EVIDENCE_STEPS))) * _LABELS
        codes = tf.clip_by_value(self.named["codes"], -128 * UNIT, 127 * UNIT)
        parts = [
            tf.cast(rows[:, : lib.WL_ROW_EVIDENCE], tf.float32) * UNIT,
            tf.gather(tf.reshape(own, [-1]), places + label[:, None]),
            tf.gather(sound, taps[:, 0]),
            tf.gather(codes[:, : lib.WL_CODE_SIZE], label),
            tf.gather(codes[:, lib.WL_CODE_SIZE :], competitor),
        ]
        read = tf.clip_by_value(self._dense("phoneme", tf.concat(parts, 1)), 0, _HIGHEST)
        sums = tf.math.unsorted_segment_sum(read, pools, 2 * count) / lib.WL_SUM_DIVISOR
        peaks = tf.math.unsorted_segment_max(read, pools, 2 * count)
        pooled = tf.clip_by_value(tf.concat([sums, peaks], 1), 0, _HIGHEST)

        first = tf.math.unsorted_segment_min(steps, pools // 2, count)
        last = tf.math.unsorted_segment_max(steps, pools // 2, count)
        beside = tf.where(_WINDOW_ENDS < 0, first[:, None], last[:, None])
        parts = [
            tf.reshape(pooled, [count, 4 * CHANNELS]),
            tf.cast(contexts[:, : lib.WL_CONTEXT_SOUNDS], tf.float32) * UNIT,
            tf.reshape(tf.gather(sound, within(within(beside) + _WINDOW_ENDS)), [count, -1]),
        ]
        whole = tf.clip_by_value(self._dense("whole", tf.concat(parts, 1)), 0, _HIGHEST)
        name, command, decoy = tf.unstack(self._dense("exit", whole), lib.WL_EXITS, axis=1)
        capped = tf.minimum(decoy, lib.WL_MOST_ALLOWANCE / lib.WL_SCORE_ONE)
        decoy = tf.where(contexts[:, lib.WL_CONTEXT_CHAINED] > 0, decoy, capped)
        return tf.stack([name, tf.minimum(command, decoy + leads)], axis=1)
