"""Trains the verifier for one network, on many thousands of texts, and calibrates it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from keras import ops
from numpy.typing import ArrayLike, NDArray
from wakelamp._engine import lib

from wakelamp.engine import verifier as in_engine
from wakelamp.engine.layers import Network
from wakelamp_training.calibration import offsets
from wakelamp_training.examples import accents
from wakelamp_training.models import networks, verifier
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.models.verifier import EvidenceLearner, Verifier
from wakelamp_training.models.weights import Weights
from wakelamp_training.tensors import Batch, Listener, Losses, Tensor, padded
from wakelamp_training.train import loop
from wakelamp_training.trials.candidates import Candidates, collect
from wakelamp_training.trials.costs import FREE, NAMELESS, SAID, TABLE, Kind
from wakelamp_training.trials.runner import Decoders, Mix, Played, Runner

_Embeddings = list[NDArray[np.float16]]

_RATE, _RESUMED_RATE, _WEIGHT_DECAY = 4e-3, 1.5e-3, 0.15
_OWN_ALTERNATIVE_WEIGHT = 0.2  # of naming the right alternative, beside that of deciding rightly
_BOUND = 0.25  # an error costs at most the inverse of this, so hopeless cases teach little
_MOST_WEIGHT = 400  # of a false candidate that stands for easy ones, lest a few decide a step
_STEPS_UNIT, _ROWS_UNIT, _CANDIDATES_UNIT = 1024, 2048, 256

# For each kind: the alternative that it is, and whether its log-odds should be high, low or either.
# "Other words" should be high for a free phrase in speech, and low for one before a pause. Most
# candidates of another command are only the first words of a sentence, which have no close rival.
_OWN_ALTERNATIVES = [
    lib.WL_ALTERNATIVE_WORDS if row.alternative is None else row.alternative
    for row in TABLE.values()
]
_SIGNS = {Kind.PHRASE: -1, Kind.COMMAND: 0, Kind.OTHER_COMMAND: 0, Kind.NAMELESS: 0}
_OWN_SIGNS = np.array([_SIGNS.get(kind, 1) for kind in Kind], np.float32)
# By the table's costs alone, free phrases are learnt at a far looser threshold than their limit on
# false alarms allows, and the verifier goes more by the pauses around them than by their sounds.
# What has no name counts for less, since commands need most of so small a network.
_EMPHASIS = {
    **dict.fromkeys([Kind.PHRASE, Kind.PHRASE_IN_SPEECH, *NAMELESS], 0.4),
    Kind.LIKE_PHRASE: 6.7,
    Kind.PHRASE_BACKGROUND: 4,
}
_MIX = Mix(cases=170, background_frames=24_000, free_share=0.33)
# An hour of held-out speech has 330 short runs between pauses, and so has this. None of them is a
# command, so all of it counts as background.
_LISTENING = Mix(60, 48_000, free_share=1)
_COMMANDING = Mix(300, background_frames=0, free_share=0)


@dataclass(frozen=True)
class VerifierConfig:
    steps: int = 10_000
    mixes: Sequence[Mix] = (_MIX,) * 640
    passes: int = 18  # through each of those, for false candidates
    development_mixes: Sequence[Mix] = (_LISTENING,) * 80 + (_COMMANDING,) * 30
    development_names: int = 40  # that listen to each


def inputs_of(one: Candidates) -> Batch:
    """Rows that are padding belong to no candidate."""
    return (
        padded(one.rows, _ROWS_UNIT),
        padded(one.row_steps, _ROWS_UNIT),
        padded(one.row_pools, _ROWS_UNIT, -lib.WL_PARTS),
        padded(one.contexts, _CANDIDATES_UNIT),
        padded(one.leads, _CANDIDATES_UNIT),
    )


def _error(log_odds: Tensor) -> Tensor:
    """Generalised cross-entropy, from the log-odds of the right answer."""
    return (1 - ops.exp(-_BOUND * ops.softplus(-log_odds))) / _BOUND


def fit(
    learner: Verifier,
    streams: Sequence[Candidates],
    steps: int,
    checkpoint: Path,
    embeddings: Sequence[NDArray[np.float16]] = (),
    *,
    rate: float = _RATE,
) -> None:
    """Each candidate counts for what an error on it would add to a day's cost."""
    tried = np.mean([one.tried for one in streams], axis=0)
    daily = np.array(
        [TABLE[kind].a_day * TABLE[kind].cost * _EMPHASIS.get(kind, 1) for kind in Kind]
    )
    shares = (daily / np.maximum(tried, 1e-9) / daily[[*SAID]].sum()).astype(np.float32)

    def batch_of(step: int, index: int) -> Batch:
        epoch, turn = divmod(step * loop.STREAMS + index, len(streams))
        at = np.random.default_rng(epoch).permutation(len(streams))[turn]
        labels = (
            streams[at].kinds,
            shares[streams[at].kinds] * streams[at].weights.clip(max=_MOST_WEIGHT),
        )
        filled = (padded(one, _CANDIDATES_UNIT) for one in labels)
        return *filled, *inputs_of(streams[at]), *embeddings[at : at + 1]

    def losses(kinds: Tensor, weights: Tensor, *inputs: Tensor) -> Losses:
        def of_kind(values: ArrayLike) -> Tensor:
            return ops.take(ops.convert_to_tensor(values), ops.cast(kinds, "int32"))

        alternatives = learner(inputs, training=True)
        scores = verifier.scores(alternatives, of_kind([kind in FREE for kind in Kind]))
        errors = _error(of_kind([1.0 if kind in SAID else -1.0 for kind in Kind]) * scores)
        chosen = ops.one_hot(of_kind(_OWN_ALTERNATIVES), lib.WL_ALTERNATIVES)
        own = ops.sum(verifier.with_fillers_as_words(alternatives) * chosen, axis=1)
        unexplained = of_kind(np.abs(_OWN_SIGNS)) * _error(of_kind(_OWN_SIGNS) * own)
        return {
            "decisions": ops.sum(weights * errors),
            "alternatives": _OWN_ALTERNATIVE_WEIGHT * ops.sum(weights * unexplained),
        }

    schedule = loop.Schedule.brief(steps)
    loop.fit(learner, losses, batch_of, schedule, checkpoint, rate=rate, weight_decay=_WEIGHT_DECAY)


def with_accents(runner: Runner) -> Network:
    """Return the runner's network, with its accents and a verifier that is yet to be trained."""
    network = runner.network
    learnt = accents.estimate(runner.speech, Aligner(network))
    untrained = in_engine.untrained(network.logits.size)
    return replace(network, verifier={**untrained, "accents": learnt})


def _collected(
    runner: Runner,
    network: Network,
    config: VerifierConfig,
    seed: int,
    listen: Listener | None = None,
) -> tuple[list[Candidates], _Embeddings]:
    """Return each mix's candidates, and its embeddings if there is an encoder to `listen`."""
    decoders = Decoders(network)

    def judge(stream: Played, rng: np.random.Generator) -> tuple[Candidates, _Embeddings]:
        heard = [listen(padded(stream.inputs, _STEPS_UNIT))[0].astype(np.float16)] if listen else []
        return collect(stream, runner.cases, decoders, config.passes, rng), heard

    found = runner.judged(config.mixes, seed, judge)
    return [one for one, _ in found], [one for _, heard in found for one in heard]


def learn_evidence(
    encoder: networks.Stack, runner: Runner, config: VerifierConfig, checkpoint: Path, seed: int
) -> Weights:
    """Return the layer that tells the verifier more of a new encoder than its logits do."""
    streams, embeddings = _collected(runner, with_accents(runner), config, seed, encoder.listener())
    learner = EvidenceLearner(embeddings[0], seed)
    fit(learner, streams, config.steps, checkpoint, embeddings)
    return learner.evidence()


def train(
    runner: Runner,
    config: VerifierConfig,
    checkpoint: Path,
    seed: int,
    start: in_engine.Weights | None = None,
) -> Weights:
    """Return a verifier for the runner's network. It learns from the int8 engine's own rows.

    It goes on from `start`, if that is a verifier for the same evidence, and keeps its accents.
    """
    network = replace(runner.network, verifier=start) if start else with_accents(runner)
    streams, _ = _collected(runner, network, config, seed)
    evidence = network.evidence
    learner = Verifier((evidence.scale, evidence.zero) if evidence else (0, 0), seed)
    for name, variable in learner.named.items() if start else ():
        variable.assign((start or {})[name])
    fit(learner, streams, config.steps, checkpoint, rate=_RESUMED_RATE if start else _RATE)
    return {**(network.verifier or {}), **learner.arrays()}


def develop(runner: Runner, config: VerifierConfig, seed: int) -> offsets.Outcomes:
    """Play held-out speakers to the runner's network, whose offsets are 0."""
    decoders = Decoders(runner.network)

    def judge(stream: Played, rng: np.random.Generator) -> offsets.Outcomes:
        return offsets.measure(stream, runner.cases, decoders, config.development_names, rng)

    return offsets.total(runner.judged(config.development_mixes, seed, judge))
