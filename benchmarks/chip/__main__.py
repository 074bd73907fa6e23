"""`python -m benchmarks.chip`: the firmware's speed and endurance, and names taught to it."""

import math
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import typer

from benchmarks.chip import simulator, speed, taught, taught_commands
from benchmarks.chip import soak as endurance
from benchmarks.cli import BaseOption, DataArgument, DevelopmentOption, LimitOption
from benchmarks.data import households
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from wakelamp import audio
from wakelamp.commands import emit, emit_all, new_application, options, run
from wakelamp.engine.frontend import SAMPLE_RATE
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.definition import assemble, resolve
from wakelamp.lamp.model import SHIPPED, load
from wakelamp.lamp.settings import Settings

EXAMPLE = Path(__file__).parents[2] / "examples/robert.flac"

application = new_application()


@application.command("speed")
def measure_speed(
    *,
    model: options.Model = None,
    portable: Annotated[bool, typer.Option(help="Also measure the lamp in portable C.")] = True,
    as_json: options.Json = False,
) -> None:
    """Count instructions and memory in the emulator, and estimate the cycles."""
    lamp, samples = resolve(model), audio.read(EXAMPLE)
    cases = [speed.Case("The lamp", lamp, samples), *speed.demanding_cases(lamp.model)]
    if portable:
        cases.append(speed.Case("Portable C", lamp, samples, "portable"))
    speeds = list(speed.measure(cases))
    emit_all(map(asdict, speeds), speed.markdown(speeds).splitlines(), as_json=as_json)


@application.command("orders")
def measure_orders(
    folder: DataArgument,
    *,
    model: BaseOption = None,
    limit: LimitOption = 10,
    as_json: options.Json = False,
) -> None:
    """The same for the coffee grammar, with real orders in quiet and in a kitchen."""
    chosen, data = load(model or SHIPPED), Data(folder, limit)
    cases = [speed.coffee_case(chosen, data, one) for one in (Condition.CLEAN, Condition.KITCHEN_6)]
    speeds = list(speed.measure(cases))
    emit_all(map(asdict, speeds), speed.markdown(speeds).splitlines(), as_json=as_json)


@application.command()
def soak(
    files: Annotated[
        list[Path], typer.Argument(metavar="AUDIO...", help="The background between commands.")
    ],
    *,
    hours: Annotated[float, typer.Option(min=0, max=1000)] = 72,
    as_json: options.Json = False,
) -> None:
    """Play the example and the background in turn, and check that the lamp hears as at first."""
    background = np.concatenate([audio.read(file) for file in files])
    rounds = 1 + max(1, math.ceil(hours * 3600 * SAMPLE_RATE / len(background)))
    with TemporaryDirectory() as scratch:
        program = simulator.compile_simulator(Path(scratch), ["-O3"])
        result = endurance.soak(program, resolve(), audio.read(EXAMPLE), background, rounds)
    ends = {"first": asdict(result.rounds[0]), "last": asdict(result.rounds[-1])}
    record = asdict(result) | {"rounds": rounds, **ends, "passed": result.passed}
    emit(record, ", ".join(f"{key} {value}" for key, value in record.items()), as_json=as_json)
    raise typer.Exit(0 if result.passed else 1)


@application.command("taught")
def measure_taught(
    folder: DataArgument,
    *,
    model: BaseOption = None,
    development: DevelopmentOption = False,
    name_count: Annotated[
        int, typer.Option("--names", min=0, help="How many names hear all the other test audio.")
    ] = 10,
    limit: LimitOption = None,
    as_json: options.Json = False,
) -> None:
    """Teach Arabic words from three takes, and count what the lamp then hears."""
    lamp = assemble(Settings(learn=False), load(model or SHIPPED))
    speakers = (households.DEVELOPMENT if development else households.TEST)[:limit]
    with TemporaryDirectory() as scratch:
        program = simulator.compile_simulator(Path(scratch), ["-O3"])
        for one in taught.measure(program, lamp, Data(folder, limit), speakers, name_count):
            emit(asdict(one), taught.describe(one), as_json=as_json)


@application.command("taught-commands")
def measure_taught_commands(
    folder: DataArgument,
    *,
    model: BaseOption = None,
    development: DevelopmentOption = False,
    lamp_count: Annotated[
        int, typer.Option("--lamps", min=0, help="How many lamps hear all the other test audio.")
    ] = 10,
    limit: LimitOption = None,
    as_json: options.Json = False,
) -> None:
    """Teach a name and four commands in Arabic and in Spanish, and count what is then obeyed."""
    lamp, data = assemble(Settings(learn=False), load(model or SHIPPED)), Data(folder, limit)
    speakers = (households.DEVELOPMENT if development else households.TEST)[:limit]
    arabic = [*households.arabic_teachers(data, speakers)]
    with TemporaryDirectory() as scratch:
        program = simulator.compile_simulator(Path(scratch), ["-O3"])
        trials = taught_commands.Trials(program, lamp, data)
        results: list[taught.Share | FalseSwitchRate] = [*trials.shares("Arabic", arabic)]
        if not development:
            results += trials.shares("Spanish", households.spanish_teachers(data))
        if lamp_count:
            results.append(
                trials.false_switches(arabic[:: max(1, len(arabic) // lamp_count)][:lamp_count])
            )
    emit_all(map(asdict, results), map(taught.describe, results), as_json=as_json)


if __name__ == "__main__":
    sys.exit(run(application, sys.argv[1:], "python -m benchmarks.chip"))
