"""Sets thresholds from speakers whom training never heard."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import STEP_S
from wakelamp.engine.layers import Network
from wakelamp.image import pack
from wakelamp.language.phrases import Phrase
from wakelamp.support.peaks import peak_steps
from wakelamp_training import parallel
from wakelamp_training.augment import streams
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora.speech import Spoken
from wakelamp_training.examples import scenes
from wakelamp_training.examples.labelling import Example
from wakelamp_training.examples.scenes import SceneMixer
from wakelamp_training.examples.training_set import TrainingSet
from wakelamp_training.models.alignment import Aligner, Outputs

# Of unbroken speech. The phrases that are listened for at once share the one false alarm.
HOURS_A_FALSE_ALARM = 24
# An hour of held-back speech has 330 short runs between pauses, and an hour of pieces has 2,100.
PIECES_SHARE = 330 / 2100
# Many near misses are one slurred consonant from the phrase, and no threshold keeps those out.
NEAR_MISS_SHARE = 0.1
# The rise in score that makes false alarms e times rarer, as measured on held-back speech.
# A slope fitted to each phrase's own few peaks is too often far out.
TUNED_SLOPE, TYPED_SLOPE = 2.5, 2.05
_RANK = 4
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

    def thresholds(self, image: bytes, slope: float, together: int) -> NDArray[np.float64]:
        """Each phrase's `quiet_threshold` for a mix of the two, whose false alarms add up."""
        levels = [
            [quiet_threshold(column, slope, together) for column in Engine(image).match(outputs).T]
            for outputs in (self.recorded, self.pieces)
        ]
        shares = np.array([1 - PIECES_SHARE, PIECES_SHARE])
        return slope * np.log(shares @ np.exp(np.array(levels) / slope))


def background(
    speech: Sequence[Spoken], mixer: SceneMixer, aligner: Aligner, seed: int
) -> Background:
    groups = parallel.in_groups([spoken.clip for spoken in speech], _GROUP_CLIPS)

    def hear(index: int) -> list[Outputs]:
        rng = np.random.default_rng([seed, index])
        recorded = np.concatenate([clip.power() for clip in groups[index]])
        pieces = streams.Stream()
        while pieces.frames < len(recorded):
            pieces.add(mixer.scene(Example(scenes.piece(groups[index], rng)), rng)[0])
        return aligner.outputs([recorded, pieces.power()])

    heard = parallel.each(hear, range(len(groups)), "Held-back speech")
    return Background(*map(np.concatenate, zip(*heard, strict=True)))


def quiet_threshold(scores: Scores, slope: float, phrases: int) -> float:
    """Where the peaks of so many phrases like this one would come once in `HOURS_A_FALSE_ALARM`.

    A few hours cannot show that, so it is reckoned from the level that a few peaks reach. The
    very highest are passed over: they may be the phrase itself.
    """
    places = peak_steps(scores, round(1 / STEP_S))
    peaks = np.sort(scores[places])[::-1][: 2 * _RANK - 1]
    level = np.median(peaks) if len(peaks) else scores.max()
    hours = len(scores) * STEP_S / 3600
    return float(level + slope * np.log(_RANK * phrases * HOURS_A_FALSE_ALARM / hours))


def _example_scores(
    examples: Sequence[Example],
    mixer: SceneMixer,
    image: bytes,
    seed: int,
    noise_probability: float,
) -> Scores:
    """Return each phrase's highest score on each example, in a scene of its own."""

    def score(index: int) -> Scores:
        rng = np.random.default_rng([seed, index])
        scene, _ = mixer.scene(examples[index], rng, noise_probability)
        return Engine(image).feed_power(scene).scores.max(axis=0)

    return np.array(parallel.each(score, range(len(examples)), "Held-back examples"))


def calibrate(
    network: Network, phrases: Sequence[Phrase], held_back: TrainingSet, noise: Noise, seed: int
) -> Calibration:
    """Give each phrase a threshold that keeps out both ordinary speech and its near misses."""
    mixer = SceneMixer(noise, held_back.speech)
    heard = background(held_back.speech, mixer, Aligner(network), seed)
    image = pack(network, phrases)
    together = max(Counter(phrase.position for phrase in phrases).values())
    levels = heard.thresholds(image, TUNED_SLOPE, together)
    # Near misses score highest in a quiet room.
    sources = filter(None, held_back.negatives)
    near = [_example_scores(source, mixer, image, seed, noise_probability=0) for source in sources]
    for scores in near:
        levels = np.maximum(levels, np.quantile(scores.max(axis=1), 1 - NEAR_MISS_SHARE))
    figures = {}
    if near:
        fired = np.asarray((np.concatenate(near) >= levels).any(axis=1))
        figures["held_back_near_misses_heard_percent"] = _percent(fired)
    if positives := list(chain(*held_back.positives)):
        scores = _example_scores(positives, mixer, image, seed, noise_probability=1)
        own = np.array([example.phrase for example in positives])
        right = (scores.argmax(axis=1) == own) & (scores.max(axis=1) >= levels[own])
        figures["held_back_phrases_heard_percent"] = _percent(right)
    return Calibration(
        [replace(one, threshold=float(level)) for one, level in zip(phrases, levels, strict=True)],
        figures,
    )


def _percent(outcomes: NDArray[np.bool_]) -> float:
    return round(100 * float(outcomes.mean()), 1)
