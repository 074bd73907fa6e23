"""The spreadsheet of errors: out for a person to mark each one's causes, and back in."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wakelamp.errors import InputError
from wakelamp.evaluation.analysis.examples import Example
from wakelamp.evaluation.metrics import Metrics
from wakelamp.recordings.labels import Label
from wakelamp.support import tables
from wakelamp.support.text import plain

FORMAT = "errors 1"
MISLABELLED = "mislabelled"
CAUSES = (
    "background noise", "distant or quiet", "accent", "child", "hesitant speech",
    "poor microphone", "similar words", MISLABELLED,
)  # fmt: skip
RECALL, FALSE_SWITCHES = "points of recall", "false switches a day"

# The columns before the causes, and after them. Any other column is a cause too.
_BEFORE = ("number", "error", "said", "heard", "wrong slots", "score")
_AFTER = (
    "really said", "notes", "clip", "start_s", "end_s", "speaker", "microphone", "tags", "worth",
    "format",
)  # fmt: skip
_NEEDED = ("clip", "said", "heard", "start_s", "end_s", "worth", "format", MISLABELLED)


@dataclass(frozen=True)
class MarkedRow:
    """One filled row."""

    place: str
    clip: str
    label: Label  # with no text where a false switch had no label, and then at its moment
    right_words: str  # if it is mislabelled: what was really said, or else what was heard
    causes: tuple[str, ...]
    worth: float  # what fixing it, and the errors that it was drawn for, would gain
    unit: str  # RECALL or FALSE_SWITCHES


def check_path(path: Path) -> None:
    """Refuse a place that `write` could not use, before the audio is heard."""
    tables.check_name(path)
    if path.exists():
        raise InputError(f"{path}: exists, and may hold your marks. Name a new file.")
    path.parent.mkdir(parents=True, exist_ok=True)


def _worth(example: Example, examples: Sequence[Example], metrics: Metrics) -> str:
    """With its unit it is text, which no spreadsheet rounds or takes for a date."""
    alike = sum(bool(other.case.said) == bool(example.case.said) for other in examples)
    if example.case.said:
        return f"{100 * (1 - metrics.hits / metrics.commands) / alike:.6g} {RECALL}"
    return f"{metrics.false_switches.per_day / alike:.6g} {FALSE_SWITCHES}"


def _row(example: Example, worth: str) -> list[tables.Cell]:
    case, clip = example.case, example.case.clip
    label = example.label or Label(*case.span_s, "")
    heard = case.heard.text if case.heard else ""
    slots = "; ".join(map(str, case.slot_errors))
    return [
        *(example.number, case.kind.value, label.text, heard, slots, round(example.score, 1)),
        *[""] * (len(CAUSES) + 2),
        *(clip.id, round(label.start_s, 2), round(label.end_s, 2), clip.speaker, clip.microphone),
        *("; ".join(clip.tags), worth, FORMAT),
    ]


def write(path: Path, examples: Sequence[Example], metrics: Metrics) -> None:
    rows = [_row(example, _worth(example, examples, metrics)) for example in examples]
    tables.write(path, [*_BEFORE, *CAUSES, *_AFTER], rows)


def _is_marked(row: tables.Row, column: str, heading: str) -> bool:
    mark = row.text(column).casefold()
    is_marked = {"x": True, "": False, "-": False}.get(mark, tables.boolean(mark))
    if is_marked is not None:
        return is_marked
    raise InputError(
        f'{row.place}: "{heading}" holds "{row.text(column)}". Mark a cause with x, or leave it '
        'empty. Remarks go under "notes".'
    )


def _marked(row: tables.Row, columns: dict[str, str]) -> MarkedRow:
    if plain(row.text("format")) != FORMAT:
        raise InputError(
            f'{row.place}: its format is "{row.text("format")}", and this Wakelamp reads '
            f'"{FORMAT}". Export the sheet again with `wakelamp evaluate --sheet`.'
        )
    amount, _, unit = plain(row.text("worth")).partition(" ")
    if (worth := tables.number(amount)) is None or unit not in (RECALL, FALSE_SWITCHES):
        raise InputError(f'{row.place}: its "worth" was changed. Put it back as it was exported.')
    causes = [heading for column, heading in columns.items() if _is_marked(row, column, heading)]
    really_said = plain(row.text("really_said"))
    if really_said not in ("", plain(row.text("said"))) and MISLABELLED not in causes:
        raise InputError(
            f'{row.place}: has words under "really said", and no mark under "{MISLABELLED}". '
            'Mark it, or move the words to "notes".'
        )
    label = Label(row.number("start_s"), row.number("end_s"), plain(row.text("said")))
    right_words = really_said or plain(row.text("heard"))
    if not (label.text or right_words):
        raise InputError(f'{row.place}: "said" and "heard" are both empty. Put them back.')
    return MarkedRow(row.place, row.text("clip"), label, right_words, tuple(causes), worth, unit)


def read(path: Path) -> list[MarkedRow]:
    """Rows may be sorted or deleted. One that was added, such as a sum, is passed over."""
    table = tables.read(path, _NEEDED)
    fixed = {*map(tables.key, _BEFORE + _AFTER), "comment", "comments", "remarks"}
    columns = {key: plain(heading) for key, heading in table.headings.items() if key not in fixed}
    columns[MISLABELLED] = MISLABELLED
    return [_marked(row, columns) for row in table.rows if any(map(row.text, ("worth", "format")))]
