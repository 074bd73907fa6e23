"""The verifier in float, as `engine/verifier.c` runs it in int8, and the layer that feeds it."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from wakelamp._engine import lib

from wakelamp.engine import verifier
from wakelamp.engine.layers import evidence_size
from wakelamp.engine.verifier import POOLED, UNIT
from wakelamp.language.phrases import PHONEMES
from wakelamp_training.models.weights import Weights
from wakelamp_training.tensors import Tensor

_LABELS = len(PHONEMES) + 1
_EVIDENCE_STEPS = np.array([*lib.wl_evidence_steps], np.int32)
_TAPS = np.arange(len(_EVIDENCE_STEPS), dtype=np.int32)
_WINDOW_ENDS = np.array([last for _, last in lib.wl_windows], np.int32)
_DROPOUT = 0.3  # of the evidence's inputs, or it learns the training's own speakers
_HIGHEST = 255 * UNIT

# For each row, its phoneme's own evidence and its sound; and for each context, its sounds.
_Evidence = tuple[Tensor, Tensor, Tensor]


class Verifier(keras.layers.Layer):
    """It takes the evidence that the engine gave, whose scale and zero point are `evidence`.

    With no evidence, it reads the logits alone.
    """

    def __init__(self, evidence: tuple[float, int] = (0, 0), seed: int = 0) -> None:
        super().__init__()
        self._scale, self._zero = evidence
        self._seeds = keras.random.SeedGenerator(seed)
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

    def _dense(self, layer: str, inputs: Tensor) -> Tensor:
        kernel, bias = self.named[f"{layer}.kernel"], self.named[f"{layer}.bias"]
        return ops.add(ops.matmul(inputs, kernel), bias)

    def _thinned(self, values: Tensor, rate: float, shape: list[int] | None = None) -> Tensor:
        return keras.random.dropout(values, rate, shape, self._seeds) if rate else values

    def _evidence(self, candidates: tuple[Any, ...], dropout: float) -> _Evidence:
        rows, _, _, contexts, *_ = candidates
        parts = (
            rows[:, lib.WL_ROW_EVIDENCE : lib.WL_ROW_SOUND],
            rows[:, lib.WL_ROW_SOUND : lib.WL_ROW_CODE],
            contexts[:, lib.WL_CONTEXT_SOUNDS :],
        )
        own, sound, around = (
            (ops.cast(one, "float32") - self._zero) * self._scale for one in parts
        )
        return own, sound, self._thinned(around, dropout / 2)

    def call(self, candidates: tuple[Any, ...], *, training: bool = False) -> Tensor:
        """Takes the first five fields of `Candidates`, and gives each alternative's log-odds."""
        rows, _, pools, contexts, leads, *_ = candidates
        count = ops.shape(contexts)[0]
        own, sound, around = self._evidence(candidates, _DROPOUT * training)
        codes = ops.clip(self.named["codes"], -128 * UNIT, 127 * UNIT)
        label, competitor = (
            ops.one_hot(ops.cast(rows[:, at], "int32"), _LABELS)
            for at in (lib.WL_ROW_CODE, lib.WL_ROW_COMPETITOR)
        )
        parts = [
            *(ops.cast(rows[:, : lib.WL_ROW_EVIDENCE], "float32") * UNIT, own, sound),
            *(label @ codes[:, : lib.WL_CODE_SIZE], competitor @ codes[:, lib.WL_CODE_SIZE :]),
        ]
        read = ops.clip(self._dense("phoneme", ops.concatenate(parts, 1)), 0, _HIGHEST)
        sums = ops.segment_sum(read, pools, lib.WL_PARTS * count) / lib.WL_SUM_DIVISOR
        peaks = ops.segment_max(read, pools, lib.WL_PARTS * count)
        parts = [
            ops.reshape(ops.clip(ops.concatenate([sums, peaks], 1), 0, _HIGHEST), [count, POOLED]),
            ops.cast(contexts[:, : lib.WL_CONTEXT_SOUNDS], "float32") * UNIT,
            around,
        ]
        sentence = ops.clip(self._dense("sentence", ops.concatenate(parts, 1)), 0, _HIGHEST)
        led = ops.pad(
            ops.multiply(leads, self.named["slopes"]), [[0, 0], [lib.WL_ALTERNATIVE_FILLER, 0]]
        )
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
        standard = (ops.cast(embeddings, "float32") - self._mean) / self._spread
        kept = self._thinned(standard, dropout, [1, len(self._mean)])
        projected = ops.matmul(kept, self.named["evidence.kernel"])
        own, sound = projected[:, : -lib.WL_SOUND_SIZE], projected[:, -lib.WL_SOUND_SIZE :]

        def within(numbers: Tensor) -> Tensor:
            return ops.clip(numbers, 0, ops.shape(embeddings)[0] - 1)

        taps = within(steps[:, None] + _EVIDENCE_STEPS)
        places = (taps * len(_EVIDENCE_STEPS) + _TAPS) * _LABELS
        label = ops.cast(rows[:, lib.WL_ROW_CODE], "int32")
        count = ops.shape(contexts)[0]
        first = ops.segment_min(steps, pools // lib.WL_PARTS, count)
        last = ops.segment_max(steps, pools // lib.WL_PARTS, count)
        beside = within(ops.where(_WINDOW_ENDS < 0, first[:, None], last[:, None]))
        return (
            ops.take(ops.ravel(own), places + label[:, None]),
            ops.take(sound, taps[:, 0], 0),
            ops.reshape(ops.take(sound, within(beside + _WINDOW_ENDS), 0), [count, -1]),
        )


def with_fillers_as_words(alternatives: Tensor) -> Tensor:
    """No label tells a filler from other words, so each gets the log-odds of the two together."""
    background, name, words, filler, rival = ops.unstack(alternatives, lib.WL_ALTERNATIVES, axis=1)
    either = words + ops.softplus(filler - words)
    return ops.stack([background, name, either, either, rival], axis=1)


def scores(alternatives: Tensor, is_open: Tensor) -> Tensor:
    """The engine's score. Where anything may follow, other words do not count against a phrase."""
    background, name, words, _, rival = ops.unstack(
        with_fillers_as_words(alternatives), lib.WL_ALTERNATIVES, 1
    )
    others = ops.logsumexp(ops.stack([background, name, rival]), axis=0)
    return ops.where(is_open, ops.softplus(words) - others, -others - ops.softplus(words - others))
