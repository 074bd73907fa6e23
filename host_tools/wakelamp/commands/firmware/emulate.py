"""`wakelamp emulate`."""

import json
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from wakelamp import audio
from wakelamp.commands import complain, emit, options
from wakelamp.commands.session import event_text, read_stdin_lines, until_stopped
from wakelamp.errors import InputError
from wakelamp.lamp.audition import say
from wakelamp.lamp.definition import resolve
from wakelamp.log import Line
from wakelamp.renode import emulator, serving


def _text(event: Line) -> str:
    if "time_s" in event:
        return event_text(event)
    if event["event"] == "serving":
        return f"The lamp is running. To watch it: wakelamp monitor --port {event['port']}"
    return (
        f"{event['instructions_per_s'] / 1e6:.1f} million instructions a second, "
        f"{event['network_instructions_per_mac']:.2f} for each multiply-accumulate, "
        f"{event['dropped_samples']} samples dropped"
    )


def _print(events: Iterable[Line], file: str | None, *, as_json: bool) -> None:
    for event in events:
        if event["event"] == "log":
            complain(f"log: {json.dumps(event['line'], ensure_ascii=False)}")
        elif event["event"] == "refused":
            complain(event["error"])
        else:
            named = {**event, "file": file} if file and event["event"] == "detection" else event
            emit(named, _text(event), as_json=as_json)
        if event["event"] == "serving":
            complain(f"Type {serving.COMMANDS}. Ctrl+C stops.")


def emulate(
    file: Annotated[str | None, typer.Argument(metavar="[AUDIO]", help="An audio file.")] = None,
    *,
    sentences: Annotated[
        list[str] | None,
        typer.Option("--say", metavar="TEXT", help="A sentence to speak to it. May be repeated."),
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Keep it running behind a port for `wakelamp monitor`.")
    ] = False,
    port: Annotated[
        int,
        typer.Option("--port", min=0, max=65535, metavar="N", help="As --serve, on this TCP port."),
    ] = 0,
    switch: options.Switch = 0,
    model: options.Model = None,
    phrases: options.Phrase = None,
    ready: options.Firmware = None,
    as_json: options.Json = False,
) -> None:
    """Build the firmware, boot it in Renode, and play a file or a sentence into its microphone.

    The rest of the lamp's serial log goes to standard error, or to the port.
    """
    if not (file or sentences or serve or port):
        raise InputError('Give an AUDIO file, --say "Robert turn on", or --serve (see --help).')
    lamp = resolve(model, phrases)
    lamp.check_switch(switch)
    spoken = (say(sentence, lamp.pronouncer) for sentence in sentences or [])
    blocks = chain(audio.blocks(Path(file)) if file else [], spoken)
    if not (serve or port):
        _print(emulator.emulate(lamp, blocks, switch, ready), file, as_json=as_json)
        return
    commands: deque[str] = deque()
    read_stdin_lines(commands)
    served = serving.serve(lamp, blocks, switch, port, commands, ready=ready)
    with until_stopped(), closing(served) as events:
        _print((event for event in events if event["event"] != "log"), None, as_json=as_json)
