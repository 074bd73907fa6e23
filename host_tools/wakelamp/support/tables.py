"""Tables in and out: CSV, TSV and workbooks, as spreadsheet programs really save them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import python_calamine
import xlsxwriter
from bs4.dammit import UnicodeDammit

from wakelamp.errors import InputError, explained
from wakelamp.support.storage import atomic
from wakelamp.support.text import encodable

MAX_BYTES = 20_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS)

Cell = str | float | None
_Grid = list[list[str]]

# A spreadsheet takes a CSV cell that begins so for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            contents = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(explained(error)) from error
    if len(contents) > MAX_BYTES:
        raise InputError(f"{path}: is over {MAX_BYTES // 10**6} MB. Divide it into several files.")
    return contents


def read_text(path: Path) -> str:
    """Read UTF-8, UTF-16 with its mark, or Windows-1252."""
    text = UnicodeDammit(_contents(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path}: is not text. Save it again as CSV or text, in UTF-8.")
    return unicodedata.normalize("NFC", text)


def number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma. Return None for anything else."""
    text = "".join(text.split())
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    text = text.replace(",", ".")
    return float(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else None


def key(heading: str) -> str:
    """Return a column's name: "Start (s)" and "start_s" are the same."""
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


@dataclass(frozen=True)
class Row:
    place: str  # the file and the row's number, to begin a message with
    cells: dict[str, str]  # by `key`, with no space around them

    def text(self, column: str) -> str:
        """Return "" for an empty cell, and for a column that the table lacks."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        if (value := number(self.text(column))) is None:
            raise InputError(
                f'{self.place}: {column} is "{self.text(column)}". Give a number, such as 1.5.'
            )
        return value


@dataclass(frozen=True)
class Table:
    headings: dict[str, str]  # as they were typed, by `key`
    rows: list[Row]  # without the empty ones


def _shown(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _sheets(path: Path) -> Iterator[_Grid]:
    try:
        with python_calamine.load_workbook(io.BytesIO(_contents(path))) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                yield [[*map(_shown, row)] for row in sheet.to_python(skip_empty_area=False)]
    except python_calamine.CalamineError as error:
        raise InputError(f"{path}: is not a workbook ({error}). Save it again as XLSX.") from error


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _separations(path: Path) -> Iterator[_Grid]:
    """Yield the text as each separator would divide it. The headings show which is right."""
    text = read_text(path)
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            yield [[_unguarded(cell) for cell in row] for row in rows]
        except csv.Error as error:
            raise InputError(f"{path}: is not a table ({error}). Save it again as CSV.") from error


def _table(path: Path, grid: _Grid, top: int) -> Table:
    names = [key(heading) for heading in grid[top]]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f'{path}: has two columns called "{twice}". Rename or delete one.')
    rows = []
    for index, raw in enumerate(grid[top + 1 :], top + 2):
        cells, place = [cell.strip() for cell in raw], f"{path}, row {index}"
        if any(cells[len(names) :]):
            raise InputError(
                f"{place}: has more cells than there are headings. Put quotes around a cell that "
                "holds the separator, such as a decimal comma."
            )
        if any(cells) and [key(cell) for cell in cells] != names:
            pairs = zip_longest(names, cells[: len(names)], fillvalue="")
            rows.append(Row(place, {name: cell for name, cell in pairs if name}))
    return Table({key(text): text.strip() for text in grid[top] if key(text)}, rows)


def read(path: Path, required: Sequence[str]) -> Table:
    """Read the table under the row that has the `required` headings, given as `key` spells them."""
    grids = _sheets(path) if path.suffix.lower() in WORKBOOKS else _separations(path)
    found = [
        (grid, top)
        for grid in grids
        for top, row in enumerate(grid[:100])
        if set(required) <= set(map(key, row))
    ]
    if not found:
        raise InputError(
            f"{path}: has no row with the headings {', '.join(required)}. Put them above the rows."
        )
    # A title may be a heading's word too, but it has no neighbours.
    return _table(path, *max(found, key=lambda at: sum(map(bool, at[0][at[1]]))))


def _guarded(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def check_name(path: Path) -> None:
    if path.suffix.lower() not in {".xlsx", ".tsv", ".csv"}:
        raise InputError(f"{path}: a table's name must end in .csv, .tsv or .xlsx. Rename it.")


def write(path: Path, headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Write XLSX, TSV or CSV, as the name says. Text stays text, and `read` gives it back."""
    check_name(path)
    suffix = path.suffix.lower()
    grid = [[encodable(x) if isinstance(x, str) else x for x in row] for row in [headings, *rows]]
    with atomic(path) as file:
        if suffix == ".xlsx":
            options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
            with xlsxwriter.Workbook(file, options) as workbook:
                sheet = workbook.add_worksheet()
                for index, row in enumerate(grid):
                    for column, cell in enumerate(row):
                        # Left to choose, XlsxWriter takes "{=1+1}" for a formula.
                        put = sheet.write_string if cell and isinstance(cell, str) else sheet.write
                        put(index, column, cell)
                sheet.freeze_panes(1, 0)
                sheet.autofit()
        else:
            text = io.StringIO()
            writer = csv.writer(text, "excel-tab" if suffix == ".tsv" else "excel")
            writer.writerows(map(_guarded, row) for row in grid)
            file.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to see UTF-8
