"""Finds the phrases in one clip, and says why a person should check the result.

A labeller that kept only what the lamp hears would hide the lamp's misses. This one asks far less:
only which stretch of a clip fits a phrase best, and whether that could be the phrase at all.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from wakelamp.engine import frontend
from wakelamp.engine.binding import LEAST_SCORE, Engine
from wakelamp.engine.frontend import FRAME_S, HOP, STEP_FRAMES, STEP_S, Power, Samples
from wakelamp.engine.layers import search_only
from wakelamp.image import pack
from wakelamp.lamp import streaming
from wakelamp.lamp.definition import Lamp
from wakelamp.language.phrases import Phrase, Pronunciation, labels
from wakelamp.recordings.capture import quality
from wakelamp.recordings.edges import find_edges
from wakelamp.recordings.labels import Label, sentence_in
from wakelamp.recordings.sentences import by_each_name, has_slots

# What a phoneme may cost, in nats of the search's fit. Another sentence's best stretch mostly costs
# far more than a real take.
_SURE_COST, _LIKELY_COST, _POSSIBLE_COST = 1.8, 2.6, 3.7
_LOWEST_SURE = -15.0  # a long phrase with one wrong word fits about this
_LONGEST_STEPS, _PHONEME_STEPS = int(5 / STEP_S), 6  # of a phrase, or of each phoneme of a long one
_DURATION_COST = 8 * STEP_S  # extra, a step, so that a match borrows no sound from an earlier take
_GAP_STEPS, _GAP_COST, _DELETION_COST = 6, 25 * STEP_S, 8.0  # the same, for a later sound
_ISOLATION_STEPS, _PAUSE_STEPS = 12, 6  # with no speech, on each side of a phrase
_REPEAT_STEPS = 4  # in which the encoder may give a last phoneme again
_CONTINUOUS_MARGIN = 3.0  # under the lamp's threshold, which other speech passes about once a day
_ASKED_MARGIN, _UNASKED_MARGIN = 6.0, 2.0  # the same, for a further take between pauses
_CACHED_SEARCHES, _CACHED_LAMPS = 256, 64  # each of the latter holds a copy of the network
_MOST_GUESSES = (
    8  # sentences of intents, or with slots, that the search proposes and the lamp rejects
)
_MOST_USUAL = 32  # wordings that are tried although the search did not propose them
_LEAST_CONFIDENCE = 0.75
_LAST_FRAMES = 5  # a phrase that ends in these may have been cut off

_Outputs = NDArray[np.int8]


@dataclass(frozen=True)
class Found:
    labels: tuple[Label, ...]
    doubt: str | None


@dataclass(frozen=True)
class _Match:
    phrase: Phrase  # in one wording
    first: int  # the steps at which the encoder gave its first phoneme and its last
    last: int
    fit: float  # of its phonemes
    score: float  # the lamp's own
    has_slots: bool  # in any sentence of its command

    @property
    def length(self) -> int:
        return len(labels(self.phrase.pronunciations[0]))

    @property
    def normalised_score(self) -> float:
        """Compares phrases of different lengths: "robert turn on" explains more than "robert".

        The verifier tells "on" from "off" where the search alone cannot.
        """
        return self.fit + _LIKELY_COST * self.length + max(self.score, 0)

    @property
    def is_sure(self) -> bool:
        lenient = max(-_SURE_COST * self.length, _LOWEST_SURE)
        return self.would_fire or self.fit >= lenient

    @property
    def is_possible(self) -> bool:
        return self.is_sure or self.costs_under(_POSSIBLE_COST)

    @property
    def would_fire(self) -> bool:
        return self.score >= self.phrase.threshold

    def costs_under(self, cost: float) -> bool:
        return self.fit >= -cost * self.length


@dataclass(frozen=True)
class _Matcher:
    """The engine's own search, for one wording in one clip."""

    phrase: Phrase
    searcher: Callable[[tuple[Pronunciation, ...]], Engine]  # asked late, as most are never tried
    scores: dict[int, float]  # the verifier's, by the step of the last phoneme
    has_slots: bool

    @property
    def engine(self) -> Engine:
        return self.searcher(self.phrase.pronunciations)

    @property
    def comes_near(self) -> bool:
        lowest = self.phrase.threshold - _CONTINUOUS_MARGIN
        return any(score >= lowest for score in self.scores.values())

    def best(self, logits: _Outputs, start: int, end: int) -> _Match:
        """Return a match whose steps are only bounds."""
        fits = self.engine.fits(logits[start:end])[:, 0]
        last = start + int(fits.argmax())
        near = range(last - _REPEAT_STEPS, last + _REPEAT_STEPS + 1)
        # A score from before the stretch is that of another take.
        score = max(self.scores.get(step, LEAST_SCORE) for step in near if step >= start)
        return _Match(self.phrase, start, last, float(fits.max()), score, self.has_slots)

    def aligned(self, match: _Match, logits: _Outputs) -> _Match:
        """Return the match with its own steps."""

        def fits_from(first: int) -> NDArray[np.float32]:
            return self.engine.fits(logits[first : match.last + 1])[:, 0]

        longest = max(_LONGEST_STEPS, _PHONEME_STEPS * match.length)
        steps = range(max(match.first, match.last - longest), match.last + 1)
        first = max(steps, key=lambda step: float(fits_from(step)[-1]) + _DURATION_COST * step)
        # Where a last phoneme is deleted, the best path waits for one in the sound that follows.
        fits = fits_from(first)
        waited = fits.argmax() - np.arange(len(fits)) - _GAP_STEPS
        last = first + int(np.argmax(fits + np.clip(waited * _GAP_COST, 0, _DELETION_COST)))
        return replace(match, first=first, last=last, fit=float(fits.max()))


def _likeliest(matchers: Sequence[_Matcher], lamp: Lamp) -> list[_Matcher]:
    """Of so many wordings, some would fit any sound. So it tries those that come near, and each
    command's usual one for their names, or for every name if none does.

    A usual wording has only one value for each slot, so it also tries those that the search
    proposed with other values. Of hundreds of intents, it tries only what the search proposed.
    """
    names = {one.phrase.position for one in matchers if one.comes_near} or {*lamp.positions}
    phrases = [phrase for phrase in lamp.phrases if phrase.position in names]
    is_many = sum(phrase.is_intent for phrase in phrases) > _MOST_USUAL
    phrases = [phrase for phrase in phrases if not (is_many and phrase.is_intent)]
    usual = {one.text for phrase in phrases for one in by_each_name(phrase)}
    return [
        one
        for one in matchers
        if one.comes_near
        or one.phrase.text in usual
        or (one.scores and (one.has_slots or one.phrase.is_intent))
    ]


def _matches(matchers: Sequence[_Matcher], logits: _Outputs) -> Iterator[_Match]:
    """Yield the clip's best match, then the best on each side of it, and so on."""
    stretches = [(0, len(logits))] if matchers else []
    while stretches:
        start, end = stretches.pop()
        candidates = ((one.best(logits, start, end), one) for one in matchers)
        match, matcher = max(candidates, key=lambda candidate: candidate[0].normalised_score)
        if match.is_possible or end - start == len(logits):
            yield (match := matcher.aligned(match, logits))
        if match.is_possible:
            sides = (start, match.first), (match.last + _REPEAT_STEPS, end)
            stretches += [(first, last) for first, last in sides if last - first > _REPEAT_STEPS]


def _is_isolated(match: _Match, logits: _Outputs, steps: int = _ISOLATION_STEPS) -> bool:
    """Whether the encoder hears next to no other speech just before it or just after."""
    before = logits[: match.first][-steps:]
    after = logits[match.last + _REPEAT_STEPS :][:steps]
    heard = np.concatenate([before, after]).argmax(axis=1)
    return len(set(heard.tolist()) - {0}) <= 1


def _is_take(match: _Match, logits: _Outputs, *, is_best: bool, is_asked: bool) -> bool:
    """Some stretch of ordinary speech fits any phrase fairly well, and some noise does too."""
    if _is_isolated(match, logits):
        # In noise the encoder rules nothing out, so a further take needs the verifier's support.
        is_supported = match.score >= match.phrase.threshold - (
            _ASKED_MARGIN if is_asked else _UNASKED_MARGIN
        )
        return match.is_possible and (is_best or is_supported)
    if not is_best:
        return match.would_fire
    is_rare = match.score >= match.phrase.threshold - _CONTINUOUS_MARGIN
    has_support = is_rare or _is_isolated(match, logits, _PAUSE_STEPS)
    return match.is_sure or (has_support and match.costs_under(_LIKELY_COST))


def _word_doubts(said: Sequence[Phrase], takes: list[_Match], rest: list[_Match]) -> Iterator[str]:
    if not takes:
        yield "no phrase was found"
    for phrase in said:
        if all(take.phrase.text != phrase.text for take in takes):
            yield f'"{phrase.text}" was not found'
    for other in rest if takes else ():
        beside = [take for take in takes if take.first <= other.last and other.first <= take.last]
        if all(other.normalised_score > take.normalised_score for take in beside):
            yield f'it sounds like "{other.phrase.text}" at {other.last * STEP_S:.1f} s'
    for take in takes:
        if not (take.is_sure or (said and take.costs_under(_LIKELY_COST))):
            yield f'the words at {take.last * STEP_S:.1f} s may not be "{take.phrase.text}"'
        elif take.has_slots and not said:
            # Unchecked, the model's own wrong slots would count as right.
            yield f'the slots of "{take.phrase.text}" are only the model\'s guess'


def _placed(take: _Match, power: Power) -> tuple[Label, str | None]:
    start, end = find_edges(power, (take.first + 1) * STEP_FRAMES, (take.last + 1) * STEP_FRAMES)
    start_s, end_s = (round(edge.frame * FRAME_S, 2) for edge in (start, end))
    doubt = None
    if end.frame > len(power) - _LAST_FRAMES:
        doubt = "the clip stops before the phrase has died away"
    elif end.confidence < _LEAST_CONFIDENCE:
        doubt = f"the end at {end_s:.1f} s is not clear"
    return Label(start_s, end_s, take.phrase.text), doubt


class Finder:
    """Finds a lamp's phrases, and any others that a clip is known to hold."""

    def __init__(self, lamp: Lamp) -> None:
        self._lamp, self._engine = lamp, Engine(lamp.image)
        self._searcher = lru_cache(_CACHED_SEARCHES)(self._new_searcher)
        self._decoders = lru_cache(_CACHED_LAMPS)(self._new_decoders)

    def _new_searcher(self, pronunciations: tuple[Pronunciation, ...]) -> Engine:
        network = self._lamp.model.network
        bare = Phrase("sentence", pronunciations)
        return Engine(pack(search_only(network.logits.scale, network.decoding), [bare]))

    def _new_decoders(self, phrases: tuple[Phrase, ...]) -> list[Engine]:
        image = pack(self._lamp.model.network, phrases)
        return [Engine(image, position) for position in {one.position for one in phrases}]

    def _matchers(self, phrases: tuple[Phrase, ...], outputs: _Outputs) -> list[_Matcher]:
        """Return one for each wording that is listed or that comes up, with the scores that a lamp
        of these phrases gives it."""
        scores: defaultdict[tuple[int, str], dict[int, float]] = defaultdict(dict)
        for engine in self._decoders(phrases):
            for one in sorted(engine.decode(outputs).scored, key=lambda one: one.score):
                scores[one.phrase, one.text][one.last] = one.score
        sentences = {
            (number, sentence.text): sentence
            for number, phrase in enumerate(phrases)
            for named in by_each_name(phrase)
            for sentence in named.sentences
        }
        slotted = [*map(has_slots, phrases)]
        best = {key: max(scores[key].values()) for key in sorted(scores.keys() - sentences.keys())}
        fired = [key for key in best if best[key] >= phrases[key[0]].threshold]
        guesses = [key for key in best if slotted[key[0]] or phrases[key[0]].is_intent]
        guesses = sorted({*guesses} - {*fired}, key=lambda key: (-best[key], key))
        for number, text in fired + guesses[:_MOST_GUESSES]:
            if found := sentence_in(text, [phrases[number]]):
                sentences[number, text] = found[1].sentences[0]
        return [
            _Matcher(sentence, self._searcher, scores[key], slotted[key[0]])
            for key, sentence in sorted(sentences.items(), key=lambda pair: pair[0][0])
        ]

    def find(self, samples: Samples, said: Sequence[Phrase] = ()) -> Found:
        """Label each take of what was `said`, or else of the lamp's phrases."""
        if quality.is_silent(samples):
            return Found((), "it is silent")
        padded = np.concatenate([*streaming.with_tail([samples], self._lamp.tail_s)])
        power = frontend.mel_power(padded)
        outputs = self._engine.network_outputs(frontend.network_inputs(power))
        logits = np.ascontiguousarray(outputs[:, : self._lamp.model.network.logits.size])
        own = self._matchers(self._lamp.phrases, outputs)
        asked = [one for phrase in said for one in self._matchers((phrase,), outputs)]
        matches = list(_matches(asked or _likeliest(own, self._lamp), logits))
        takes = [
            one
            for one in matches
            if _is_take(one, logits, is_best=one is matches[0], is_asked=bool(said))
        ]
        takes = takes or matches[: 1 if said else 0]
        texts = {text for phrase in said for text in phrase.texts}
        unasked = [one for one in own if said and one.comes_near and one.phrase.text not in texts]
        rest = [one for one in matches if one not in takes and _is_isolated(one, logits)]
        rest += [one for one in _matches(unasked, logits) if one.would_fire]
        placed = [_placed(take, power[: len(samples) // HOP]) for take in takes]
        doubts = [*_word_doubts(said, takes, rest), *(doubt for _, doubt in placed if doubt)]
        return Found(tuple(sorted(label for label, _ in placed)), "; ".join(doubts[:3]) or None)
