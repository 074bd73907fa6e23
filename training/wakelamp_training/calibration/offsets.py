"""Puts the verifier's log-odds on the one scale, by trials on held-back speakers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine.decoding import Offsets
from wakelamp_training.trials.cases import Kind

HOURS_A_FALSE_SWITCH = 24
_COMMANDS = 4  # that share a lamp's one false switch
# The share of each kind of wrong text that may pass. Many are one slurred consonant from the right
# one, in noise, and no threshold keeps those out.
_LIKE_NAMES = 0.13  # in clear scenes
_OTHER_NAMES = 0.005
_WRONG_COMMANDS = {
    Kind.OTHER_WORDS: 0.05,
    Kind.OTHER_COMMAND: 0.01,
    Kind.NEAR_COMMAND: 0.08 / _COMMANDS,
    Kind.SHORT_WORD: 0.02 / _COMMANDS,
    Kind.NO_SECOND_NAME: 0.005,
}
_LEAST = -10.0


@dataclass(frozen=True)
class Scored:
    """Some `Trials`, end to end, with the verifier's log-odds."""

    names: NDArray[np.float32]
    commands: NDArray[np.float32]
    kinds: NDArray[np.int32]
    weights: NDArray[np.float32]
    tried: NDArray[np.float64]

    def level(self, log_odds: NDArray[np.float32], kind: Kind, rate: float) -> float:
        """The highest log-odds among the candidates that would take this kind past its `rate`."""
        own = np.flatnonzero(self.kinds == kind)
        own = own[np.argsort(-log_odds[own])]
        too_many = own[np.cumsum(self.weights[own]) > rate * self.tried[kind]]
        return round(float(log_odds[too_many].max(initial=_LEAST)), 2)

    def rates(self, offsets: Offsets) -> dict[Kind, float]:
        """The share of each kind that passes, or for false candidates how many do in an hour."""
        free = [Kind.PHRASE, Kind.PHRASE_IN_SPEECH, Kind.LIKE_PHRASE, Kind.FALSE_PHRASE]
        obeyed = (self.names >= offsets.name) & (self.commands >= offsets.command)
        passed = np.where(np.isin(self.kinds, free), self.names >= offsets.phrase, obeyed)
        counts = np.bincount(self.kinds, self.weights * passed, len(Kind))
        return {kind: counts[kind] / self.tried[kind] for kind in Kind if self.tried[kind]}


def calibrate(scored: Scored, clear: Scored) -> Offsets:
    """`clear` is the part of `scored` that is mostly free of noise and rooms."""
    hourly = 1 / HOURS_A_FALSE_SWITCH
    command = max(scored.level(scored.commands, *limit) for limit in _WRONG_COMMANDS.items())
    limits = [
        (clear, Kind.LIKE_NAME, _LIKE_NAMES),
        (scored, Kind.OTHER_NAME, _OTHER_NAMES),
        (scored, Kind.FALSE_COMMAND, hourly / _COMMANDS),
    ]
    name = max(
        some.level(np.where(some.commands >= command, some.names, _LEAST), kind, rate)
        for some, kind, rate in limits
    )
    phrase = scored.level(scored.names, Kind.FALSE_PHRASE, hourly)
    return Offsets(phrase=phrase, name=name, command=command)
