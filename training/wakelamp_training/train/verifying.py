"""Trains the verifier for one encoder, on many thousands of texts, and calibrates it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from wakelamp.engine import frontend
from wakelamp.engine.binding import Outputs
from wakelamp.engine.decoding import Offsets
from wakelamp.engine.layers import search_only
from wakelamp_training.augment.noise import Noise
from wakelamp_training.calibration import offsets
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.features.clips import Clip
from wakelamp_training.models import export, networks
from wakelamp_training.models.verifier import Verifier
from wakelamp_training.progress import track
from wakelamp_training.train import loop
from wakelamp_training.trials.cases import Cases, Kind
from wakelamp_training.trials.running import Mix, Runner, Trials, excerpts

_RATE, _WEIGHT_DECAY = 6e-3, 0.3
# For each kind: how much a candidate counts for the name's log-odds and for the command's. It is
# negative if they should be low. The command's are those given that the name was said.
_SHARES = {
    Kind.PHRASE: (1, 0.3),
    Kind.PHRASE_IN_SPEECH: (1, -0.5),
    Kind.COMMAND: (1, 1),
    Kind.LIKE_PHRASE: (-0.05, 0),
    Kind.LIKE_NAME: (-0.08, 0),
    Kind.OTHER_NAME: (-1.4, 0),
    Kind.OTHER_WORDS: (0, -0.3),
    Kind.OTHER_COMMAND: (0, -3),
    Kind.FALSE_PHRASE: (-1.4, 0),
    Kind.FALSE_COMMAND: (-0.8, 0),
    Kind.SHORT_WORD: (0, -2),
    Kind.NEAR_COMMAND: (0, -1),
    Kind.NO_SECOND_NAME: (-2, -2),  # either name may be the imagined one
}
# What is nearly right can be told from what is right only where both are heard clearly. To insist
# on it in noise would cost many more true commands than it would keep out false ones.
_CLEAR_SHARES = _SHARES | {Kind.LIKE_NAME: (-1.2, 0), Kind.NEAR_COMMAND: (0, -4)}
_CLEAR_EVERY = 3  # streams
# Padding brings the arrays to a few lengths, as `loop.LENGTH_UNIT` explains.
_STEPS_UNIT, _ROWS_UNIT, _CANDIDATES_UNIT = 1024, 2048, 256

Source = tuple[Cases, Sequence[Spoken]]  # and the speech that goes between them


_MIX = Mix(cases=160, speech_frames=20_000, passes=10, false_candidates=150)
# An hour of held-back speech has 330 short runs between pauses, and so has this. None of them is a
# command, which would count as ordinary speech.
_LISTENING = Mix(60, 48_000, passes=10, false_candidates=400, as_chosen=True, free_share=1)
_COMMANDING = Mix(300, speech_frames=0, passes=0, false_candidates=0, free_share=0)


def _some_clear(mix: Mix, streams: int) -> tuple[Mix, ...]:
    return tuple(replace(mix, is_clear=number % _CLEAR_EVERY == 0) for number in range(streams))


@dataclass(frozen=True)
class Effort:
    steps: int = 6000
    mixes: Sequence[Mix] = _some_clear(_MIX, 720)
    held_back_mixes: Sequence[Mix] = _some_clear(_LISTENING, 90) + _some_clear(_COMMANDING, 60)


def run_trials(
    encoder: networks.Stack,
    source: Source,
    noise: Noise,
    mixes: Sequence[Mix],
    seed: int,
    *,
    background: Sequence[Clip] = (),
) -> list[Trials]:
    forward = tf.function(
        lambda features: encoder(tf.cast(features, tf.float32) * networks.INPUT_SCALE),
        [tf.TensorSpec((None, networks.INPUT_SIZE), tf.int8)],
    )

    def encode(inputs: NDArray[np.int8]) -> tuple[NDArray[np.float16], Outputs]:
        embeddings, logits = (part.numpy() for part in forward(_padded(inputs, _STEPS_UNIT)))
        rounded = export.rounded_logits(logits[: len(inputs)])
        return embeddings.astype(np.float16), np.column_stack([rounded, frontend.levels(inputs)])

    cases, speech = source
    network = search_only(export.LOGIT_SCALE)
    runner = Runner(cases, speech, SceneMixer(noise, speech), encode, network, excerpts(background))
    numbered = track(enumerate(mixes), "Trials", len(mixes))
    return [runner.run(mix, np.random.default_rng([seed, number])) for number, mix in numbered]


def _padded(array: NDArray[np.generic], unit: int, value: int = 0) -> NDArray[np.generic]:
    widths = [(0, -len(array) % unit)] + [(0, 0)] * (array.ndim - 1)
    return np.pad(array, widths, constant_values=value)


def _batch(trials: Trials) -> loop.Batch:
    """Rows that are padding belong to no candidate, and candidates that are count for nothing."""
    by_kind = _CLEAR_SHARES if trials.is_clear else _SHARES
    shares = np.array([by_kind[kind] for kind in Kind], np.float32)[trials.kinds]
    return (
        trials.embeddings,
        _padded(trials.rows, _ROWS_UNIT),
        _padded(trials.row_steps, _ROWS_UNIT),
        _padded(trials.row_pools, _ROWS_UNIT, -2),
        _padded(trials.contexts, _CANDIDATES_UNIT),
        _padded(trials.leads, _CANDIDATES_UNIT),
        _padded(shares * trials.weights[:, None], _CANDIDATES_UNIT),
    )


def fit(verifier: Verifier, trials: Sequence[Trials], steps: int, checkpoint: Path) -> None:
    def batch_of(step: int, index: int) -> loop.Batch:
        epoch, turn = divmod(step * loop.STREAMS + index, len(trials))
        return _batch(trials[np.random.default_rng(epoch).permutation(len(trials))[turn]])

    def losses(*batch: tf.Tensor) -> loop.Losses:
        shares = batch[-1]
        each = tf.abs(shares) * tf.nn.softplus(
            -tf.sign(shares) * verifier(batch[:-1], training=True)
        )
        names, commands = tf.unstack(tf.reduce_sum(each, 0) / tf.reduce_sum(tf.nn.relu(shares)), 2)
        return {"names": names, "commands": commands}

    schedule = loop.Schedule(steps, max(steps * 2 // 3, 1), warm_up_steps=steps // 30 + 1)
    loop.fit(
        verifier, losses, batch_of, schedule, checkpoint, rate=_RATE, weight_decay=_WEIGHT_DECAY
    )


def score(verifier: Verifier, trials: Sequence[Trials]) -> offsets.Scored:
    log_odds = [
        verifier(tuple(map(tf.constant, _batch(one)[:-1]))).numpy()[: len(one.kinds)]
        for one in trials
    ]
    names, commands = np.concatenate(log_odds).T
    return offsets.Scored(
        names,
        commands,
        np.concatenate([one.kinds for one in trials]),
        np.concatenate([one.weights for one in trials]),
        np.sum([one.tried for one in trials], axis=0),
    )


def figures(scored: offsets.Scored, clear: offsets.Scored, chosen: Offsets) -> dict[str, float]:
    """What passes of each kind, for the run's record. Like names count in clear cases alone."""
    hourly = Kind.FALSE_PHRASE, Kind.FALSE_COMMAND
    rates = scored.rates(chosen) | {Kind.LIKE_NAME: clear.rates(chosen).get(Kind.LIKE_NAME, 0)}
    return {
        f"verifier_{kind.name.lower()}_{'a_day' if kind in hourly else 'percent'}": round(
            float(rate) * (24 if kind in hourly else 100), 2
        )
        for kind, rate in rates.items()
    }


def train(
    encoder: networks.Stack,
    training: Source,
    held_back: Source,
    noise: Noise,
    effort: Effort,
    *,
    background: Sequence[Clip],
    checkpoint: Path,
    seed: int,
) -> tuple[Verifier, Offsets, dict[str, float]]:
    trials = run_trials(encoder, training, noise, effort.mixes, seed)
    verifier = Verifier(trials[0].embeddings, seed)
    fit(verifier, trials, effort.steps, checkpoint)
    mixes = effort.held_back_mixes
    trials = run_trials(encoder, held_back, noise, mixes, seed + 1, background=background)
    scored = score(verifier, trials)
    clear = score(verifier, [one for one in trials if one.is_clear])
    chosen = offsets.calibrate(scored, clear)
    return verifier, chosen, figures(scored, clear, chosen)
