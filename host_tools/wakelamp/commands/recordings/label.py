"""`wakelamp label`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import BAD_INPUT, complain, emit, options
from wakelamp.errors import InputError
from wakelamp.lamp.definition import resolve
from wakelamp.recordings import dataset, exchange, labelling
from wakelamp.recordings.dataset import Clip


def _record(clip: Clip) -> dict[str, object]:
    labels = None if clip.labels is None else [asdict(label) for label in clip.labels]
    about = {"clip": clip.id, "file": str(clip.path), "source": clip.source}
    return {"event": "clip", **about, "labels": labels, "doubt": clip.doubt}


def _print(results: Iterable[tuple[Clip, bool] | InputError], *, as_json: bool) -> None:
    keys = "clips", "labelled", "phrases", "kept", "doubtful", "unlabelled"
    counts = Counter(dict.fromkeys(keys, 0))
    failed = False
    for result in results:
        if isinstance(result, InputError):
            complain(str(result))
            failed = True
            continue
        clip, is_new = result
        counts.update(clips=1, doubtful=int(bool(clip.doubt)), unlabelled=int(clip.labels is None))
        if not is_new:
            counts.update(kept=1)
        elif clip.labels:
            counts.update(labelled=1, phrases=len(clip.labels))
        if clip.doubt or as_json:
            emit(_record(clip), f"Check {clip.id}: {clip.doubt}.", as_json=as_json)
    text = (
        "Labelled {labelled} of {clips} clips, with {phrases} phrases. Labelled before: {kept}. "
        "Doubtful: {doubtful}, of which {unlabelled} have no labels."
    )
    emit({"event": "summary", **counts}, text.format_map(counts), as_json=as_json)
    if failed:
        raise typer.Exit(BAD_INPUT)


def _store(path: Path, source: Path | None, *, overwrite: bool, as_json: bool) -> None:
    with dataset.editing(path) as data:
        if source:
            changed = exchange.import_labels(data, source, overwrite=overwrite)
        else:
            changed = labelling.confirm_no_phrase(data)
    for clip in changed:
        spans = (f'"{one.text}" {one.start_s:g} to {one.end_s:g} s' for one in clip.labels or ())
        emit(_record(clip), f"{clip.id}: {', '.join(spans) or 'no phrase'}", as_json=as_json)
    text = f"Clips changed or confirmed: {len(changed)}."
    emit({"event": "summary", "changed": len(changed)}, text, as_json=as_json)


def _export(path: Path, target: Path, *, doubtful: bool, as_json: bool) -> None:
    clips = [clip for clip in dataset.load(path).clips if clip.doubt or not doubtful]
    exchange.export_labels(clips, target)
    text = f"Wrote the labels of {len(clips)} clips to {target}. Correct them, then use --import."
    text = text if clips or not doubtful else f"{path}: no clip is marked as doubtful."
    emit({"event": "exported", "file": str(target), "clips": len(clips)}, text, as_json=as_json)


def label(
    path: Annotated[
        Path, typer.Argument(metavar="SET", help="A data set, a folder of audio, or one file.")
    ],
    *,
    model: options.Model = None,
    phrases: options.Phrase = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also redo a set's automatic labels.")
    ] = False,
    target: Annotated[
        Path | None,
        typer.Option(
            "--export",
            metavar="PATH",
            help="Only write the labels out: to a .csv or .xlsx file, or a folder for Audacity.",
        ),
    ] = None,
    doubtful: Annotated[
        bool, typer.Option("--doubtful", help="With --export: only the doubtful clips.")
    ] = False,
    source: Annotated[
        Path | None,
        typer.Option("--import", metavar="PATH", help="Only read corrected labels back."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="With --import: its edits win a conflict.")
    ] = False,
    no_phrase: Annotated[
        bool,
        typer.Option("--no-phrase", help="Only confirm that the clips left unlabelled hold none."),
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Find where each phrase starts and ends, and list the clips that a person should check.

    Beside plain audio, it writes Audacity label files. It never replaces a person's labels.
    """
    if sum(map(bool, (source, target, no_phrase, phrases or model or again))) > 1:
        raise InputError("--import, --export and --no-phrase find no labels. Run each by itself.")
    if doubtful and not target:
        raise InputError("--doubtful goes with --export. Without it, doubtful clips are listed.")
    if source or no_phrase:
        _store(path, source, overwrite=overwrite, as_json=as_json)
    elif target:
        _export(path, target, doubtful=doubtful, as_json=as_json)
    elif dataset.is_stored(path):
        lamp = resolve(model, phrases)
        _print(labelling.label_set(path, lamp, again=again), as_json=as_json)
    elif again:
        raise InputError(f"{path}: its label files may be a person's. Delete those to be redone.")
    else:
        _print(labelling.label_files(path, resolve(model, phrases)), as_json=as_json)
