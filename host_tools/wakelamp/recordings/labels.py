"""A label, and Audacity's label files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.language.phrases import Phrase
from wakelamp.language.pronounce import words
from wakelamp.language.sentences import slots_of, wordings_in
from wakelamp.language.word_graph import Value
from wakelamp.recordings.sentences import by_each_name
from wakelamp.support import tables
from wakelamp.support.text import plain

_LATE_S = 0.5  # a label may end this long after its audio, as one that was dragged too far does


@dataclass(frozen=True, order=True)
class Label:
    """A phrase or a near miss. A point label, whose start is its end, marks where the words end."""

    start_s: float
    end_s: float
    text: str  # as `plain` gives it; empty if whoever labelled it typed no words


def _held(text: str, phrase: Phrase, names: Sequence[str]) -> Iterator[Phrase]:
    if phrase.wordings:
        yield from (replace(phrase, wordings=(one,)) for one in wordings_in(text, phrase, names))
    elif f" {' '.join(words(phrase.name))} " in f" {' '.join(words(text))} ":
        yield phrase


def sentence_in(text: str, phrases: Sequence[Phrase]) -> tuple[int, Phrase] | None:
    """Return the phrase whose longest wording these words hold: its index, and it with that alone.

    The returned phrase has the name that was said, which may be its group's.
    Only what a lamp allows may come around a wording: "turn off the TV" is no "turn off".
    """
    named = [(at, one) for at, phrase in enumerate(phrases) for one in by_each_name(phrase)]
    names = [*dict.fromkeys(phrase.name for _, phrase in named)]
    held = ((at, one) for at, phrase in named for one in _held(text, phrase, names))
    return max(held, key=lambda pair: len(pair[1].text), default=None)


def slots_in(sentence: Phrase) -> dict[str, Value]:
    """Return the slots of a phrase that `sentence_in` has found."""
    return slots_of(sentence.wordings[0]) if sentence.wordings else {}


def phrase_of(text: str, phrases: Sequence[Phrase]) -> int | None:
    """The index of the phrase that these words hold. No words at all mean the only phrase."""
    if not text and len(phrases) == 1:
        return 0
    return found[0] if (found := sentence_in(text, phrases)) else None


def checked(place: str, label: Label, duration_s: float) -> Label:
    """Refuse times that cannot be right. `place` begins the message."""
    if not 0 <= label.start_s <= label.end_s:
        raise InputError(
            f"{place}: runs from {label.start_s:g} to {label.end_s:g} s. Give the start, then the "
            "end, in seconds from the start of the audio."
        )
    if label.end_s > duration_s + _LATE_S:
        raise InputError(
            f"{place}: ends at {label.end_s:g} s, but the audio lasts {duration_s:.2f} s. "
            "Give times in seconds, and check that the labels are this recording's."
        )
    return label


def _fields(line: str) -> tuple[float | None, float | None, str]:
    """Audacity writes tabs. A file that was typed, or went through a spreadsheet, may not."""
    line = line.strip()
    gap = r"\s*;\s*" if re.match(r'[\d.,"]+\s*;', line) else r",?\s+"
    if re.match(r'"?\d+\.\d+"?,', line):
        gap = r"\s*,\s*"
    start, end, text = (*re.split(gap, line, maxsplit=2), "", "")[:3]
    start_s, end_s = (tables.number(field.strip('"')) for field in (start, end))
    if end_s is None and not re.match(r'"?[-+.,]?\d', end):  # a point label may have one time
        return start_s, start_s, f"{end} {text}"
    return start_s, end_s, text


def read_audacity(path: Path, duration_s: float = float("inf")) -> tuple[Label, ...]:
    """Return the labels in order of time. `duration_s` is that of their audio."""
    labels, lines = set(), tables.read_text(path).splitlines()
    # A title or headings may come first. Words alone are a transcript, and no label file.
    top = next((at for at, line in enumerate(lines) if re.match(r"(?!# ).*\d", line)), 0)
    for index, line in enumerate(lines[top:], top + 1):
        if not line.strip(" \t,;") or line.lstrip().startswith("\\"):  # a label's frequencies
            continue
        start_s, end_s, text = _fields(line)
        place = f"{path}, line {index}"
        if start_s is None or end_s is None:
            raise InputError(
                f'{place}: "{line[:40]}" is not a label. A line has the start in seconds, the end '
                "and the words, with tabs between, as Audacity's Export Labels writes them."
            )
        labels.add(checked(place, Label(start_s, end_s, plain(text).strip('"')), duration_s))
    return tuple(sorted(labels))


def audacity_bytes(labels: Iterable[Label]) -> bytes:
    lines = (f"{label.start_s:.6f}\t{label.end_s:.6f}\t{plain(label.text)}\n" for label in labels)
    return "".join(lines).encode()
