"""The verifier in float, as `engine/verifier.c` runs it in int8, and the layer that feeds it."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from wakelamp._engine import lib

from wakelamp.engine import verifier
from wakelamp.engine.layers import evidence_size
from wakelamp.engine.verifier import POOLED, UNIT
from wakelamp.language.phrases import PHONEMES
from wakelamp_training.models.weights import Weights

_LABELS = len(PHONEMES) + 1
_EVIDENCE_STEPS = np.array([*lib.wl_evidence_steps], np.int32)
_WINDOW_ENDS = np.array([last for _, last in lib.wl_windows], np.int32)
_DROPOUT = 0.3  # of the evidence's inputs, or it learns the training's own speakers
_HIGHEST = 255 * UNIT

# For each row, its phoneme's own evidence and its sound; and for each context, its sounds.
_Evidence = tuple[tf.Tensor, tf.Tensor, tf.Tensor]


class Verifier(keras.layers.Layer):
    """It takes the evidence that the engine gave, whose scale and zero point are `evidence`.

    With no evidence, it reads the logits alone.
    """

    def __init__(self, evidence: tuple[float, int] = (0, 0), seed: int = 0) -> None:
        super().__init__()
        self._scale, self._zero = evidence
        self._rng = np.random.default_rng(seed)
        self.named: dict[str, keras.Variable] = {}
        for name, shape in verifier.shapes(_LABELS).items():
            if name != "accents":
                self._add(name, shape, 2 if name == "codes" else float("kernel" in name))
        self.named["slopes"].assign([0.7, 0.7])

    def _add(self, name: str, shape: tuple[int, ...], gain: float) -> None:
        # The optimiser knows a last layer by the word "exit".
        label = name.replace("output", "exit")
        self.named[name] = self.add_weight(shape, keras.initializers.Zeros(), name=label)
        self.named[name].assign(self._rng.normal(0, gain / shape[0] ** 0.5, shape))

    def arrays(self) -> Weights:
        """One that reads the logits alone ignores the evidence, if an encoder does give it any."""
        arrays = {name: variable.numpy() for name, variable in self.named.items()}
        if not self._scale:
            arrays["phoneme.kernel"][lib.WL_ROW_EVIDENCE : lib.WL_ROW_CODE] = 0
            arrays["sentence.kernel"][POOLED + lib.WL_CONTEXT_SOUNDS :] = 0
        return arrays

    def _dense(self, layer: str, inputs: tf.Tensor) -> tf.Tensor:
        return inputs @ self.named[f"{layer}.kernel"] + self.named[f"{layer}.bias"]

    def _evidence(self, candidates: tuple[Any, ...], dropout: float) -> _Evidence:
        rows, _, _, contexts, *_ = candidates
        parts = (
            rows[:, lib.WL_ROW_EVIDENCE : lib.WL_ROW_SOUND],
            rows[:, lib.WL_ROW_SOUND : lib.WL_ROW_CODE],
            contexts[:, lib.WL_CONTEXT_SOUNDS :],
        )
        own, sound, around = (
            (tf.cast(one, tf.float32) - self._zero) * self._scale for one in parts
        )
        return own, sound, tf.nn.dropout(around, dropout / 2)

    def call(self, candidates: tuple[Any, ...], *, training: bool = False) -> tf.Tensor:
        """Takes the first five fields of `Candidates`, and gives the log-odds of each doubt."""
        rows, _, pools, contexts, leads, *_ = candidates
        count = tf.shape(contexts)[0]
        own, sound, around = self._evidence(candidates, _DROPOUT * training)
        codes = tf.clip_by_value(self.named["codes"], -128 * UNIT, 127 * UNIT)
        label, competitor = (
            tf.one_hot(tf.cast(rows[:, at], tf.int32), _LABELS)
            for at in (lib.WL_ROW_CODE, lib.WL_ROW_COMPETITOR)
        )
        parts = [
            *(tf.cast(rows[:, : lib.WL_ROW_EVIDENCE], tf.float32) * UNIT, own, sound),
            *(label @ codes[:, : lib.WL_CODE_SIZE], competitor @ codes[:, lib.WL_CODE_SIZE :]),
        ]
        read = tf.clip_by_value(self._dense("phoneme", tf.concat(parts, 1)), 0, _HIGHEST)
        sums = tf.math.unsorted_segment_sum(read, pools, lib.WL_PARTS * count) / lib.WL_SUM_DIVISOR
        peaks = tf.math.unsorted_segment_max(read, pools, lib.WL_PARTS * count)
        parts = [
            tf.reshape(tf.clip_by_value(tf.concat([sums, peaks], 1), 0, _HIGHEST), [count, POOLED]),
            tf.cast(contexts[:, : lib.WL_CONTEXT_SOUNDS], tf.float32) * UNIT,
            around,
        ]
        sentence = tf.clip_by_value(self._dense("sentence", tf.concat(parts, 1)), 0, _HIGHEST)
        led = tf.pad(leads * self.named["slopes"], [[0, 0], [lib.WL_DOUBT_FILLER, 0]])
        return self._dense("output", sentence) - led


class EvidenceLearner(Verifier):
    """It learns the dense layer from the encoder's embeddings, which follow the other fields."""

    def __init__(self, embeddings: NDArray[np.floating], seed: int = 0) -> None:
        super().__init__(seed=seed)
        self._mean = embeddings.mean(axis=0, dtype=np.float32)
        self._spread = embeddings.astype(np.float32).std(axis=0) + 1e-3
        self._add("evidence.kernel", (len(self._mean), evidence_size(_LABELS)), 0.2)

    def evidence(self) -> Weights:
        """The layer for the streaming network."""
        kernel = self.named["evidence.kernel"].numpy() / self._spread[:, None]
        return {"kernel": kernel, "bias": -self._mean @ kernel}

    def _evidence(self, candidates: tuple[Any, ...], dropout: float) -> _Evidence:
        rows, steps, pools, contexts, _, embeddings = candidates
        standard = (tf.cast(embeddings, tf.float32) - self._mean) / self._spread
        kept = tf.nn.dropout(standard, dropout, [1, len(self._mean)])
        own, sound = tf.split(kept @ self.named["evidence.kernel"], [-1, lib.WL_SOUND_SIZE], axis=1)

        def within(numbers: tf.Tensor) -> tf.Tensor:
            return tf.clip_by_value(numbers, 0, tf.shape(embeddings)[0] - 1)

        taps = within(steps[:, None] + _EVIDENCE_STEPS)
        places = (taps * len(_EVIDENCE_STEPS) + range(len(_EVIDENCE_STEPS))) * _LABELS
        label = tf.cast(rows[:, lib.WL_ROW_CODE], tf.int32)
        count = tf.shape(contexts)[0]
        first = tf.math.unsorted_segment_min(steps, pools // lib.WL_PARTS, count)
        last = tf.math.unsorted_segment_max(steps, pools // lib.WL_PARTS, count)
        beside = within(tf.where(_WINDOW_ENDS < 0, first[:, None], last[:, None]))
        return (
            tf.gather(tf.reshape(own, [-1]), places + label[:, None]),
            tf.gather(sound, taps[:, 0]),
            tf.reshape(tf.gather(sound, within(beside + _WINDOW_ENDS)), [count, -1]),
        )


def with_fillers_as_words(doubts: tf.Tensor) -> tf.Tensor:
    """No label tells a filler from other words, so both of those become the doubt of either."""
    background, name, words, filler, rival = tf.unstack(doubts, lib.WL_DOUBTS, axis=1)
    either = words + tf.nn.softplus(filler - words)
    return tf.stack([background, name, either, either, rival], axis=1)


def scores(doubts: tf.Tensor, is_open: tf.Tensor) -> tf.Tensor:
    """The engine's score. Where anything may follow, other words after a phrase are no doubt."""
    background, name, words, _, rival = tf.unstack(with_fillers_as_words(doubts), lib.WL_DOUBTS, 1)
    others = tf.reduce_logsumexp([background, name, rival], axis=0)
    return tf.where(
        is_open, tf.nn.softplus(words) - others, -others - tf.nn.softplus(words - others)
    )
