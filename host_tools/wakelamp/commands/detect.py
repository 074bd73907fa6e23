"""`wakelamp detect`."""

from pathlib import Path
from typing import Annotated

import typer

from wakelamp import listen
from wakelamp.commands import (
    BAD_INPUT,
    JsonOption,
    ModelOption,
    PhraseOption,
    SwitchOption,
    complain,
    emit,
)
from wakelamp.errors import InputError
from wakelamp.lamp import resolve


def detect(
    files: Annotated[list[str], typer.Argument(metavar="AUDIO", help="Audio files.")],
    *,
    switch: SwitchOption = 0,
    model: ModelOption = None,
    phrases: PhraseOption = None,
    peaks: Annotated[
        bool,
        typer.Option("--peaks", help="Print each score's local maxima, whatever the threshold."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run the lamp's engine on audio files, and print what it hears."""
    lamp = resolve(model, phrases or [])
    lamp.check_switch(switch)
    event, find = ("peak", listen.peaks) if peaks else ("detection", listen.detections)
    failed = False
    for file in files:
        try:
            for found in find(lamp, Path(file), switch):
                text = lamp.phrases[found.phrase].text
                record = {"time_s": found.time_s, "phrase": text, "score": found.score}
                line = f"{file}  {found.time_s:7.2f} s  {text}  (score {found.score:.1f})"
                emit({"event": event, "file": file, **record}, line, as_json=as_json)
        except InputError as error:  # one bad file must not cost the results of the others
            complain(str(error))
            failed = True
    if failed:
        raise typer.Exit(BAD_INPUT)
