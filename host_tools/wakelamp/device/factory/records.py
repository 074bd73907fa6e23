"""The sheet of results, and the sheet of names that units are given."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from wakelamp.errors import InputError, explained, unknown_format
from wakelamp.support import storage, tables

FORMAT = 1
HEADINGS = (
    "time", "serial_number", "result", "name", "failed", "skipped", "noise_dbfs", "speech_dbfs",
    "score", "model_hash", "flash_crc", "detail", "format",
)  # fmt: skip
_FIGURES = "noise_dbfs", "speech_dbfs", "score"


def _result(row: tables.Row) -> str:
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
        if _result(row) not in ("pass", "fail"):
            raise InputError(f'{row.place}: result is "{row.text("result")}". Write pass or fail.')
    return table


def _kept(column: str, text: str) -> tables.Cell:
    """As text, a number with a minus would be written with a guard against formulas."""
    if re.fullmatch(r"-[1-9]\d{0,14}", text):
        return int(text)
    is_figure = column in _FIGURES or re.fullmatch(r"-\d+\.\d*[1-9]", text)
    number = tables.number(text) if is_figure and text.startswith("-") else None
    return text if number is None else number


def _append(path: Path, record: Mapping[str, tables.Cell]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with storage.locked(path.parent):
        table = read(path)
        headings = table.headings | {key: key for key in HEADINGS if key not in table.headings}
        rows: list[Mapping[str, tables.Cell]] = [
            *({key: _kept(key, text) for key, text in row.cells.items()} for row in table.rows),
            {**record, "format": FORMAT},
        ]
        cells = ([row.get(key) for key in headings] for row in rows)
        tables.write(path, [*headings.values()], cells)


def append(path: Path, record: Mapping[str, tables.Cell]) -> None:
    """Columns that the maker has added stay. Stations that share the file take turns."""
    try:
        _append(path, record)
    except (OSError, InputError) as error:
        facts = (record.get(key) for key in ("serial_number", "result", "name", "failed"))
        raise InputError(
            f"The result ({', '.join(str(fact) for fact in facts if fact)}) was not saved. Close "
            "the file in any spreadsheet, and test this unit again. "
            f"{explained(error) if isinstance(error, OSError) else error}"
        ) from error


def _in_order_of_time(rows: list[tables.Row]) -> list[tables.Row]:
    try:
        return sorted(rows, key=lambda row: datetime.fromisoformat(row.text("time")).timestamp())
    except ValueError:  # only their places can tell
        return rows


def _name(row: tables.Row) -> str:
    return " ".join(row.text("name").casefold().split())


def next_name(sheet: Path, results: tables.Table) -> tables.Row:
    """Return the first row whose name no unit holds, as one does that passed its last test."""
    rows = _in_order_of_time(results.rows)
    last = {row.text("serial_number").upper() or row.place: row for row in rows}
    passed = [row for row in last.values() if _result(row) == "pass"]
    if nameless := next((row for row in passed if not _name(row)), None):
        raise InputError(f"{nameless.place}: has no name, so one could go out twice. Fill it in.")
    held = Counter(map(_name, passed))
    for row in tables.read(sheet, ["name"]).rows:
        if held[name := _name(row)] > 0:
            held[name] -= 1
        elif name:
            return row
    raise InputError(f"{sheet}: has no name left that is not on a unit. Add more rows.")
