"""`wakelamp listen`."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated

import typer
from rich.console import Console
from rich.live import Live

from wakelamp import audio
from wakelamp.audio import microphone
from wakelamp.commands import complain, emit, options
from wakelamp.commands.session import event_text, until_stopped
from wakelamp.display import live
from wakelamp.display.live import Snapshot
from wakelamp.display.panel import panel
from wakelamp.lamp.definition import resolve

_MOST_CHOICES = 4


def _print_devices(*, as_json: bool) -> None:
    microphone.choose()  # says so if there is none
    for device in microphone.devices():
        mark = "  (default)" if device.is_default else ""
        emit(asdict(device), f"{device.index:3}  {device.name}{mark}", as_json=as_json)


def _print(snapshots: Iterable[Snapshot], *, as_json: bool) -> None:
    warned = set()
    for snapshot in snapshots:
        for record in snapshot.events:
            emit(record, event_text(record), as_json=as_json)
        if snapshot.warning and snapshot.warning not in warned:
            complain(snapshot.warning)
            warned.add(snapshot.warning)


def _show(snapshots: Iterable[Snapshot], console: Console) -> None:
    with Live(console=console, refresh_per_second=15) as screen:
        for snapshot in snapshots:
            for record in snapshot.events:
                console.out(event_text(record), highlight=False)
            screen.update(panel(snapshot, ascii_only=console.options.ascii_only))


def listen(
    *,
    switch: options.Switch = 0,
    model: options.Model = None,
    phrases: options.Phrase = None,
    device: options.Device = None,
    list_devices: Annotated[
        bool, typer.Option("--list-devices", help="List the microphones, and exit.")
    ] = False,
    seconds: options.Seconds = None,
    as_json: options.Json = False,
) -> None:
    """Run the lamp's engine on this computer's microphone, until Ctrl+C. No audio is kept."""
    if list_devices:
        _print_devices(as_json=as_json)
        return
    lamp = resolve(model, phrases)
    lamp.check_switch(switch)
    chosen, console = microphone.choose(device), Console()
    texts = [f'"{phrase.text}"' for phrase in lamp.phrases_at(switch).values()]
    choices = " or ".join(texts[:_MOST_CHOICES]) + ", for example" * (len(texts) > _MOST_CHOICES)
    with until_stopped(), microphone.stream(chosen) as blocks:
        complain(f"Listening to {chosen.name}. Say {choices}. Ctrl+C stops.")
        heard = audio.until(blocks, math.inf if seconds is None else seconds)
        snapshots = live.follow(lamp, switch, heard)
        if console.is_terminal and not as_json:
            _show(snapshots, console)
        else:
            _print(snapshots, as_json=as_json)
