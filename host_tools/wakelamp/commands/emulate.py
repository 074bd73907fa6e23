"""`wakelamp emulate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from wakelamp import emulator
from wakelamp.commands import JsonOption, ModelOption, PhraseOption, SwitchOption, complain, emit
from wakelamp.lamp import resolve
from wakelamp.log import Line


def _text(event: Line) -> str:
    if event["event"] == "detection":
        return f"{event['time_s']:7.2f} s  heard {event['phrase']}  (score {event['score']:.1f})"
    if event["event"] == "relay":
        return f"{event['time_s']:7.2f} s  relay {'ON' if event['on'] else 'OFF'}"
    return (
        f"{event['instructions_per_s'] / 1e6:.1f} million instructions a second, "
        f"{event['network_instructions_per_mac']:.2f} for each multiply-accumulate, "
        f"{event['dropped_samples']} samples dropped"
    )


def emulate(
    file: Annotated[str, typer.Argument(metavar="AUDIO", help="An audio file.")],
    *,
    switch: SwitchOption = 0,
    model: ModelOption = None,
    phrases: PhraseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Build the firmware, boot it in Renode, and play a file into its microphone.

    The rest of the lamp's serial log goes to standard error.
    """
    lamp = resolve(model, phrases or [])
    lamp.check_switch(switch)
    for event in emulator.emulate(lamp, Path(file), switch):
        if event["event"] == "log":
            complain(f"log: {json.dumps(event['line'], ensure_ascii=False)}")
        else:
            named = {**event, "file": file} if event["event"] == "detection" else event
            emit(named, _text(event), as_json=as_json)
