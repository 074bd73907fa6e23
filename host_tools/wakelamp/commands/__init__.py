"""What the commands share: how they start, print and fail.

A command parses, calls one function and prints. `wakelamp.cli` lists them.
"""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from io import TextIOWrapper
from typing import Any

import typer

from wakelamp.errors import InputError, explained
from wakelamp.support.text import one_line

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130  # exit statuses


def emit(record: Mapping[str, object], text: str, *, as_json: bool) -> None:
    """Print one result on standard output, at once: the record for programs, or else the text."""
    emit_all([record], [text], as_json=as_json)


def emit_all(
    records: Iterable[Mapping[str, object]], lines: Iterable[str], *, as_json: bool
) -> None:
    """Print a result whose records and lines of text do not pair up."""
    encoded = (json.dumps(record, default=os.fspath) for record in records)
    for line in encoded if as_json else map(one_line, lines):
        typer.echo(line)


def complain(message: str) -> None:
    """Print one line on standard error."""
    typer.echo(one_line(message), err=True)


def new_application(**settings: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None, **settings
    )


def run(application: typer.Typer, arguments: Sequence[str], program: str) -> int:
    """Return a command's exit status. What a user can mend gets one line and no traceback."""
    if isinstance(sys.stdout, TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return application(arguments or ["--help"], program, standalone_mode=False) or 0
    except InputError as error:
        complain(str(error))
    except typer.TyperException as error:
        complain(f"{error.format_message().removesuffix('.')} (see --help).")
    except OSError as error:
        complain(explained(error))
    return BAD_INPUT
