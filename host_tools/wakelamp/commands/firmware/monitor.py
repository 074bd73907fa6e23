"""`wakelamp monitor`."""

import math
import os
import sys
import time
from collections import deque
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from wakelamp.commands import complain, emit, emit_all, options
from wakelamp.commands.session import read_stdin_lines, until_stopped
from wakelamp.device import ports
from wakelamp.device.monitoring import saved, summary, terminal
from wakelamp.device.monitoring.events import describe
from wakelamp.device.monitoring.link import Link, follow
from wakelamp.errors import InputError
from wakelamp.lamp import settings
from wakelamp.log import Line


def _summarise(path: Path, picture: Path | None, *, as_json: bool) -> None:
    total = summary.summarise(saved.read(path))
    if total.damaged_lines:
        complain(f"{path}: damaged lines, which are left out: {total.damaged_lines}.")
    if picture and total.start and total.end:
        from wakelamp.device.monitoring import timeline
        from wakelamp.display import plot

        plot.save(timeline.figure(saved.read(path), total.start, total.end, path.name), picture)
    emit_all([{"event": "summary", **summary.record(total)}], summary.table(total), as_json=as_json)


def _watch(
    link: Link, commands: deque[str], save: Path | None, seconds: float, *, as_json: bool
) -> None:
    has_meters = os.isatty(0) and sys.stdout.isatty() and not as_json
    hides_trace = has_meters and not link.trace  # the meters need it, and it would swamp the rest
    stop, end_s = Event(), time.monotonic() + seconds
    link = replace(link, trace=link.trace or has_meters)
    events = follow(link, commands, lambda: stop.is_set() or time.monotonic() > end_s)
    with until_stopped(), closing(events), ExitStack() as files:
        lines = chain([next(events)], events)  # with no lamp, no file is made
        add = files.enter_context(saved.appending(save)) if save else None

        def report(line: Line) -> None:
            if hides_trace and line["event"] == "trace":
                return
            if add:
                add(line)
            if not (has_meters and line["event"] == "trace"):
                emit(line, f"{saved.time_of(line):%H:%M:%S}  {describe(line)}", as_json=as_json)

        if has_meters:
            terminal.show(lines, report, commands, stop)
        else:
            read_stdin_lines(commands)
            for line in lines:
                report(line)


def monitor(
    *,
    port: options.Port = None,
    baud: Annotated[
        int, typer.Option(min=1, metavar="N", help="For the UART. USB ignores it.")
    ] = ports.BAUD,
    send: Annotated[
        list[str] | None,
        typer.Option(metavar="COMMAND", help="A console command. May be repeated."),
    ] = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Also log the level and the scores of every step.")
    ] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="LOG", help="Add the events to a file of JSON lines."),
    ] = None,
    seconds: options.Seconds = None,
    log_file: Annotated[
        Path | None,
        typer.Option("--summary", metavar="LOG", help="Sum up a saved log, and open no port."),
    ] = None,
    picture: Annotated[
        Path | None,
        typer.Option("--plot", metavar="PNG", help="With --summary, also draw the log."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show a lamp's log until Ctrl+C, and send what you type to its console.

    It connects again after a reset or an unplug.
    """
    if log_file and (port or send or trace or save):
        raise InputError("--summary reads a saved log. Leave out the options for a live lamp.")
    if log_file:
        _summarise(log_file, picture, as_json=as_json)
    elif picture:
        raise InputError(
            "--plot draws a saved log. Make one with --save, then give it as --summary."
        )
    else:
        link = Link(settings.load().hardware, port, baud, trace)
        limit_s = math.inf if seconds is None else seconds
        _watch(link, deque(send or []), save, limit_s, as_json=as_json)
