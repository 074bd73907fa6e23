"""Recall and false alarms for each grade of name, with words of LibriSpeech as the names."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import sqrt
from pathlib import Path
from statistics import mean, stdev

import numpy as np

from benchmarks.accuracy.scoring import PROMPT_S, percent
from benchmarks.data.conditions import Spans
from benchmarks.data.streams import Data, Times
from benchmarks.engines.detectors import Wakelamp, decoder, times_of
from wakelamp.errors import InputError
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.model import Model
from wakelamp.lamp.review import Grade, review
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import Pronouncer, dictionary, pronunciations
from wakelamp.support.spans import indices_within
from wakelamp_training.corpora.utterance import keyed_rows

FOLDER = "librispeech"
GRADES: tuple[Grade, ...] = ("good", "fair", "weak")
WORDS_A_GRADE = 64
MIN_SENTENCES = 3  # that say a word


@dataclass
class Tally:
    """What a lamp that listens for one word has done so far."""

    heard: list[bool] = field(default_factory=list)  # for each sentence that says the word
    false_alarms: int = 0
    other_hours: float = 0  # of the sentences that do not

    def add(self, spans: Spans, says_it: Sequence[bool], times: Times) -> None:
        """Sentences are joined with no gap, so a last word may be detected in the next one."""
        is_own = np.array(says_it)
        own, others = spans[is_own], spans[~is_own]
        found = indices_within(own["start"], own["end"] + PROMPT_S, times)
        self.heard += map(bool, found)
        self.false_alarms += len(times) - len(set(chain(*found)))
        self.other_hours += float((others["end"] - others["start"]).sum()) / 3600


@dataclass(frozen=True)
class Result:
    """Recall is the mean over the words, so that the commonest do not decide it."""

    grade: Grade
    words: int
    sentences: int
    recall_percent: float
    standard_error_percent: float | None
    false_alarms: int
    words_with_false_alarms: int
    false_alarms_per_day: float | None  # of unbroken speech, for one word
    said_per_day: float  # the same


def transcripts(files: Sequence[Path]) -> dict[Path, list[str]]:
    """Return the words of each recording, from the `*.trans.txt` beside it."""
    tables = (table for one in {path.parent for path in files} for table in one.glob("*.trans.txt"))
    texts = {name: text for table in tables for name, text in keyed_rows(table).items()}
    if lacking := [path for path in files if path.stem not in texts]:
        raise InputError(f"{lacking[0]}: has no transcript. Copy LibriSpeech's *.trans.txt too.")
    return {path: texts[path.stem].lower().split() for path in files}


def choose(sentences: Iterable[Sequence[str]]) -> dict[Grade, list[str]]:
    """Draw dictionary words for each grade. Those of one syllable are refused, and have none."""
    counts = Counter(word for sentence in sentences for word in set(sentence))
    common = (word for word, count in counts.items() if count >= MIN_SENTENCES)
    known = sorted(word for word in common if word.isalpha() and word in dictionary())
    chosen: dict[Grade, list[str]] = {grade: [] for grade in GRADES}
    for at in np.random.default_rng(0).permutation(len(known)):
        [found] = review([known[at]], Pronouncer(), share_a_lamp=False)
        if found.grade in chosen and len(chosen[found.grade]) < WORDS_A_GRADE:
            chosen[found.grade].append(found.name)
        if all(len(words) == WORDS_A_GRADE for words in chosen.values()):
            break
    return chosen


def _result(grade: Grade, tallies: Sequence[Tally], said_per_day: float) -> Result:
    recalls = [percent(one.heard) for one in tallies]
    counts = [one.false_alarms for one in tallies]
    rate = FalseSwitchRate(sum(counts), sum(one.other_hours for one in tallies))
    return Result(
        grade,
        len(tallies),
        sum(len(one.heard) for one in tallies),
        mean(recalls),
        stdev(recalls) / sqrt(len(recalls)) if len(recalls) > 1 else None,
        rate.count,
        sum(map(bool, counts)),
        rate.per_day if rate.hours else None,
        said_per_day,
    )


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Measure recall and false alarms for words that are graded good, fair or weak as names."""
    texts = transcripts(data.files(FOLDER))
    chosen = choose(texts.values())
    tallies = {word: Tally() for words in chosen.values() for word in words}
    if not tallies:
        raise InputError(
            f"{data.root / FOLDER}: no word that could be a name is in {MIN_SENTENCES} sentences. "
            "Raise --limit, or add recordings."
        )
    # Phrases in one lamp compete, so each word has its own.
    engines = {word: decoder(model, [Phrase("", pronunciations(word))]) for word in tallies}
    network, streams = Wakelamp(model), data.background(FOLDER)
    for stream in streams:
        outputs = network.outputs(stream)
        for word, engine in engines.items():
            says_it = [word in texts[path] for path in stream.files]
            tallies[word].add(stream.spans, says_it, times_of(engine.decode(outputs)))
    uses = Counter(word for text in texts.values() for word in text)
    days = sum(stream.hours for stream in streams) / 24
    for grade, words in chosen.items():
        if words:
            said_per_day = mean(uses[word] for word in words) / days
            yield _result(grade, [tallies[word] for word in words], said_per_day)
