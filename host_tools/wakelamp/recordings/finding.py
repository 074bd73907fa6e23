"""Finds the phrases in one clip, and says why a person should check the result.

A labeller that kept only what the lamp hears would hide the lamp's misses. This one asks far less:
only which stretch of a clip fits a phrase best, and whether that could be the phrase at all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from wakelamp import frontend, listen
from wakelamp.engine import Engine
from wakelamp.frontend import FRAME_S, STEP_FRAMES, STEP_S, Samples
from wakelamp.image import pack
from wakelamp.labels import Label
from wakelamp.lamp import Lamp
from wakelamp.phrases import PHONEMES, Phrase, labels
from wakelamp.recordings import quality
from wakelamp.recordings.edges import find_edges

# What a phoneme may cost, in the matcher's units. Of real takes, about nine in ten cost under 1.8,
# and of other sentences' best stretches, nine in ten cost over 3.
_SURE_COST, _AMONG_SPEECH_COST, _ALONE_COST = 1.3, 2.0, 3.2
_LOWEST_SURE = -11.0  # a long phrase with one wrong word scores about this
_LONGEST_STEPS = int(5 / STEP_S)
_HASTE = 8 * STEP_S  # an extra cost a step, so that a match borrows no sounds from an earlier take
_PAUSE_STEPS, _ECHO_STEPS = 12, 4  # beside a phrase that stands alone; of its own last phoneme
_HOLD_STEPS = 11  # within which a trigger head peaks
_LEAST_CONFIDENCE = 0.75
_LAST_FRAMES = 5  # a phrase that ends in these may have been cut off

_Outputs = NDArray[np.int8]


@dataclass(frozen=True)
class Found:
    labels: tuple[Label, ...]
    doubt: str | None


@dataclass(frozen=True)
class _Match:
    phrase: Phrase
    first: int  # the steps at which the encoder gave its first phoneme and its last
    last: int
    fit: float  # of its phonemes
    score: float  # with the trigger head, where there is one

    @property
    def length(self) -> int:
        return len(labels(self.phrase.pronunciations[0]))

    @property
    def merit(self) -> float:
        """Compares phrases of different lengths: "robert turn on" explains more than "robert"."""
        return max(self.fit, self.score) + _AMONG_SPEECH_COST * self.length

    @property
    def is_sure(self) -> bool:
        lenient = max(-_SURE_COST * self.length, _LOWEST_SURE)
        return self.score >= min(self.phrase.threshold, lenient)

    def costs_under(self, cost: float) -> bool:
        return self.fit >= -cost * self.length


class _Matcher:
    """The engine's own matcher, for one phrase with its head and without."""

    def __init__(self, lamp: Lamp, phrase: Phrase) -> None:
        self._phrase = phrase
        self._engine = Engine(pack(lamp.model.network, [replace(phrase, head=None), phrase]))

    def best(self, outputs: _Outputs, start: int, end: int) -> _Match:
        fits, scores = self._engine.match(outputs[start:end]).T
        last = start + int(fits.argmax())
        first = max(
            range(max(start, last - _LONGEST_STEPS), last + 1),
            key=lambda step: self._engine.match(outputs[step : last + 1])[-1, 0] + _HASTE * step,
        )
        score = scores[last - start :][:_HOLD_STEPS].max()
        return _Match(self._phrase, first, last, float(fits.max()), float(score))


def _matches(lamp: Lamp, phrases: Sequence[Phrase], outputs: _Outputs) -> Iterator[_Match]:
    """Yield the clip's best match, then the best on each side of it, and so on."""
    matchers = [_Matcher(lamp, phrase) for phrase in phrases]
    stretches = [(0, len(outputs))]
    while stretches:
        start, end = stretches.pop()
        if end - start > _ECHO_STEPS:
            rivals = (matcher.best(outputs, start, end) for matcher in matchers)
            yield (match := max(rivals, key=lambda match: match.merit))
            if match.is_sure or match.costs_under(_ALONE_COST):
                stretches += [(start, match.first), (match.last + _ECHO_STEPS, end)]


def _stands_alone(match: _Match, outputs: _Outputs) -> bool:
    """Whether the encoder hears next to no other speech just before it or just after."""
    before = outputs[: match.first][-_PAUSE_STEPS:]
    after = outputs[match.last + _ECHO_STEPS :][:_PAUSE_STEPS]
    heard = np.concatenate([before, after])[:, : len(PHONEMES) + 1].argmax(axis=1)
    return len(set(heard.tolist()) - {0}) <= 1


def _believable(matches: list[_Match], outputs: _Outputs, said: Sequence[Phrase]) -> list[_Match]:
    def is_take(match: _Match) -> bool:
        if _stands_alone(match, outputs):
            return match.is_sure or match.costs_under(_ALONE_COST)
        # Some stretch of ordinary speech fits any phrase fairly well.
        if match is matches[0]:
            return match.is_sure or match.costs_under(_AMONG_SPEECH_COST)
        return match.score >= match.phrase.threshold

    return [match for match in matches if is_take(match)] or matches[: 1 if said else 0]


def _word_doubts(
    lamp: Lamp, said: Sequence[Phrase], takes: list[_Match], outputs: _Outputs
) -> Iterator[str]:
    if not takes:
        yield "no phrase was found"
    for phrase in said:
        if all(take.phrase != phrase for take in takes):
            yield f'"{phrase.text}" was not found'
    others = [phrase for phrase in lamp.phrases if said and phrase not in said]
    for rival in _matches(lamp, others, outputs) if others else ():
        beside = [take for take in takes if take.first <= rival.last and rival.first <= take.last]
        if rival.score >= rival.phrase.threshold and all(rival.merit > one.merit for one in beside):
            yield f'it sounds like "{rival.phrase.text}" at {rival.last * STEP_S:.1f} s'
    for take in takes:
        if not (take.is_sure or (said and take.costs_under(_AMONG_SPEECH_COST))):
            yield f'the words at {take.last * STEP_S:.1f} s may not be "{take.phrase.text}"'


def find(samples: Samples, lamp: Lamp, said: Sequence[Phrase] = ()) -> Found:
    """Label each take of the phrases that the clip is known to hold, or else of the lamp's."""
    if quality.is_silent(samples):
        return Found((), "it is silent")
    power = frontend.mel_power(np.concatenate(list(listen.with_tail([samples]))))
    outputs = Engine(lamp.image).network_outputs(frontend.network_inputs(power))
    takes = _believable(list(_matches(lamp, said or lamp.phrases, outputs)), outputs, said)
    doubts = list(_word_doubts(lamp, said, takes, outputs))
    found, frames = [], len(samples) // frontend.HOP
    for take in takes:
        given = ((step + 1) * STEP_FRAMES for step in (take.first, take.last))
        start, end = find_edges(power[:frames], *given)
        start_s, end_s = (round(edge.frame * FRAME_S, 2) for edge in (start, end))
        found.append(Label(start_s, end_s, take.phrase.text))
        if end.frame > frames - _LAST_FRAMES:
            doubts.append("the clip stops before the phrase has died away")
        elif end.confidence < _LEAST_CONFIDENCE:
            doubts.append(f"the end at {end_s:.1f} s is not clear")
    return Found(tuple(sorted(found)), "; ".join(doubts[:3]) or None)
