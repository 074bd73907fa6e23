"""`wakelamp data`, and its commands."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from wakelamp.commands import BAD_INPUT, FAILED, complain, emit, emit_all, options
from wakelamp.errors import InputError
from wakelamp.recordings import consent, dataset, speakers, splitting, summary
from wakelamp.recordings.dataset import SPLITS, Dataset, Notes, Split
from wakelamp.recordings.importing import planning, storing
from wakelamp.support import tables
from wakelamp.support.text import listing, plain

_MOST_LISTED = 12

data = typer.Typer(rich_markup_mode=None)

SetArgument = Annotated[Path, typer.Argument(metavar="SET", help="A data set.")]
YesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--yes",
        metavar="VALUE",
        help='A consent that means yes. In "form *", * is a number or date.',
    ),
]


def _listing(title: str, counts: Mapping[str, int]) -> str:
    counted = [f"{name or '(no words)'} ({count})" for name, count in counts.items()]
    return f"{title}: {listing(counted, _MOST_LISTED)}"


def _summary_lines(whole: summary.Totals, splits: Mapping[str, summary.Totals]) -> Iterator[str]:
    yield f"{'':10}{'Clips':>7}{'Speakers':>10}{'Labels':>8}{'Minutes':>9}{'With no phrase':>16}"
    for name, part in {**splits, "all": whole}.items():
        yield (
            f"{name:10}{part.clips:7}{len(part.speakers):10}{sum(part.labels.values()):8}"
            f"{60 * part.hours:9.1f}{60 * part.no_phrase_hours:16.1f}"
        )
    for title in "labels", "speakers", "microphones", "tags":
        if counts := getattr(whole, title):
            yield _listing(title.capitalize(), counts)


def _print_summary(found: Dataset, *, as_json: bool) -> None:
    whole, splits = summary.totals(found.listed.clips), summary.by_split(found.listed)
    warnings = list(summary.warnings(found))
    parts = {name: asdict(part) for name, part in splits.items()}
    record = {"event": "summary", **asdict(whole), "splits": parts, "warnings": warnings}
    if as_json:  # the hash of a plain folder reads every file
        record["hash"] = found.listed.content_hash()
    emit_all([record], _summary_lines(whole, splits), as_json=as_json)
    for warning in warnings:
        complain(warning)


@data.callback(invoke_without_command=True)
def _root(context: typer.Context) -> None:
    """Import, summarise and split recordings."""
    if not context.invoked_subcommand:
        typer.echo(context.get_help())


@data.command("import")
def import_recordings(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="AUDIO... SET", help="Folders or files, and last a data set or a new folder."
        ),
    ],
    *,
    said: Annotated[
        str | None,
        typer.Option("--said", "--phrase", metavar="TEXT", help="What every recording holds."),
    ] = None,
    no_phrase: Annotated[
        bool, typer.Option("--no-phrase", help="They are background, and hold no phrase.")
    ] = False,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="Who speaks in all.")] = None,
    speaker_folders: Annotated[
        bool, typer.Option(help="Whether a sub-folder's name is its speaker's.")
    ] = True,
    level: Annotated[
        int | None,
        typer.Option("--speaker-level", min=1, metavar="N", help="How deep their folders lie."),
    ] = None,
    table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A sheet with the columns file, speaker and any more."),
    ] = None,
    yes: YesOption = None,
    no: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A consent that means no.")
    ] = None,
    unrelated: Annotated[
        list[str] | None,
        typer.Option(
            "--not-consent", metavar="NAME", help="A column or tab with no refusal in it."
        ),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace notes even where the set's are newer.")
    ] = False,
    microphone: options.Microphone = None,
    answer: Annotated[
        str | None, typer.Option("--consent", metavar="TEXT", help="How they agreed.")
    ] = None,
    tags: options.Tag = None,
    side: Annotated[Split | None, typer.Option("--split", help="Put them in this split.")] = None,
    as_json: options.Json = False,
) -> None:
    """Copy recordings into a data set, with the Audacity label files beside them."""
    *sources, folder = paths
    if not sources:
        raise InputError("Give the recordings, and then the data set to copy them into.")
    if said and no_phrase:
        raise InputError("--said and --no-phrase contradict each other. Give one.")
    given = Notes(
        speaker=(speaker or "").strip() or None,
        microphone=microphone,
        consent=consent.of_option(answer) if answer else None,
        tags=options.cleaned(tags),
        split=side,
        labels=() if no_phrase else None,
        said=options.cleaned([plain(said or "")]),
    )
    sheet = planning.Sheet(table, yes or [], no or [], unrelated or []) if table else None
    entries = planning.plan(sources, folder, given, sheet, level if speaker_folders else 0)
    counts = Counter(dict.fromkeys(["imported", "updated", "skipped", "refused"], 0))
    for outcome in storing.store(entries, folder, overwrite=overwrite):
        counts[outcome.kind] += 1
        if outcome.reason:
            complain(outcome.reason)
        record = {"file": str(outcome.path), "clip": outcome.clip and outcome.clip.id}
        emit_all([{"event": outcome.kind, **record, "reason": outcome.reason}], [], as_json=as_json)
    complain(_listing("Files", +counts))
    _print_summary(dataset.read(folder), as_json=as_json)
    if counts["refused"]:
        raise typer.Exit(BAD_INPUT)


@data.command("summary")
def summarise(folder: SetArgument, *, as_json: options.Json = False) -> None:
    """Say what a set, or a plain folder, holds and lacks."""
    _print_summary(dataset.read(folder), as_json=as_json)


@data.command("list")
def list_clips(folder: SetArgument, *, as_json: options.Json = False) -> None:
    """Print each clip, and what is known of it."""
    found = dataset.read(folder)
    unclear = {clip.id for clip in found.unclear}
    for clip in found.listed.clips:
        is_used = clip.id not in unclear
        texts = "not labelled" if clip.labels is None else ", ".join(x.text for x in clip.labels)
        about = [clip.id, f"{clip.duration_s:.1f} s", clip.split, clip.speaker, texts, *clip.tags]
        record = {"event": "clip", "id": clip.id, "path": str(clip.path), "used": is_used}
        line = "  ".join(filter(None, about)) + ("" if is_used else "  (no clear yes: not used)")
        emit(record | clip.record(), line, as_json=as_json)


def _shares(text: str) -> splitting.Shares:
    numbers = [tables.number(part) for part in text.replace("/", ",").replace("%", "").split(",")]
    shares = [number for number in numbers if number is not None and number >= 0]
    if not len(numbers) == len(shares) == len(SPLITS) or not any(shares):
        raise InputError(f"--shares {text}: give four numbers, for {', '.join(SPLITS)}.")
    return dict(zip(SPLITS, shares, strict=True))


@data.command()
def split(
    folder: SetArgument,
    *,
    shares: Annotated[
        str, typer.Option(metavar="A,B,C,D", help="Of train, train-dev, dev and test.")
    ] = ",".join(map(str, splitting.SHARES.values())),
    target: Annotated[
        str | None,
        typer.Option(
            metavar="TAG", help="Dev and test get the speakers with this tag or microphone."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another gives another assignment.")] = 0,
    again: Annotated[bool, typer.Option("--again", help="Forget the splits so far.")] = False,
    as_json: options.Json = False,
) -> None:
    """Assign whole speakers to train, train-dev, dev and test. Those assigned before stay put."""
    with dataset.lock(dataset.check_stored(folder)):
        found = dataset.read(folder)
        assigned = splitting.split(found, _shares(shares), seed, target, again=again)
    if assigned == found and not again:
        complain("Every clip has a split already, and keeps it. --again assigns them anew.")
    _print_summary(assigned, as_json=as_json)


@data.command()
def check(folder: SetArgument, *, as_json: options.Json = False) -> None:
    """Exit with 1 if a speaker or a recording is in two splits, or a consent is no clear yes."""
    found = dataset.read(dataset.check_stored(folder))
    leaks, unclear = list(splitting.leaks(found.clips)), summary.unclear_consent(found)
    for leak in leaks:
        emit({"event": "leak", "message": leak}, leak, as_json=as_json)
    for clip_id, text in unclear.items():
        cause = f'its consent is "{text}"' if text else "its speaker's consent is unclear"
        line = f"{clip_id}: is not used, as {cause}. Use `wakelamp data consent` or `remove`."
        emit({"event": "consent", "clip": clip_id, "consent": text}, line, as_json=as_json)
    if unasked := [clip.id for clip in found.clips if not clip.consent and clip.labels != ()]:
        line = f"Clips with no consent on record: {listing(unasked, _MOST_LISTED)}."
        emit({"event": "unasked", "clips": unasked}, line, as_json=as_json)
    text = f"Leaks: {len(leaks)}." if leaks else "No named speaker or recording is in two splits."
    emit({"event": "checked", "passed": not (leaks or unclear)}, text, as_json=as_json)
    if leaks or unclear:
        raise typer.Exit(FAILED)


@data.command("consent")
def record_consent(
    folder: SetArgument,
    *,
    names: Annotated[
        list[str] | None, typer.Option("--speaker", metavar="NAME", help="One who agrees.")
    ] = None,
    files: Annotated[
        list[Path] | None, typer.Option("--file", metavar="AUDIO", help="One recording.")
    ] = None,
    yes: YesOption = None,
    as_json: options.Json = False,
) -> None:
    """Store a yes for a speaker or a recording, and lift their refusal or removal."""
    if not (names or files or yes):
        raise InputError("Say who agrees, with --speaker NAME, --file AUDIO or --yes VALUE.")
    with dataset.lock(dataset.check_stored(folder)):
        found = dataset.read(folder)
        clips = speakers.record_consent(found, names or [], files or [], yes or [])
    text = f"Stored clips that gained a yes: {len(clips)}. Import again what was left out."
    emit({"event": "agreed", "clips": [clip.id for clip in clips]}, text, as_json=as_json)


@data.command()
def remove(
    folder: SetArgument,
    *,
    names: Annotated[
        list[str] | None, typer.Option("--speaker", metavar="NAME", help="One who withdraws.")
    ] = None,
    ids: Annotated[list[str] | None, typer.Option("--clip", metavar="ID", help="One clip.")] = None,
    as_json: options.Json = False,
) -> None:
    """Delete everything that the set holds of a speaker, or single clips, and keep it out."""
    if not (names or ids):
        raise InputError("Say what to remove, with --speaker NAME or --clip ID.")
    with dataset.lock(dataset.check_stored(folder)):
        found = dataset.read(folder)
        clips, traces = speakers.remove(found, names or [], ids or [])
    originals = [path for clip in clips for path in speakers.originals(found, clip)]
    record = {"event": "removed", "clips": [clip.id for clip in clips], "originals": originals}
    lines = [
        f"Clips removed from {folder}: {len(clips)}.",
        *(f"Original: {path}" for path in originals),
        *(f"Trained on them: {path}" for path in traces.models),
        *(f"Checkpoint deleted, of the unfinished model {path}" for path in traces.unfinished),
    ]
    emit_all([record | asdict(traces)], lines, as_json=as_json)
    if names:
        complain(
            "Delete the rest yourself: the files that were imported, exported clips, reports, and "
            "the models that were trained on them, with any copies and firmware."
        )
