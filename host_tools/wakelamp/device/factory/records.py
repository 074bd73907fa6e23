"""The sheet of results, and the sheet of names that units are given."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from wakelamp.errors import InputError, unknown_format
from wakelamp.support import storage, tables

FORMAT = 1
HEADINGS = (
    "time", "serial_number", "result", "name", "failed", "skipped", "noise_dbfs", "speech_dbfs",
    "score", "model_hash", "flash_crc", "detail", "format",
)  # fmt: skip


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


def append(path: Path, record: Mapping[str, tables.Cell]) -> None:
    """Columns that the maker has added stay. Stations that share the file take turns."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with storage.locked(path.parent):
        table = read(path)
        headings = table.headings | {key: key for key in HEADINGS if key not in table.headings}
        rows: list[Mapping[str, tables.Cell]] = [
            *(row.cells for row in table.rows),
            {**record, "format": FORMAT},
        ]
        cells = ([row.get(key) for key in headings] for row in rows)
        tables.write(path, [*headings.values()], cells)


def next_name(sheet: Path, results: tables.Table) -> tables.Row:
    """Return the first row whose name no unit holds, as one does that passed its last test."""
    last = {row.text("serial_number"): row for row in results.rows}
    held = Counter(row.text("name") for row in last.values() if _result(row) == "pass")
    for row in tables.read(sheet, ["name"]).rows:
        if held[name := row.text("name")] > 0:
            held[name] -= 1
        elif name:
            return row
    raise InputError(f"{sheet}: has no name left that is not on a unit. Add more rows.")
