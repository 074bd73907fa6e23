"""`python -m benchmarks`: the commands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import chain, product
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.accuracy import (
    false_switches,
    grades,
    groups,
    learning,
    numbers,
    orders,
    phrase_ends,
    real_phrases,
    report,
    synthetic,
    typed_spanish,
    whole_commands,
)
from benchmarks.data import dialogue, households, script
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import MAIN, ROBUSTNESS, SPLICED, SPLICED_NAME, Data
from benchmarks.engines.detectors import Detector, Wakelamp
from benchmarks.engines.peers import PEERS
from wakelamp.commands import complain, emit, emit_all, new_application, options
from wakelamp.errors import InputError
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
RobustnessOption = Annotated[
    bool, typer.Option(help="Also test Wakelamp with other levels, hum, an alarm and so on.")
]
LimitOption = Annotated[
    int | None, typer.Option(min=1, help="For a trial: use only so many files of each folder.")
]
DevelopmentOption = Annotated[
    bool, typer.Option("--development", help="Use only the speakers that settings are chosen on.")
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
                yield InFloat(int8.model, f"{int8.name}, in float", int8.phrases, folder=folder)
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
    robustness: RobustnessOption = True,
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
    """Count false switches over all the test audio, for the lamp's names and twenty typed ones."""
    lamp = resolve(model)
    streams = Data(folder, limit).everything()
    found = []
    for one in false_switches.find(lamp, streams):
        found.append(one)
        text = f"{one.phrase} ({one.score}): {one.file} at {one.time_s} s ({one.condition})"
        emit({"event": "false_switch", **asdict(one)}, text, as_json=as_json)
    for total in false_switches.totals(lamp, found, sum(stream.hours for stream in streams)):
        text = (
            f"{total.name}: {total.count} in {total.hours:.1f} h, {total.per_day:.2f} a day, "
            f"at most {total.upper_bound_per_day:.2f} with 95% confidence"
        )
        emit({"event": "total", **asdict(total)}, text, as_json=as_json)


@application.command("learning")
def measure_learning(
    folder: DataArgument,
    *,
    model: BaseOption = None,
    development: DevelopmentOption = False,
    days: Annotated[bool, typer.Option(help="Also simulate thirty days.")] = True,
    limit: LimitOption = None,
    as_json: options.Json = False,
) -> None:
    """Give lamps twenty commands by each speaker, and measure what they gain by learning them."""
    chosen, data = load(model or SHIPPED), Data(folder, limit)
    speakers = (households.DEVELOPMENT if development else households.TEST)[:limit]
    sets = [[*households.arabic(data, speakers)]]
    if not development:
        sets.insert(0, [households.odessa(data)])
    apart = [] if development else [[one] for one in households.spanish(data)]
    gains = [gain for one in sets + apart for gain in learning.gains(chosen, data, one)]
    _print(gains, learning.gains_table(gains), as_json=as_json)
    for one in learning.drift(chosen, data, chain(*sets)) if days else ():
        emit(asdict(one), learning.describe_drift(one), as_json=as_json)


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


_add_table_command("commands", whole_commands.measure, report.commands_tables)
_add_table_command("lamp", synthetic.measure, report.synthetic_tables)
_add_table_command("orders", orders.measure, report.orders_table)
_add_table_command("numbers", numbers.measure, report.numbers_table)
_add_table_command("spanish", typed_spanish.measure, report.spanish_table)
_add_table_command("groups", groups.measure, report.groups_table)
_add_table_command("grades", grades.measure, report.grades_table)
_add_table_command("phrase-ends", phrase_ends.measure, report.phrase_ends_table)


@application.command()
def synthesise(folder: DataArgument) -> None:
    """Add the clips that `lamp` and `numbers` play to the data folder. Needs the train extra."""
    for path in script.record_with_kokoro(folder):
        complain(f"Wrote {path}")


@application.command()
def prepare(
    folder: DataArgument, *, robustness: RobustnessOption = True, limit: LimitOption = None
) -> None:
    """Cache the mel power for `accuracy` and `false-switches` now, and not when it is needed."""
    data = Data(folder, limit)
    conditions = (*MAIN, *ROBUSTNESS) if robustness else MAIN
    positives = [data.phrase(*pair) for pair in product(data.phrases, conditions)]
    spliced = [data.phrase(SPLICED_NAME, condition) for condition in SPLICED]
    for stream in [*positives, *spliced, *data.everything()]:
        stream.power()


@application.command()
def unpack_dialogue(archive: Path, folder: DataArgument) -> None:
    """Unpack Flight of the Amazon Queen's queen.1c into the data folder."""
    count = dialogue.unpack(archive, folder / "background" / "dialogue")
    complain(f"Unpacked {count} sounds.")
