"""Puts each trigger head on the one scale, by speakers whom training never heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.binding import Engine, Outputs
from wakelamp.engine.frontend import STEP_S
from wakelamp.engine.layers import Network
from wakelamp.image import pack
from wakelamp.language.phrases import Head, Phrase
from wakelamp.support.peaks import peak_steps
from wakelamp_training import parallel
from wakelamp_training.augment import scenes, streams
from wakelamp_training.augment.noise import Noise
from wakelamp_training.augment.scenes import Example, SceneMaker
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.models.alignment import Aligner
from wakelamp_training.trials.costs import MOST_A_DAY, Kind

HOURS_A_FALSE_SWITCH = 24 / MOST_A_DAY[Kind.BACKGROUND]
# An hour of held-out speech has 330 short runs between pauses, and an hour of pieces has 2,100.
PIECES_SHARE = 330 / 2100
# Many near misses are one slurred consonant from the phrase, and no threshold keeps those out.
NEAR_MISS_SHARE = 0.1
# The rise in score that makes false alarms e times rarer, as measured on held-out speech.
# A slope fitted to each phrase's own few peaks is too often far out.
SLOPE = 1.0
_RANK = 4
_DECIDING_FRAMES = 15
_GROUP_CLIPS = 100

Scores = NDArray[np.float32]


@dataclass(frozen=True)
class Calibration:
    phrases: list[Phrase]
    figures: dict[str, float]


@dataclass(frozen=True)
class Background:
    """A network's outputs on the same speech, heard twice.

    Read speech alone is too easy. What wakes a lamp falsely is more often a word on its own.
    """

    recorded: Outputs
    pieces: Outputs  # each of about a second, in noise and rooms

    def thresholds(self, image: bytes, together: float) -> NDArray[np.float64]:
        """Each phrase's `quiet_threshold` for a mix of the two, whose false alarms add up."""
        levels = [
            [quiet_threshold(column, together) for column in Engine(image).decode(outputs).scores.T]
            for outputs in (self.recorded, self.pieces)
        ]
        shares = np.array([1 - PIECES_SHARE, PIECES_SHARE])
        mixed: NDArray[np.float64] = SLOPE * np.log(shares @ np.exp(np.array(levels) / SLOPE))
        return mixed


def backgrounds(
    speech: Sequence[Spoken], maker: SceneMaker, networks: Sequence[Network], seed: int
) -> list[Background]:
    """Play the same scenes to each network."""
    aligners = [*map(Aligner, networks)]
    groups = parallel.in_groups([spoken.clip for spoken in speech], _GROUP_CLIPS)

    def hear(index: int) -> list[list[Outputs]]:
        rng = np.random.default_rng([seed, index])
        recorded = np.concatenate([clip.power() for clip in groups[index]])
        pieces = streams.Stream()
        while pieces.frames < len(recorded):
            pieces.add(maker.scene(Example(scenes.piece(groups[index], rng)), rng)[0])
        return [aligner.outputs([recorded, pieces.power()]) for aligner in aligners]

    heard = parallel.each(hear, range(len(groups)), "Held-out speech")
    by_network = (zip(*own, strict=True) for own in zip(*heard, strict=True))
    return [Background(*map(np.concatenate, own)) for own in by_network]


def quiet_threshold(scores: Scores, phrases: float) -> float:
    """Where the peaks of so many phrases like this one would come once in `HOURS_A_FALSE_SWITCH`.

    A few hours cannot show that, so it is reckoned from the level that a few peaks reach. The
    very highest are passed over: they may be the phrase itself.
    """
    places = peak_steps(scores, round(1 / STEP_S))
    peaks = np.sort(scores[places])[::-1][: 2 * _RANK - 1]
    level = np.median(peaks) if len(peaks) else scores.max()
    hours = len(scores) * STEP_S / 3600
    return float(level + SLOPE * np.log(_RANK * phrases * HOURS_A_FALSE_SWITCH / hours))


def _heard(
    examples: Sequence[Example],
    maker: SceneMaker,
    aligner: Aligner,
    seed: int,
    noise_probability: float,
) -> list[Outputs]:
    """Return the network's outputs on each example, in a scene of its own."""

    def hear(index: int) -> Outputs:
        rng = np.random.default_rng([seed, index])
        whole = replace(examples[index], end=len(examples[index].clip) + _DECIDING_FRAMES)
        scene, _ = maker.scene(whole, rng, noise_probability, is_followed=False)
        return aligner.outputs([scene])[0]

    return parallel.each(hear, range(len(examples)), "Held-out examples")


def _best_scores(image: bytes, heard: Sequence[Outputs]) -> Scores:
    """Return each phrase's highest score in each scene."""
    engine = Engine(image)
    return np.array([engine.decode(outputs).scores.max(axis=0) for outputs in heard])


def _lowest_levels(
    network: Network, heads: Sequence[Phrase], held_out: TrainingSet, maker: SceneMaker, seed: int
) -> NDArray[np.float64]:
    """A name is often said, and it is the command that keeps ordinary speech out."""
    if heads[0].wordings:
        return np.zeros(len(heads))
    [heard] = backgrounds(held_out.speech, maker, [network], seed)
    return heard.thresholds(pack(network, heads), together=len(heads))


def as_quiet_as(
    earlier: Network,
    tuned: Network,
    phrases: Sequence[Phrase],
    held_out: TrainingSet,
    noise: Noise,
    *,
    seed: int,
) -> Network:
    """Raise the threshold of commands, if a tuned encoder hears them too readily in other speech.

    They may then fire as often as the hard limit allows, or as often as they did before.
    """
    if not phrases[0].wordings:
        return tuned  # a free phrase's head has a threshold of its own
    maker = SceneMaker.for_phrases(noise, held_out.speech)
    is_named = bool(phrases[0].name)
    allowed = MOST_A_DAY[Kind.BACKGROUND if is_named else Kind.NAMELESS_BACKGROUND]

    together = [replace(one, position=0) for one in phrases]  # a lamp hears one position at a time
    share = 1 / allowed / len({one.position for one in phrases})

    def level(network: Network, heard: Background) -> float:
        each = heard.thresholds(pack(network, together), share)
        return max(SLOPE * float(np.logaddexp.reduce(each / SLOPE)), 0)

    both = earlier, tuned
    before, after = map(level, both, backgrounds(held_out.speech, maker, both, seed))
    key, offsets = "command" if is_named else "nameless", tuned.decoding.offsets
    raised = round(getattr(offsets, key) + max(after - before, 0), 1)
    update = {"offsets": offsets.model_copy(update={key: raised})}
    return replace(tuned, decoding=tuned.decoding.model_copy(update=update))


def calibrate(
    network: Network,
    phrases: Sequence[Phrase],
    held_out: TrainingSet,
    noise: Noise,
    seed: int,
    *,
    may_lower: bool = False,
) -> Calibration:
    """Give each head a threshold that keeps out ordinary speech.

    Heads that `may_lower` a score have learnt from recordings, and keep out near misses too.
    """
    if not phrases:
        return Calibration([], {})
    maker = SceneMaker.for_phrases(noise, held_out.speech)
    typed = [replace(one, head=None, position=0) for one in phrases]
    heads = [replace(one, head=Head(at, 0, may_lower)) for at, one in enumerate(typed)]
    levels = _lowest_levels(network, heads, held_out, maker, seed)
    aligner = Aligner(network)
    near_misses = [  # which score highest in a quiet room
        _heard(source, maker, aligner, seed, noise_probability=0)
        for source in held_out.negatives
        if source
    ]
    image = pack(network, heads)
    for source in near_misses if may_lower else ():
        scores = _best_scores(image, source)
        levels = np.maximum(levels, np.quantile(scores.max(axis=1), 1 - NEAR_MISS_SHARE))
    positives = [*chain(*held_out.positives)]
    said = _heard(positives, maker, aligner, seed, noise_probability=1)
    tuned = [
        replace(one, head=Head(at, float(levels[at]), may_lower)) for at, one in enumerate(typed)
    ]
    figures = {}
    for suffix, listened in ("", tuned), ("_as_typed", typed):
        image = pack(network, listened)
        if wrong := [*chain(*near_misses)]:
            fired = (_best_scores(image, wrong) > 0).any(axis=1)
            figures[f"held_back_near_misses_heard{suffix}_percent"] = _percent(np.asarray(fired))
        if positives:
            scores = _best_scores(image, said)
            own = np.array([example.phrase for example in positives])
            right = (scores.argmax(axis=1) == own) & (scores.max(axis=1) >= 0)
            figures[f"held_back_phrases_heard{suffix}_percent"] = _percent(right)
    return Calibration(tuned, figures)


def _percent(outcomes: NDArray[np.bool_]) -> float:
    return round(100 * float(outcomes.mean()), 1)
