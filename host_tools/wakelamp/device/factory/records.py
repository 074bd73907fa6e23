"""The sheet of results."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from wakelamp.errors import InputError, explained, unknown_format
from wakelamp.support import storage, tables

FORMAT = 1
HEADINGS = (
    "time", "serial_number", "result", "name", "failed", "skipped", "noise_dbfs", "speech_dbfs",
    "score", "model_hash", "flash_crc", "detail", "format",
)  # fmt: skip
UNFINISHED = "unfinished"  # under "failed", from the start of a test until its result is known
_FIGURES = "noise_dbfs", "speech_dbfs", "score"

Record = Mapping[str, tables.Cell]


def result_of(row: tables.Row) -> str:
    return tables.key(unicodedata.normalize("NFKC", row.text("result")))


def read(path: Path) -> tables.Table:
    """Refuse a file that could not be written again without losing something."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"{path}: the results' name must end in .csv or .tsv. Name another file.")
    if not path.exists() or not path.stat().st_size:
        return tables.Table("", {}, [], [], [])
    table, *others = tables.read_tabs(path, ["serial_number", "result"])
    if others or table.title or table.stray:
        raise InputError(
            f"{path}: has a title, another tab or cells under no heading, which would be lost. "
            "Move them out, or name another file."
        )
    for row in table.rows:
        if (tables.number(row.text("format")) or 0) > FORMAT:
            raise unknown_format(path, row.text("format"), FORMAT, "Name another file.")
        if result_of(row) not in ("pass", "fail"):
            raise InputError(f'{row.place}: result is "{row.text("result")}". Write pass or fail.')
    return table


def _kept(column: str, text: str) -> tables.Cell:
    """As text, a number with a minus would be written with a guard against formulas."""
    if re.fullmatch(r"-[1-9]\d{0,14}", text):
        return int(text)
    is_figure = column in _FIGURES or re.fullmatch(r"-\d+\.\d*[1-9]", text)
    number = tables.number(text) if is_figure and text.startswith("-") else None
    return text if number is None else number


def _is_row_of(row: tables.Row, record: Record) -> bool:
    keys = "time", "serial_number", "name", "failed"
    return all(row.text(key) == (record.get(key) or "") for key in keys)


def _update(path: Path, new: Record | None, old: Record | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with storage.locked(path.parent):
        table = without(read(path), old)
        headings = table.headings | {key: key for key in HEADINGS if key not in table.headings}
        rows: list[Record] = [
            *({key: _kept(key, text) for key, text in row.cells.items()} for row in table.rows),
            *([{**new, "format": FORMAT}] if new else []),
        ]
        cells = ([row.get(key) for key in headings] for row in rows)
        tables.write(path, [*headings.values()], cells)


def without(results: tables.Table, record: Record | None) -> tables.Table:
    """Return the results without the last row that was written from this record."""
    own = [row for row in results.rows if record and _is_row_of(row, record)]
    return replace(results, rows=[row for row in results.rows if row not in own[-1:]])


def append(path: Path, record: Record, *, replacing: Record | None = None) -> None:
    """Columns that the maker has added stay. Stations that share the file take turns."""
    try:
        _update(path, record, replacing)
    except (OSError, InputError) as error:
        facts = (record.get(key) for key in ("serial_number", "result", "name", "failed"))
        raise InputError(
            f"The result ({', '.join(str(fact) for fact in facts if fact)}) was not saved. Close "
            "the file in any spreadsheet, and test this unit again. "
            f"{explained(error) if isinstance(error, OSError) else error}"
        ) from error


def withdraw(path: Path, record: Record) -> None:
    _update(path, None, record)
