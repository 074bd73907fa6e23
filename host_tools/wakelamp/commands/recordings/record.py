"""`wakelamp record`."""

import math
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from wakelamp.commands import complain, emit, emit_all, options
from wakelamp.commands.session import until_stopped
from wakelamp.device import ports
from wakelamp.errors import InputError
from wakelamp.lamp import names
from wakelamp.lamp.definition import Lamp, resolve
from wakelamp.recordings import consent, dataset
from wakelamp.recordings.capture import prompts, session, sources
from wakelamp.recordings.dataset import Clip, Notes
from wakelamp.support.text import plain

_METER_RANGE_DB, _METER_WIDTH = 60, 20


def _consent(speaker: str, given: str | None) -> str:
    if given and given.strip():
        agreed = consent.of_option(given)
    else:
        complain(f'{speaker}, do you agree? "{consent.STATEMENT}" You may withdraw at any time.')
        typer.echo("Type yes or no: ", nl=False, err=True)
        agreed = consent.STATEMENT if plain(sys.stdin.readline()) in {"y", "yes"} else consent.NO
    if agreed == consent.NO:
        raise InputError(
            f"{speaker} has not agreed, so nothing was recorded. If they agreed in another way, "
            'say how with --consent "signed form".'
        )
    return f"{datetime.now(UTC).date()}: {agreed}"


@contextmanager
def _locked_set(speaker: str, folder: Path) -> Iterator[None]:
    dataset.create(folder)
    with dataset.lock(folder):
        if dataset.speaker_fact(speaker) in dataset.refusals(folder):
            raise InputError(
                f"{speaker} refused or withdrew before, so nothing was recorded. If they agree "
                "now, run `wakelamp data consent` first."
            )
        yield


def _script(
    lamp: Lamp, speaker: str, switch: int | None, near_misses: list[str] | None
) -> Iterable[str]:
    if switch is not None:
        lamp.check_switch(switch)
    phrases = [phrase for phrase in lamp.phrases if switch in (None, phrase.position)]
    for text in near_misses or ():
        names.pronounced_with_warnings(f"--near-miss {names.quoted(text)}", text, lamp.pronouncer)
    others = [*map(plain, near_misses or prompts.near_misses(phrases, lamp.phrases))]
    return prompts.script(prompts.commands(phrases, speaker), others, speaker)


def _meter(progress: session.Progress) -> str:
    level = 1 + progress.peak_dbfs / _METER_RANGE_DB
    time_bar, level_bar = ("#" * round(part * _METER_WIDTH) for part in (progress.done, level))
    return f"  time [{time_bar:{_METER_WIDTH}}]  level [{level_bar:{_METER_WIDTH}}]"


def _print(events: Iterable[session.Event], count: int, *, as_json: bool) -> None:
    has_meter = Console(stderr=True).is_terminal
    for event in events:
        if has_meter:
            meter = _meter(event) if isinstance(event, session.Progress) else ""
            typer.echo(f"{meter:{2 * _METER_WIDTH + 20}}\r", nl=False, err=True)
        match event:
            case session.Prompt(number, text):
                line = f'{number} of {count}. Say: "{text}"'
                emit({"event": "prompt", "number": number, "text": text}, line, as_json=as_json)
                if as_json:
                    complain(line)
            case session.Problem(kind):
                complain(f"  {session.ADVICE[kind]}")
                emit_all([{"event": "warning", "kind": kind}], [], as_json=as_json)
            case Clip():
                record = {"clip": event.id, "file": str(event.path), "said": event.said[0]}
                emit({"event": "clip", **record}, f"  Kept as {event.id}.", as_json=as_json)


def record(
    folder: Annotated[Path, typer.Argument(metavar="SET", help="A data set, or a new folder.")],
    *,
    speaker: Annotated[str, typer.Option(metavar="NAME", help="Who speaks. A code will do.")],
    answer: Annotated[
        str | None,
        typer.Option(
            "--consent", metavar="TEXT", help="How they agreed. Without it, they are asked."
        ),
    ] = None,
    tags: options.Tag = None,
    count: Annotated[int, typer.Option("--clips", min=1, metavar="N", help="How many.")] = 18,
    seconds: Annotated[float, typer.Option(min=1, max=60, metavar="S", help="Of each clip.")] = 5,
    device: options.Device = None,
    from_lamp: Annotated[
        bool, typer.Option("--lamp", help="Use the lamp's microphone, with the recording image.")
    ] = False,
    port: Annotated[
        str | None, typer.Option(metavar="PORT", help="As --lamp, on this port or pyserial URL.")
    ] = None,
    microphone: options.Microphone = None,
    near_misses: Annotated[
        list[str] | None,
        typer.Option("--near-miss", metavar="TEXT", help="In place of the usual. May be repeated."),
    ] = None,
    switch: Annotated[
        int | None, typer.Option(metavar="N", help="Only the name at this position, from 0.")
    ] = None,
    model: options.Model = None,
    phrases: options.Phrase = None,
    as_json: options.Json = False,
) -> None:
    """Guide a speaker through the commands and some near misses. Ctrl+C stops.

    Each clip is stored as soon as it is over. The same command again goes on from there.
    """
    if not speaker.strip():
        raise InputError("--speaker is empty. Give a name or a code.")
    if device and (from_lamp or port):
        raise InputError("--device is the computer's microphone. Leave it out to use the lamp's.")
    if math.isnan(seconds):
        raise InputError("--seconds is not a number. Give 1 to 60.")
    lamp = resolve(model, phrases)
    script = _script(lamp, speaker, switch, near_misses)
    address = port or (ports.find(lamp.hardware).device if from_lamp else None)
    agreed = _consent(speaker, answer)
    with (
        until_stopped(),
        _locked_set(speaker, folder),
        sources.lamp(address) if address else sources.computer(device) as (name, pieces),
    ):
        notes = Notes(
            speaker=speaker,
            microphone=microphone or name,
            consent=agreed,
            tags=options.cleaned(tags),
        )
        events = session.run(folder, pieces, script, notes, count=count, seconds=seconds)
        _print(events, count, as_json=as_json)
    complain(f"Next: record another speaker, or run `wakelamp label {shlex.quote(str(folder))}`.")
