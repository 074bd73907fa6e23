"""Tables in and out: CSV, TSV and workbooks, as spreadsheet programs really save them."""

import csv
import io
import math
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import python_calamine
import xlsxwriter
from bs4.dammit import UnicodeDammit
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from wakelamp.errors import InputError, explained
from wakelamp.support.storage import write_all
from wakelamp.support.text import encodable

MAX_BYTES = 20_000_000
_MAX_UNPACKED_BYTES, _MAX_CELLS = 5 * MAX_BYTES, 2_000_000
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS)

Cell = str | float | None
_Grid = list[list[str]]

# A spreadsheet takes a CSV cell that begins so for a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>""")
_FENCED = re.compile(r"(?P<before>\s*)(`{3,}|~{3,})[^\n]*(?P<text>\n.*\n)\s*\2\s*", re.DOTALL)
_DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<mark>[.,])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+")
# A spreadsheet saves a tick box as TRUE or FALSE, in its own language.
_YES = {"y", "yes", "true", "ja", "wahr", "oui", "vrai", "sí", "sì", "si", "verdadero", *"✓✔☑✅"}
_NO = {"n", "no", "false", "nein", "falsch", "non", "faux", "falso", "não", "nee", "nej", *"☐✗✘❌"}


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
    """Read UTF-8, UTF-16 with its mark, or Windows-1252, without any Markdown fence around it."""
    text = UnicodeDammit(_contents(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError(f"{path}: is not text. Save it again as CSV or text, in UTF-8.")
    if fenced := _FENCED.fullmatch(text):
        text = fenced["before"] + fenced["text"]  # lines keep their numbers
    return unicodedata.normalize("NFC", text)


def number(text: str) -> float | None:
    """Read a number with a decimal point or a decimal comma. Return None for anything else."""
    text = "".join(unicodedata.normalize("NFKC", text).split())
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    text = text.replace(",", ".")
    return float(text) if _DECIMAL.fullmatch(text) and math.isfinite(float(text)) else None


def boolean(text: str) -> bool | None:
    """Read a plain yes or no, or a tick box. Return None for anything else."""
    word = unicodedata.normalize("NFKC", text).strip(" \N{VARIATION SELECTOR-16}").casefold()
    if word in _YES or number(word) == 1:
        return True
    return False if word in _NO or number(word) == 0 else None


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
        """A cell may repeat the unit that its heading ends in, as "1.5 s" under end_s."""
        unit = column.partition("_")[2]
        if (value := number(self.text(column).removesuffix(unit))) is None:
            raise InputError(
                f'{self.place}: {column} is "{self.text(column)}". Give a number, such as 1.5.'
            )
        return value


@dataclass(frozen=True)
class Table:
    tab: str  # empty in a text file
    headings: dict[str, str]  # as they were typed, by `key`. Empty if the tab has no table.
    rows: list[Row]  # without those that are empty, or hold only units or totals
    title: list[str]  # the cells above the headings
    stray: list[str]  # the cells under no heading


def _shown(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_extent(path: Path, rows: int, columns: int) -> None:
    if rows * columns > _MAX_CELLS:
        raise InputError(
            f"{path}: has cells as far as row {rows} and column {xl_col_to_name(columns - 1)}. "
            "Delete those that lie far from the table."
        )


def _check_xlsx(path: Path, contents: io.BytesIO) -> None:
    """Calamine reserves memory for every cell up to the farthest, before it can be asked."""
    with zipfile.ZipFile(contents) as archive:
        if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: is too large a workbook. Save its table as CSV.")
        for name in archive.namelist():
            places = _FILLED_CELL.findall(archive.read(name)) if "worksheets/" in name else []
            columns = [xl_cell_to_rowcol(f"{x.decode()}1")[1] for x in {x for x, _ in places}]
            rows = max((int(row) for _, row in places), default=0)
            _check_extent(path, rows, max(columns, default=0) + 1)


def _tabs(path: Path) -> Iterator[tuple[str, _Grid]]:
    """A merged cell gives its value to each row that it covers."""
    contents, has_merges = io.BytesIO(_contents(path)), path.suffix.lower() != ".ods"
    try:
        if contents.getvalue().startswith(b"PK"):
            _check_xlsx(path, contents)
        contents.seek(0)
        with python_calamine.load_workbook(contents) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
                _check_extent(path, *(last + 1 for last in sheet.end or (0, 0)))
                grid = [[*map(_shown, row)] for row in sheet.to_python(skip_empty_area=False)]
                for (top, column), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
                    for row in grid[top + 1 : bottom + 1]:
                        row[column : column + 1] = grid[top][column : column + 1]
                yield name, grid
    except (python_calamine.CalamineError, zipfile.BadZipFile, zlib.error) as error:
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


def _filled(grid: _Grid) -> list[str]:
    return [cell.strip() for row in grid for cell in row if cell.strip()]


def _is_units(row: Row) -> bool:
    return all(
        cell.casefold().strip("-()[]") in {"", column.partition("_")[2]}
        for column, cell in row.cells.items()
    )


def _is_totals(row: Row, above: Sequence[Row]) -> bool:
    """Its numbers must add up, or it may be the row of something that is called "total"."""
    [(_, title), *sums] = (pair for pair in row.cells.items() if pair[1])
    return key(title) in {"total", "totals", "sum"} and all(
        (total := number(cell)) is not None
        and math.isclose(total, sum(number(one.text(column)) or 0 for one in above), rel_tol=1e-3)
        for column, cell in sums
    )


def _table(place: str, tab: str, grid: _Grid, top: int) -> Table:
    names = [key(heading) for heading in grid[top]]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise InputError(f'{place}: has two columns called "{twice}". Rename or delete one.')
    rows, stray = [], []
    for index, raw in enumerate(grid[top + 1 :], top + 2):
        cells = [cell.strip() for cell in raw]
        if any(cells[len(names) :]):
            raise InputError(
                f"{place}, row {index}: has more cells than there are headings. Put quotes around "
                "a cell that holds the separator, such as a decimal comma."
            )
        pairs = list(zip_longest(names, cells[: len(names)], fillvalue=""))
        stray += [cell for name, cell in pairs if cell and not name]
        named = {name: cell for name, cell in pairs if name}
        if any(named.values()) and [key(cell) for cell in cells] != names:
            rows.append(Row(f"{place}, row {index}", named))
    if rows and _is_units(rows[0]):
        del rows[0]
    if len(rows) > 1 and _is_totals(rows[-1], rows[:-1]):
        del rows[-1]
    headings = {key(text): text.strip() for text in grid[top] if key(text)}
    return Table(tab, headings, rows, _filled(grid[:top]), stray)


def _find_table(place: str, tab: str, grids: list[_Grid], required: Sequence[str]) -> Table:
    found = [
        (grid, top)
        for grid in grids
        for top, row in enumerate(grid[:100])
        if set(required) <= set(map(key, row))
    ]
    if not found:
        return Table(tab, {}, [], [], _filled(grids[0]))
    # A title may be a heading's word too, but it has no neighbours.
    return _table(place, tab, *max(found, key=lambda at: sum(map(bool, at[0][at[1]]))))


def read_tabs(path: Path, required: Sequence[str]) -> list[Table]:
    """Read each tab's table, under the row with the `required` headings as `key` spells them."""
    if path.suffix.lower() in WORKBOOKS:
        tabs = [
            _find_table(f'{path}, tab "{name}"' if index else str(path), name, [grid], required)
            for index, (name, grid) in enumerate(_tabs(path))
        ]
    else:
        tabs = [_find_table(str(path), "", [*_separations(path)], required)]
    if not any(tab.headings for tab in tabs):
        raise InputError(
            f"{path}: has no row with the headings {', '.join(required)}. Put them above the rows."
        )
    return tabs


def read(path: Path, required: Sequence[str]) -> Table:
    """Read a file's one table."""
    first, *others = (tab for tab in read_tabs(path, required) if tab.headings)
    if others:
        raise InputError(
            f'{path}: the tabs "{first.tab}" and "{others[0].tab}" both have the table. '
            "Put the rows that count on one, and delete the other."
        )
    return first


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
    if suffix == ".xlsx":
        options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
        with xlsxwriter.Workbook(file := io.BytesIO(), options) as workbook:
            sheet = workbook.add_worksheet()
            for index, row in enumerate(grid):
                for column, cell in enumerate(row):
                    # Left to choose, XlsxWriter takes "{=1+1}" for a formula.
                    put = sheet.write_string if cell and isinstance(cell, str) else sheet.write
                    put(index, column, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
        contents = file.getvalue()
    else:
        writer = csv.writer(text := io.StringIO(), "excel-tab" if suffix == ".tsv" else "excel")
        writer.writerows(map(_guarded, row) for row in grid)
        contents = text.getvalue().encode("utf-8-sig")  # Excel needs the mark to see UTF-8
    write_all([(path, contents)])
