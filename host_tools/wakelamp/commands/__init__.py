"""What the commands share: their options, how they print, and how they fail.

A command parses, calls one function and prints. `wakelamp.cli` lists them.
"""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.errors import InputError, explained
from wakelamp.support.text import one_line

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130  # exit statuses

JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON object a line on standard output.")
]
ModelOption = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="DIR",
        help="A folder that `wakelamp train` wrote. Alone, listens for its tuned phrases.",
    ),
]
PhraseOption = Annotated[
    list[str] | None,
    typer.Option(
        "--phrase",
        metavar="TEXT",
        help="An English phrase in place of the lamp's own. It moves no relay. May be repeated.",
    ),
]
PortOption = Annotated[
    str | None,
    typer.Option(
        "--port",
        metavar="PORT",
        help="A serial port or a pyserial URL. Without it, USB is searched.",
    ),
]
SwitchOption = Annotated[
    int, typer.Option("--switch", metavar="N", help="The name switch's position, counted from 0.")
]
LabelledSwitchOption = Annotated[
    int | None,
    typer.Option(
        "--switch",
        metavar="N",
        help="The name switch's position. Default: each that a label names.",
    ),
]
DeviceOption = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="A microphone's number, or part of its name."),
]
SecondsOption = Annotated[
    float | None, typer.Option("--seconds", min=0, metavar="S", help="Stop after so long.")
]
TagOption = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="TEXT", help="Such as child or noise=cafe. May be repeated."),
]
MicrophoneOption = Annotated[
    str | None, typer.Option("--microphone", metavar="NAME", help="What to call the microphone.")
]


def cleaned(texts: list[str] | None) -> tuple[str, ...]:
    """Return a repeated option's values, without blank ones and repeats."""
    return tuple(dict.fromkeys(text.strip() for text in texts or () if text.strip()))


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


def run(application: typer.Typer, arguments: Sequence[str], program: str) -> int:
    """Return a command's exit status. What a user can mend gets one line and no traceback."""
    if isinstance(sys.stdout, TextIOWrapper):  # its encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return application(arguments, program, standalone_mode=False) or 0
    except InputError as error:
        complain(str(error))
    except typer.TyperException as error:
        complain(f"{error.format_message().removesuffix('.')} (see --help).")
    except OSError as error:
        complain(explained(error))
    return BAD_INPUT
