"""Which name a unit gets, by the sheet of names and the results so far.

A unit holds its name if its latest test passed or was not finished. A failure frees the name.
"""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from wakelamp.device.factory.records import UNFINISHED, result_of
from wakelamp.errors import InputError
from wakelamp.support import tables


def spelling(name: str) -> str:
    """Return what a name keeps when it is typed again."""
    return " ".join(name.casefold().split())


def _name(row: tables.Row) -> str:
    return spelling(row.text("name"))


def _in_order_of_time(rows: list[tables.Row]) -> list[tables.Row]:
    try:
        return sorted(rows, key=lambda row: datetime.fromisoformat(row.text("time")).timestamp())
    except ValueError:  # only their places can tell
        return rows


def _holds_its_name(row: tables.Row) -> bool:
    return result_of(row) == "pass" or tables.key(row.text("failed")) == UNFINISHED


def _free(listed: Iterable[tables.Row], others: Iterable[tables.Row]) -> list[tables.Row]:
    holders = [*filter(_holds_its_name, others)]
    for row in holders:
        if result_of(row) == "pass" and not _name(row):
            raise InputError(f"{row.place}: has no name, so one could go out twice. Fill it in.")
    held, free = Counter(map(_name, holders)), []
    for row in listed:
        held[_name(row)] -= 1
        if _name(row) and held[_name(row)] < 0:
            free.append(row)
    return free


def choices(
    sheet: Path, results: tables.Table, serial_number: str | None, defaults: Iterable[str] = ()
) -> list[tables.Row]:
    """Return the rows whose names this unit may have. The first is the one that it should get.

    It keeps the name of its latest test, unless that is one of the `defaults` of `lamp.toml`, or
    it failed and another unit has had the name since.
    """
    rows = _in_order_of_time(results.rows)
    latest = {row.text("serial_number").upper() or row.place: row for row in rows}
    own = latest.pop((serial_number or "").upper(), None)
    free = _free(tables.read(sheet, ["name"]).rows, latest.values())
    if own and _holds_its_name(own) and _name(own) not in {"", *map(spelling, defaults)}:
        return [next((row for row in free if _name(row) == _name(own)), own)]
    return sorted(free, key=lambda row: not own or _name(row) != _name(own))


def next_name(
    sheet: Path,
    results: tables.Table,
    serial_number: str | None = None,
    defaults: Iterable[str] = (),
) -> tables.Row:
    if not (rows := choices(sheet, results, serial_number, defaults)):
        raise InputError(f"{sheet}: has no name left that is not on a unit. Add more rows.")
    return rows[0]
