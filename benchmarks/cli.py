"""`python -m benchmarks`: the commands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.accuracy import false_switches, groups, phrase_ends, real_phrases, report, synthetic
from benchmarks.data import dialogue, script
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import MAIN, ROBUSTNESS, SPLICED, SPLICED_NAME, Data
from benchmarks.engines.detectors import Detector, Wakelamp
from benchmarks.engines.peers import PEERS
from wakelamp.commands import complain, emit, emit_all, new_application, options
from wakelamp.errors import InputError
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.definition import resolve
from wakelamp.lamp.model import SHIPPED, Model, load

ENGINES = ("typed", "tuned", "float", *PEERS)

application = new_application()

DataArgument = Annotated[
    Path, typer.Argument(metavar="DATA", exists=True, file_okay=False, help="The data folder.")
]
BaseOption = Annotated[
    Path | None, typer.Option("--model", metavar="DIR", help="In place of the shipped model.")
]
LimitOption = Annotated[
    int | None, typer.Option(min=1, help="For a trial: use only so many files of each folder.")
]


def _print(results: Sequence[Any], text: str, *, as_json: bool) -> None:
    emit_all(map(asdict, results), text.splitlines(), as_json=as_json)


def _check_choices(option: str, given: Sequence[str], known: Sequence[str]) -> None:
    if unknown := [choice for choice in given if choice not in known]:
        raise InputError(f"{option} {unknown[0]!r} is not one of: {', '.join(known)}.")


def _detectors(
    engines: Sequence[str], model: Path, tuned: Sequence[Path], data: Data
) -> Iterator[Detector]:
    _check_choices("--engine", engines, ENGINES)
    kinds = ("tuned", real_phrases.tuned, tuned), ("typed", real_phrases.typed, [model])
    for kind, detector_for, folders in kinds:
        for folder in folders:
            if kind in engines:
                yield detector_for(folder, data)
            if "float" in engines:
                from benchmarks.engines.in_float import InFloat

                int8 = detector_for(folder, data)
                yield InFloat(f"{int8.name}, in float", int8.lamp, folder)
    for peer in (PEERS[name] for name in engines if name in PEERS):
        complain(f"Comparing with {peer.name}.")  # refuses a missing one before the long work
        yield peer


@application.command("accuracy")
def measure_accuracy(
    folder: DataArgument,
    *,
    out: Annotated[Path, typer.Option(help="The folder for accuracy.md and curves.svg.")],
    engines: Annotated[
        list[str] | None, typer.Option("--engine", help=f"Only these: {', '.join(ENGINES)}.")
    ] = None,
    phrases: Annotated[
        list[str] | None, typer.Option("--phrase", help='Only these phrases, or "spliced".')
    ] = None,
    model: BaseOption = None,
    tuned: Annotated[
        list[Path] | None, typer.Option(help="A model tuned for one phrase. May be repeated.")
    ] = None,
    robustness: Annotated[
        bool, typer.Option(help="Also test Wakelamp with other levels, hum, an alarm and so on.")
    ] = True,
    conditions: Annotated[
        list[str] | None,
        typer.Option("--condition", help=f"For robustness, only these: {', '.join(ROBUSTNESS)}."),
    ] = None,
    limit: LimitOption = None,
    as_json: options.Json = False,
) -> None:
    """Measure misses against false alarms, for Wakelamp and its peers."""
    data = Data(folder, limit)
    known = [*data.phrases, "spliced"]
    chosen = phrases or known
    _check_choices("--phrase", chosen, known)
    _check_choices("--condition", conditions or [], ROBUSTNESS)
    extra = [*map(Condition, conditions or ROBUSTNESS)] if robustness else []
    detectors = list(_detectors(engines or ENGINES, model or SHIPPED, tuned or [], data))
    out.mkdir(parents=True, exist_ok=True)
    results, spliced = [], []
    for phrase, detector in product(chosen, detectors):
        is_int8 = type(detector) is Wakelamp
        if phrase in detector.phrases:
            tested = [*MAIN, *extra] if is_int8 else MAIN
            results.append(real_phrases.measure(detector, phrase, data, tested))
        elif phrase == "spliced" and is_int8 and real_phrases.knows_spliced(detector):
            spliced.append(real_phrases.measure_spliced(detector, data))
    if not results and not spliced:
        raise InputError("No chosen engine knows a chosen phrase. Is --tuned missing?")
    note = f"A trial on {limit} files of each folder: not the benchmark.\n\n" if limit else ""
    text = note + report.markdown(results, spliced)
    (out / "accuracy.md").write_text(text + "\n", encoding="utf-8")
    if results:
        report.draw_curves(results, out / "curves.svg")
    _print([*results, *spliced], text, as_json=as_json)


@application.command("false-switches")
def count_false_switches(
    folder: DataArgument,
    *,
    model: options.Model = None,
    limit: LimitOption = None,
    as_json: options.Json = False,
) -> None:
    """Count the lamp's false switches in each switch position, over all the test audio."""
    lamp = resolve(model)
    streams = Data(folder, limit).everything()
    counts = dict.fromkeys(lamp.positions, 0)
    for found in false_switches.find(lamp, streams):
        counts[found.position] += 1
        text = f"{found.phrase}: {found.file} at {found.time_s} s ({found.condition})"
        emit({"event": "false_switch", **asdict(found)}, text, as_json=as_json)
    hours = sum(stream.hours for stream in streams)
    for position, count in counts.items():
        rate, name = FalseSwitchRate(count, hours), lamp.names[position]
        bound = rate.upper_bound_per_day
        record = {"position": position, "name": name, "count": count, "hours": hours}
        rates = {"per_day": rate.per_day, "upper_bound_per_day": bound}
        text = (
            f"Switch {position} {name}: {count} in {hours:.1f} h, "
            f"{rate.per_day:.2f} a day, at most {bound:.2f} with 95% confidence"
        )
        emit({"event": "total", **record, **rates}, text, as_json=as_json)


def _add_table_command(
    name: str,
    measure: Callable[[Model, Data], Iterable[Any]],
    table: Callable[[Sequence[Any]], str],
) -> None:
    @application.command(name, help=measure.__doc__)
    def _(
        folder: DataArgument,
        *,
        model: BaseOption = None,
        limit: LimitOption = None,
        as_json: options.Json = False,
    ) -> None:
        results = list(measure(load(model or SHIPPED), Data(folder, limit)))
        _print(results, table(results), as_json=as_json)


_add_table_command("lamp", synthetic.measure, report.synthetic_table)
_add_table_command("groups", groups.measure, report.groups_table)
_add_table_command("phrase-ends", phrase_ends.measure, report.phrase_ends_table)


@application.command()
def synthesise(folder: DataArgument) -> None:
    """Add the clips that `lamp` plays to the data folder. Needs the train extra."""
    for path in script.record_with_kokoro(folder):
        complain(f"Wrote {path}")


@application.command()
def prepare(folder: DataArgument, *, limit: LimitOption = None) -> None:
    """Render every stream and cache its mel power now, and not when it is first needed."""
    data = Data(folder, limit)
    positives = [data.phrase(*pair) for pair in product(data.phrases, (*MAIN, *ROBUSTNESS))]
    spliced = [data.phrase(SPLICED_NAME, condition) for condition in SPLICED]
    for stream in [*positives, *spliced, *data.everything()]:
        stream.power()


@application.command()
def unpack_dialogue(archive: Path, folder: DataArgument) -> None:
    """Unpack Flight of the Amazon Queen's queen.1c into the data folder."""
    count = dialogue.unpack(archive, folder / "background" / "dialogue")
    complain(f"Unpacked {count} sounds.")
