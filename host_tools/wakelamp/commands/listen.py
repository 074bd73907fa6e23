"""`wakelamp listen`."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console
from rich.live import Live

from wakelamp import audio, live, microphone
from wakelamp.commands import JsonOption, ModelOption, PhraseOption, SwitchOption, complain, emit
from wakelamp.lamp import resolve
from wakelamp.live import Moment
from wakelamp.panel import panel


def _print_devices(*, as_json: bool) -> None:
    microphone.choose()  # says so if there is none
    for device in microphone.devices():
        mark = "  (default)" if device.is_default else ""
        emit(asdict(device), f"{device.index:3}  {device.name}{mark}", as_json=as_json)


def _results(moment: Moment) -> Iterator[tuple[dict[str, object], str]]:
    for event in moment.events:
        record = {"time_s": event.time_s, "phrase": event.phrase, "score": event.score}
        line = f"{event.time_s:7.2f} s  heard {event.phrase}  (score {event.score:.1f})"
        yield {"event": "detection", **record}, line
    if moment.has_switched:
        time_s = moment.events[-1].time_s
        line = f"{time_s:7.2f} s  relay {'ON' if moment.is_on else 'OFF'}"
        yield {"event": "relay", "time_s": time_s, "on": moment.is_on}, line


def _print(moments: Iterable[Moment], *, as_json: bool) -> None:
    told = set()
    for moment in moments:
        for record, line in _results(moment):
            emit(record, line, as_json=as_json)
        if moment.trouble and moment.trouble not in told:
            complain(moment.trouble)
            told.add(moment.trouble)


def _show(moments: Iterable[Moment], console: Console) -> None:
    with Live(console=console, refresh_per_second=15) as screen:
        for moment in moments:
            for _, line in _results(moment):
                console.out(line, highlight=False)
            screen.update(panel(moment, ascii_only=console.options.ascii_only))


def listen(
    *,
    switch: SwitchOption = 0,
    model: ModelOption = None,
    phrases: PhraseOption = None,
    device: Annotated[
        str | None,
        typer.Option(
            "--device", metavar="NAME", help="A microphone's number, or part of its name."
        ),
    ] = None,
    list_devices: Annotated[
        bool, typer.Option("--list-devices", help="List the microphones, and exit.")
    ] = False,
    seconds: Annotated[
        float | None, typer.Option("--seconds", min=0, metavar="S", help="Stop after so long.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run the lamp's engine on this computer's microphone, until Ctrl+C. No audio is kept."""
    if list_devices:
        _print_devices(as_json=as_json)
        return
    lamp = resolve(model, phrases or [])
    lamp.check_switch(switch)
    chosen, console = microphone.choose(device), Console()
    choices = " or ".join(f'"{phrase.text}"' for phrase in lamp.phrases_at(switch).values())
    with suppress(KeyboardInterrupt), microphone.stream(chosen) as blocks:
        complain(f"Listening to {chosen.name}. Say {choices}. Ctrl+C stops.")
        heard = audio.until(blocks, math.inf if seconds is None else seconds)
        moments = live.follow(lamp, switch, heard)
        if console.is_terminal and not as_json:
            _show(moments, console)
        else:
            _print(moments, as_json=as_json)
