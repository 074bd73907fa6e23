"""The errors that a person looks at: a fair sample, each with its sound and its scores."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wakelamp import audio
from wakelamp.display.titles import title
from wakelamp.engine.binding import Engine
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S, Samples
from wakelamp.evaluation.decoding import Case, Run
from wakelamp.evaluation.events import LATEST_S, PHRASE_S, Command, Kind
from wakelamp.evaluation.testset import extra_wait_s
from wakelamp.lamp.definition import Lamp
from wakelamp.lamp.streaming import with_tail
from wakelamp.language.phrases import Phrase
from wakelamp.recordings.labels import Label, phrase_of

MOST = 100
_STEP_SAMPLES = round(STEP_S * SAMPLE_RATE)
_BEFORE_S, _MOST_BEFORE_S = PHRASE_S + 1.5, 12  # shown before the end; more for a long label
_LEAD_IN_STEPS = round(12 / STEP_S)  # the engine remembers nothing older, so it may start there


@dataclass(frozen=True)
class Example:
    number: int
    case: Case
    label: Label | None  # of the command, or of the other words that switched the lamp
    start_s: float
    samples: Samples
    phrases: list[Phrase]  # those at the case's switch position
    scores: NDArray[np.float32]  # [step, phrase]

    @property
    def span_s(self) -> tuple[float, float]:
        return self.start_s, self.start_s + len(self.scores) * STEP_S

    @property
    def phrase(self) -> Phrase:
        """The one that fired, or else the one that should have."""
        wanted = self.case.heard.phrase if self.case.heard else self.case.phrase
        return next(phrase for phrase in self.phrases if title(phrase) == wanted)

    @property
    def score(self) -> float:
        """That phrase's: as it fired, or else its best while it could have."""
        if self.case.heard:
            return self.case.heard.score
        opens_s, _ = Command(*self.case.span_s, "").window_s
        first = min(max(0, int((opens_s - self.start_s) / STEP_S)), len(self.scores) - 1)
        return float(self.scores[first:, self.phrases.index(self.phrase)].max())


def sample(cases: Sequence[Case]) -> list[Case]:
    """Draw at random, so that causes keep their shares. Neither kind crowds the other out."""
    missed = [case for case in cases if case.said and case.kind is not Kind.HIT]
    false = [case for case in cases if not case.said]
    room = max(MOST // 2, MOST - len(false))
    rng = random.Random(0)
    chosen = rng.sample(missed, min(room, len(missed)))
    chosen += rng.sample(false, min(MOST - len(chosen), len(false)))
    return sorted(chosen, key=lambda case: (case.clip.id, case.span_s))


def _label(case: Case, lamp: Lamp) -> Label | None:
    own = [one for one in lamp.phrases_at(case.position).values() if title(one) == case.phrase]
    wait_s = extra_wait_s(own[0], lamp)
    for label in reversed(case.clip.labels or ()):
        is_own = phrase_of(label.text, own) is not None
        if case.said and is_own and (label.start_s, label.end_s) == case.span_s:
            return replace(label, text=label.text or own[0].text)
        opens_s, closes_s = Command(label.start_s, label.end_s, "", wait_s=wait_s).window_s
        if not case.said and not is_own and opens_s <= case.span_s[0] <= closes_s:
            return label
    return None


def _steps(case: Case) -> range:
    start_s, end_s = case.span_s
    opens_s = max(min(start_s - 0.5, end_s - _BEFORE_S), end_s - _MOST_BEFORE_S)
    closes_s = case.said.window_s[1] if case.said else end_s + LATEST_S
    return range(max(0, int(opens_s / STEP_S)), int(closes_s / STEP_S) + 1)


def _cut(path: Path, spans: Sequence[range], tail_s: float) -> list[Samples]:
    """Return those runs of steps, from one pass over the file."""
    pieces: list[list[Samples]] = [[] for _ in spans]
    passed = 0
    for block in with_tail(audio.blocks(path), tail_s):
        for span, kept in zip(spans, pieces, strict=True):
            start, stop = (step * _STEP_SAMPLES - passed for step in (span.start, span.stop))
            if start < len(block) and stop > 0:
                kept.append(block[max(0, start) : stop].copy())
        passed += len(block)
        if passed >= max(span.stop for span in spans) * _STEP_SAMPLES:
            break
    return [np.concatenate(kept) for kept in pieces]


def collect(run: Run) -> Iterator[Example]:
    numbered = enumerate(sample(run.cases), 1)
    for path, group in groupby(numbered, key=lambda pair: pair[1].clip.path):
        shown = [(number, case, _steps(case)) for number, case in group]
        spans = [range(max(0, steps.start - _LEAD_IN_STEPS), steps.stop) for *_, steps in shown]
        for (number, case, steps), span, samples in zip(
            shown, spans, _cut(path, spans, run.lamp.tail_s), strict=True
        ):
            phrases = run.lamp.phrases_at(case.position)
            lead_in = steps.start - span.start
            yield Example(
                number,
                case,
                _label(case, run.lamp),
                steps.start * STEP_S,
                samples[lead_in * _STEP_SAMPLES :].copy(),
                [*phrases.values()],
                Engine(run.lamp.image, case.position).feed(samples).scores[lead_in:, [*phrases]],
            )
