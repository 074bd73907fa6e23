"""`wakelamp detect`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from wakelamp import audio
from wakelamp.commands import BAD_INPUT, complain, emit, options
from wakelamp.display.titles import slots_text
from wakelamp.engine.binding import Detection, Heard
from wakelamp.errors import InputError
from wakelamp.lamp import streaming
from wakelamp.lamp.definition import Lamp, resolve
from wakelamp.lamp.streaming import detections, hear


@contextmanager
def _deferring_errors(errors: list[InputError]) -> Iterator[None]:
    """One bad file must not cost the results of the others."""
    try:
        yield
    except InputError as error:
        complain(str(error))
        errors.append(error)


def _files(argument: str) -> list[str]:
    """A file keeps the name that it was given by, so that a script can match its results."""
    if argument in {"", "-"} or not Path(argument).is_dir():
        return [argument]
    from wakelamp.recordings.dataset import usable_audio  # slow to import

    return [*map(str, usable_audio(Path(argument)))]


def _plot_paths(path: Path | None, files: list[str]) -> list[Path | None]:
    """Of several files, each gets its own picture. The number tells equal names apart."""
    if path is None:
        return [None] * len(files)
    from wakelamp.display import plot

    plot.check_path(path)
    stems = (f"{path.stem}-{n}-{Path(file).stem[:50]}" for n, file in enumerate(files, 1))
    return [path] if len(files) == 1 else [*map(path.with_stem, stems)]


def _plotted(lamp: Lamp, file: str, position: int, picture: Path) -> Iterator[Heard]:
    from wakelamp.display import plot
    from wakelamp.display.overview import Overview

    overview = Overview(lamp, position)
    yield from overview.hear(audio.blocks(Path(file)))
    plot.save(overview.figure(file), picture)
    complain(f"Wrote {picture}")


def _words(found: Detection) -> str:
    if found.kind == "not_understood":
        return f"not understood{': ' * bool(found.text)}{found.text}"
    return f"{found.text}{slots_text(found.slots)}  (score {found.score:.1f})"


def detect(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="AUDIO...", help="Audio files, folders, or - for standard input."),
    ],
    *,
    switch: options.Switch = 0,
    model: options.Model = None,
    phrases: options.Phrase = None,
    peaks: Annotated[
        bool,
        typer.Option("--peaks", help="Print each score's local maxima, whatever the threshold."),
    ] = False,
    feedback: Annotated[
        bool,
        typer.Option("--feedback", help="Also print each name, and what was not understood."),
    ] = False,
    picture: Annotated[
        Path | None,
        typer.Option("--plot", metavar="FILE.png", help="Draw the spectrogram with the scores."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run the lamp's engine on audio files, and print what it hears."""
    lamp = resolve(model, phrases)
    lamp.check_switch(switch)
    errors: list[InputError] = []
    files: list[str] = []
    for source in sources:
        with _deferring_errors(errors):
            files += _files(source)
    for file, target in zip(files, _plot_paths(picture, files), strict=True):
        heard = _plotted(lamp, file, switch, target) if target else hear(lamp, Path(file), switch)
        results = (
            streaming.peaks(heard, lamp.phrases_at(switch))
            if peaks
            else detections(heard, feedback=feedback)
        )
        with _deferring_errors(errors):
            for found in results:
                action = lamp.phrases[found.phrase].action if found.kind == "detection" else None
                record: dict[str, object] = {"event": "peak" if peaks else found.kind, "file": file}
                record |= {"time_s": found.time_s, "phrase": found.text, "score": found.score}
                record |= {"action": action, "slots": found.slots}
                record |= {"correction": True} if found.is_correction else {}
                emit(record, f"{file}  {found.time_s:7.2f} s  {_words(found)}", as_json=as_json)
    if errors:
        raise typer.Exit(BAD_INPUT)
