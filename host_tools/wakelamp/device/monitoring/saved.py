"""Saved logs: the monitor's events as JSON lines, each with its format and wall-clock time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TextIO

from wakelamp.device.monitoring.events import is_complete
from wakelamp.errors import InputError, unknown_format
from wakelamp.log import Line

FORMAT = 1
_MAX_LINE = 1 << 16  # characters
_SEARCHED_LINES = 100  # a file with no event among so many is something else
_YEARS = range(1970, 3000)


def time_of(line: Line) -> datetime:
    return datetime.fromisoformat(line["time"])


def _parse(text: str, path: Path) -> Line | None:
    try:
        line: Line = json.loads(text)
        version, time = line["format"], time_of(line)
    except (ValueError, RecursionError, KeyError, TypeError):
        return None
    if isinstance(version, int) and version > FORMAT:
        raise unknown_format(path, version, FORMAT, "Update it.")
    has_time = time.tzinfo is not None and time.year in _YEARS
    return line if has_time and isinstance(line.get("event"), str) and is_complete(line) else None


def _lines(file: TextIO, path: Path) -> Iterator[Line | None]:
    texts = iter(lambda: file.readline(_MAX_LINE), "")
    return (_parse(text, path) for text in texts if text.strip())


def read(path: Path) -> Iterator[Line | None]:
    """Yield each event, and None for a damaged line, such as the last before a power cut."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = _lines(file, path)
        first = list(islice(lines, _SEARCHED_LINES))
        if not any(first):
            raise InputError(
                f"{path}: is not a saved log, which is JSON lines in UTF-8 with their times. "
                "`wakelamp monitor --save` writes one, given a new name."
            )
        yield from first
        yield from lines


@contextmanager
def appending(path: Path) -> Iterator[Callable[[Line], None]]:
    """Give a function that adds an event. What the file holds must be a log, and stays."""
    is_cut = False
    if path.is_file() and path.stat().st_size:
        next(read(path))
        with path.open("rb") as old:
            old.seek(-1, 2)
            is_cut = old.read() != b"\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab", buffering=0) as file:

        def add(line: Line) -> None:
            try:
                file.write(f"{json.dumps(line)}\n".encode())
            except OSError as error:
                raise InputError(f"{path}: cannot be written ({error.strerror}).") from error

        file.write(b"\n" * is_cut)
        yield add
