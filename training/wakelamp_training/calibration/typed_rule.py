"""Fits the rule that gives a threshold to a phrase that no head was tuned for."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.layers import Network
from wakelamp.image import MAX_PHRASES, pack
from wakelamp.lamp.model import TypedRule
from wakelamp.language import pronounce
from wakelamp.language.phrases import PHONEMES, Phrase, labels
from wakelamp_training import parallel
from wakelamp_training.calibration.thresholds import TYPED_SLOPE, Background

_SAMPLES = 320


def _random_phrase(entries: Sequence[str], rng: np.random.Generator) -> Phrase:
    first, second = (entries[at] for at in rng.integers(len(entries), size=2))
    text = f"{first} {rng.choice(['turn on', 'turn off', 'on', 'off', second, '', ''])}".strip()
    return Phrase(text[:60], pronounce.pronunciations(text), 0)


def fit(network: Network, heard: Background, seed: int) -> TypedRule:
    """Find the threshold of many random phrases, and fit it to the phonemes that they hold."""
    rng = np.random.default_rng(seed)
    entries = [word for word in pronounce.dictionary() if word.isalpha()]
    drawn = (_random_phrase(entries, rng) for _ in range(3 * _SAMPLES))
    phrases = [one for one in drawn if 6 <= len(one.pronunciations[0]) <= 13][:_SAMPLES]

    def measure(group: Sequence[Phrase]) -> NDArray[np.float64]:
        return heard.thresholds(pack(network, group), TYPED_SLOPE, together=2)

    groups = parallel.each(measure, parallel.in_groups(phrases, MAX_PHRASES), "Typed names")
    measured = np.concatenate(groups)
    shortest = [min(map(labels, phrase.pronunciations), key=len) for phrase in phrases]
    counts = np.array(
        [np.bincount(list(phonemes), minlength=len(PHONEMES) + 1)[1:] for phonemes in shortest]
    )
    # Each phoneme adds what all do, and a share of its own that is held towards zero.
    design = np.column_stack([np.ones(len(counts)), counts.sum(axis=1), counts])
    restraint = np.diag([0, 0, *[2.0] * len(PHONEMES)])
    base, each, *own = np.linalg.lstsq(
        np.vstack([design, restraint]), np.pad(measured, (0, len(restraint)))
    )[0]
    return TypedRule(base=round(base, 2), phonemes=[round(each + one, 2) for one in own])
