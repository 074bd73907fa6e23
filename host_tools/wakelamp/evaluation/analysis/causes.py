"""What a filled sheet is for: ranking the causes of errors, and correcting wrong labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wakelamp._engine import lib
from wakelamp.evaluation.analysis.sheet import MISLABELLED, RECALL, MarkedRow
from wakelamp.language.pronounce import words
from wakelamp.recordings import dataset
from wakelamp.recordings.dataset import Clip, Dataset
from wakelamp.recordings.labels import Label, checked

_SAME_TIME_S = 0.06  # a sheet rounds times
_LONGEST_TAIL_S = lib.WL_DETECTOR_LONG_TAIL_MS / 1000  # a detection may come so long after a clip
_DELAY_S, _PHRASE_S = 0.2, 1.0  # typical, for a label that is made from a detection


@dataclass(frozen=True)
class Cause:
    cause: str | None  # None for the errors that have no mark
    errors: int
    gain: float  # if every one of them were fixed
    unit: str


def rank(rows: Sequence[MarkedRow]) -> list[Cause]:
    """Return the causes of misses, largest first, and then those of false switches."""
    worths = defaultdict(list)
    for row in rows:
        for cause in row.causes or [None]:
            worths[cause, row.unit].append(row.worth)
    causes = [Cause(cause, len(some), sum(some), unit) for (cause, unit), some in worths.items()]
    return sorted(causes, key=lambda one: (one.unit != RECALL, not one.cause, -one.gain, one.cause))


@dataclass(frozen=True)
class Correction:
    clip: str
    old: Label | None
    new: Label | None


def _same_label(labels: Sequence[Label], wanted: Label) -> Label | None:
    for label in labels:
        same_words = words(label.text) in ([], words(wanted.text))
        if same_words and abs(label.end_s - wanted.end_s) < _SAME_TIME_S:
            return label
    return None


def _correction(row: MarkedRow, clip: Clip, labels: Sequence[Label]) -> Correction | None:
    """Return None where the labels have been corrected already."""
    text = row.right_words
    if row.label.text:
        old = _same_label(labels, row.label)
        new = replace(old, text=text) if old and text else None
        return Correction(clip.id, old, new) if old != new else None
    checked(row.place, row.label, clip.duration_s + _LONGEST_TAIL_S)
    end_s = round(min(max(0, row.label.end_s - _DELAY_S), clip.duration_s), 2)
    new = Label(round(max(0, end_s - _PHRASE_S), 2), end_s, text)
    return None if _same_label(labels, new) else Correction(clip.id, None, new)


def correct(data: Dataset, rows: Sequence[MarkedRow]) -> list[Correction]:
    """Give each mislabelled error what was really said, or else what the lamp heard, or nothing.

    No label changes unless every row can be used.
    """
    history = dataset.history(data)
    changed: dict[Clip, list[Label]] = {}
    corrections = []
    mislabelled = (row for row in rows if MISLABELLED in row.causes)
    # A label of the wrong name is a miss and a false switch. It needs new words, not removing.
    for row in sorted(mislabelled, key=lambda row: not row.right_words):
        clip = data.named(row.clip, row.place, "Give the folder that was evaluated.")
        labels = changed.get(clip, clip.labels or [])
        # What was undone since by a later correction is not done again.
        if (correction := _correction(row, clip, labels)) and (repr(correction),) not in history:
            kept = [label for label in labels if label != correction.old]
            changed[clip] = [*kept, correction.new] if correction.new else kept
            corrections.append(correction)
    for correction in corrections:
        history.add((repr(correction),))
    dataset.replace_labels(changed, history)
    return corrections
