"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Json = Annotated[
    bool, typer.Option("--json", help="Print one JSON object a line on standard output.")
]
Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="DIR",
        help="A folder that `wakelamp train` wrote. Alone, listens for its tuned phrases.",
    ),
]
Phrase = Annotated[
    list[str] | None,
    typer.Option(
        "--phrase",
        metavar="TEXT",
        help="An English phrase in place of the lamp's own. It moves no relay. May be repeated.",
    ),
]
Firmware = Annotated[
    Path | None,
    typer.Option(
        "--firmware",
        metavar="UF2",
        help="A built image to put this lamp into, which needs no compiler.",
    ),
]
Port = Annotated[
    str | None,
    typer.Option(
        "--port",
        metavar="PORT",
        help="A serial port or a pyserial URL. Without it, USB is searched.",
    ),
]
Drive = Annotated[
    Path | None, typer.Option("--drive", metavar="DIR", help="The bootloader's drive.")
]
Timeout = Annotated[
    float,
    typer.Option("--timeout", min=0.1, metavar="S", help="How long to wait for each step."),
]
Switch = Annotated[
    int, typer.Option("--switch", metavar="N", help="The name switch's position, counted from 0.")
]
LabelledSwitch = Annotated[
    int | None,
    typer.Option(
        "--switch",
        metavar="N",
        help="The name switch's position. Default: each that a label names.",
    ),
]
Device = Annotated[
    str | None,
    typer.Option("--device", metavar="NAME", help="A microphone's number, or part of its name."),
]
Seconds = Annotated[
    float | None, typer.Option("--seconds", min=0, metavar="S", help="Stop after so long.")
]
Tag = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="TEXT", help="Such as child or noise=cafe. May be repeated."),
]
Microphone = Annotated[
    str | None, typer.Option("--microphone", metavar="NAME", help="What to call the microphone.")
]


def cleaned(texts: list[str] | None) -> tuple[str, ...]:
    """Return a repeated option's values, without blank ones and repeats."""
    return tuple(dict.fromkeys(text.strip() for text in texts or () if text.strip()))
