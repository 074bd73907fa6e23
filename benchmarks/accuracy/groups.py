"""Recall of typed phrases for women, men and children, on speechocean762's test split."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.accuracy.scoring import detected, percent
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data, Stream
from benchmarks.engines.detectors import Wakelamp, decoder, times_of
from wakelamp.lamp.model import Model
from wakelamp.language.phrases import Phrase, labels
from wakelamp.language.pronounce import dictionary, pronunciations, words

FOLDER = "speechocean762"
MIN_PHONEMES = 9  # as "smart mirror" has
ADULT_YEARS = 18
_BATCH = 16  # sentences, which are each other's controls
GROUPS = ("women", "men", "children")


@dataclass(frozen=True)
class Utterance:
    path: Path
    speaker: str
    group: str
    sentence: str
    phrase: str


@dataclass(frozen=True)
class Result:
    group: str
    speakers: int
    phrases: int
    recall_percent: float
    # How often a phrase fires on another sentence: recall alone would reward a low threshold.
    control_percent: float | None


def phrase_in(sentence: str) -> str | None:
    """Return the first run of two or three dictionary words that is long enough for a command."""
    sentence_words = words(sentence)
    for start in range(len(sentence_words) - 1):
        for run in (sentence_words[start : start + 2], sentence_words[start : start + 3]):
            text = " ".join(run)
            known = all(word in dictionary() for word in run)
            if known and len(labels(pronunciations(text)[0])) >= MIN_PHONEMES:
                return text
    return None


def utterances(data: Data) -> list[Utterance]:
    def table(name: str) -> dict[str, str]:
        rows = (data.root / FOLDER / "test" / name).read_text(encoding="utf-8").splitlines()
        return dict(row.split(maxsplit=1) for row in rows)

    ages, sexes, speakers, paths = map(table, ("spk2age", "spk2gender", "utt2spk", "wav.scp"))
    found = []
    for key, sentence in [*table("text").items()][: data.limit]:
        speaker = speakers[key]
        adult = "women" if sexes[speaker] == "f" else "men"
        group = adult if int(ages[speaker]) >= ADULT_YEARS else "children"
        if phrase := phrase_in(sentence):
            path = data.root / FOLDER / paths[key]
            found.append(Utterance(path, speaker, group, " ".join(words(sentence)), phrase))
    return found


def _fired(model: Model, batch: Sequence[Utterance], data: Data) -> NDArray[np.bool_]:
    """Return, for each utterance's phrase, which utterances fire a lamp that has it alone."""
    stream = Stream(data, Condition.CLEAN, tuple(utterance.path for utterance in batch))
    outputs = Wakelamp(model).outputs(stream)
    engines = (decoder(model, [Phrase("", pronunciations(one.phrase))]) for one in batch)
    return np.array([detected(stream.spans, times_of(one.decode(outputs))) for one in engines])


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Measure the recall of typed phrases for women, men and children who are learning English."""
    everyone = utterances(data)
    hits: dict[Utterance, bool] = {}
    controls: dict[Utterance, list[bool]] = {}
    for first in range(0, len(everyone), _BATCH):
        batch = everyone[first : first + _BATCH]
        for utterance, row in zip(batch, _fired(model, batch, data), strict=True):
            fired = dict(zip(batch, row, strict=True))
            hits[utterance] = fired[utterance]
            controls[utterance] = [fired[o] for o in batch if utterance.phrase not in o.sentence]
    for group in (*GROUPS, "all"):
        if members := [utterance for utterance in everyone if group in (utterance.group, "all")]:
            control = np.array([flag for member in members for flag in controls[member]])
            yield Result(
                group,
                len({member.speaker for member in members}),
                len(members),
                percent(np.array([hits[member] for member in members])),
                percent(control) if len(control) else None,
            )
