"""Results as Markdown tables and as curves, for the docs."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from itertools import zip_longest
from pathlib import Path
from statistics import mean

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.accuracy import (
    grades,
    groups,
    numbers,
    orders,
    phrase_ends,
    synthetic,
    typed_spanish,
    whole_commands,
)
from benchmarks.accuracy.real_phrases import Result, SplicedResult
from benchmarks.accuracy.scoring import PROMPT_S, Delay
from benchmarks.data.command_sets import COMMAND
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import MAIN, ROBUSTNESS

Row = Sequence[str | int | float | None]

_DELAY_HEADING = ("Delay, median (s)", "95th percentile (s)", f"Within {PROMPT_S} s (%)")
_SYNTHETIC_SECTIONS = {"group": "Kind", "sentence": "Said", "name": "Plain commands to"}


def _delay(delay: Delay | None) -> Row:
    if not delay:
        return [None] * len(_DELAY_HEADING)
    return f"{delay.median_s:.2f}", f"{delay.p95_s:.2f}", delay.prompt_percent


def table(heading: Row, rows: Iterable[Row]) -> str:
    def line(row: Row) -> str:
        filled = ("" if cell is None else cell for cell in row)
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in filled)
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(line, [heading, ["---"] * len(heading), *rows]))


def _miss_sections(
    title: str, results: Sequence[Result], conditions: Sequence[Condition]
) -> Iterator[str]:
    heading = ["Phrase", "Engine", *(one[0].upper() + one[1:] for one in conditions)]
    phrase_count = len({result.phrase for result in results})

    def rows(misses: Callable[[Result], Mapping[Condition, float]]) -> Iterator[Row]:
        """Give a row for each result, and a mean for each engine that has all the phrases."""
        for result in results:
            yield result.phrase, result.engine, *(misses(result)[one] for one in conditions)
        for engine in dict.fromkeys(result.engine for result in results):
            own = [misses(result) for result in results if result.engine == engine]
            if len(own) == phrase_count > 1:
                means = (mean(figures[one] for figures in own) for one in conditions)
                yield f"mean of {phrase_count}", engine, *means

    yield f"## {title} at the lowest threshold that gives at most one false alarm"
    yield table(heading, rows(lambda result: result.benchmark.misses_percent))
    yield f"## {title}, as the mean over zero to five false alarms"
    yield table(heading, rows(lambda result: result.mean_misses_percent))
    yield f"## {title} at each engine's default threshold"
    false_alarms = (result.default.false_alarms for result in results)  # the means have none
    pairs = zip_longest(rows(lambda result: result.default.misses_percent), false_alarms)
    yield table([*heading, "False alarms"], ([*row, count] for row, count in pairs))


def _phrase_sections(results: Sequence[Result]) -> Iterator[str]:
    hours = {result.phrase: f"{result.negative_hours:.1f} h" for result in results}
    yield f"Negatives: {', '.join(f'{length} for {text}' for text, length in hours.items())}."
    yield from _miss_sections("Misses (%)", results, MAIN)
    if robust := [result for result in results if len(result.mean_misses_percent) > len(MAIN)]:
        conditions = [one for one in ROBUSTNESS if one in robust[0].mean_misses_percent]
        yield from _miss_sections("Robustness: misses (%)", robust, [Condition.CLEAN, *conditions])
    yield "## Delay after the end of the phrase, in clean audio"
    rows = [[result.phrase, result.engine, *_delay(result.delay)] for result in results]
    yield table(["Phrase", "Engine", *_DELAY_HEADING], rows)


def commands_tables(results: Sequence[whole_commands.Result]) -> str:
    conditions = whole_commands.CONDITIONS
    titles = [one.capitalize() for one in conditions]
    obeyed: list[Row] = []
    retried: list[Row] = []
    fired: list[Row] = []
    for result in results:
        commands, kinds = result.commands, dict(result.by_kind)
        under = kinds.pop(COMMAND)
        right = [under[one].right_percent for one in conditions]
        faults = commands.wrong_percent, result.must_do_nothing.wrong_percent
        rest = *faults, commands.repeated_percent, *_delay(commands.delay)
        obeyed.append([result.title, under[Condition.CLEAN].plays, *right, *rest])
        if result.title != "Words":  # whose speakers have no second take
            retried.append([result.title, *(under[one].two_tries_percent for one in conditions)])
        for kind, under in kinds.items():
            wrong = [tally.wrong_percent for tally in under.values()]
            fired.append([result.title, kind, under[Condition.CLEAN].plays, *wrong])
    faults_heading = "Wrong action", 'Fired by "must do nothing"', "Repeated"
    sections = (
        "## Commands obeyed (%)",
        table(["Set", "Clips", *titles, *faults_heading, *_DELAY_HEADING], obeyed),
        "## Obeyed within two tries (%)",
        table(["Set", *titles], retried),
        '## Fired by "must do nothing" (%)',
        table(["Set", "Kind", "Clips", *titles, "All"], fired),
    )
    return "\n\n".join(sections)


def synthetic_tables(results: Sequence[synthetic.Result]) -> str:
    def row(result: synthetic.Result) -> Row:
        clean = result.by_condition[Condition.CLEAN]
        right = [tally.right_percent for tally in result.by_condition.values()]
        faults = result.changed_by_hum_percent, result.opposite_in_noise_percent
        return (
            result.title,
            clean.plays,
            *right,
            *faults,
            clean.repeated_percent,
            *_delay(clean.delay),
        )

    heading = [
        "Clips",
        *(f"Right, {condition} (%)" for condition in synthetic.PLAYS),
        *("Changed by hum (%)", "Opposite in noise (%)", "Repeated (%)", *_DELAY_HEADING),
    ]
    return "\n\n".join(
        table([title, *heading], (row(one) for one in results if one.section == section))
        for section, title in _SYNTHETIC_SECTIONS.items()
    )


def phrase_ends_table(results: Sequence[phrase_ends.Result]) -> str:
    def row(scene: str, own: Sequence[phrase_ends.Result]) -> Row:
        ends, near, extra, clips, doubtful = map(
            sum, zip(*(astuple(result)[2:] for result in own), strict=True)
        )
        return scene, ends, 100 * near / (ends or 1), extra, 100 * doubtful / (clips or 1)

    scenes = dict.fromkeys(result.scene for result in results)
    return table(
        ["Scene", "Ends", "Within 100 ms (%)", "Extra labels", "Doubtful clips (%)"],
        (row(scene, [one for one in results if one.scene == scene]) for scene in scenes),
    )


def orders_table(results: Sequence[orders.Result]) -> str:
    heading = ["Condition", "Orders", "Right (%)", "Wrong slot (%)", "Missed (%)", "Repeated (%)"]
    false = f"On read speech it fires {results[0].false_an_hour} times an hour."
    return f"{table(heading, (astuple(one)[:-1] for one in results))}\n\n{false}"


def numbers_table(results: Sequence[numbers.Result]) -> str:
    heading = ["Sentences", "Condition", "Clips", "Exact (%)", "Wrong (%)"]
    return table(heading, map(astuple, results))


def spanish_table(results: Sequence[typed_spanish.Result]) -> str:
    heading = ["Said", "Condition", "Clips", "Right (%)", "Mean of speakers (%)", "Wrong (%)"]
    return table(heading, map(astuple, results))


def groups_table(results: Sequence[groups.Result]) -> str:
    heading = ["Group", "Speakers", "Phrases", "Recall (%)", "Fired on another sentence (%)"]
    return table(heading, map(astuple, results))


def grades_table(results: Sequence[grades.Result]) -> str:
    heading = [
        *("Grade", "Words", "Sentences", "Recall (%)", "Standard error"),
        *("False alarms", "Words with any", "False a day", "Said a day"),
    ]
    return table(heading, map(astuple, results))


def markdown(results: Sequence[Result], spliced: Sequence[SplicedResult]) -> str:
    sections = list(_phrase_sections(results)) if results else []
    if spliced:
        heading = ["Engine", "Right", "Opposite", "Fired by the bare name"]
        rows = map(astuple, spliced)
        sections += ['## Spliced "jarvis on" and "jarvis off" (%)', table(heading, rows)]
    return "\n\n".join(sections)


def draw_curves(results: Sequence[Result], path: Path) -> None:
    """Draw misses against false alarms: a row for each phrase, a column for each condition."""
    phrases = list(dict.fromkeys(result.phrase for result in results))
    engines = list(dict.fromkeys(result.engine for result in results))
    figure = Figure(figsize=(12, 0.8 + 2.4 * len(phrases)), layout="constrained")
    grid = figure.subplots(len(phrases), len(MAIN), sharex=True, sharey=True, squeeze=False)
    lines = {}
    for result in results:
        alarms = [point.false_alarms for point in result.curve]
        colour = f"C{engines.index(result.engine)}"
        for axes, condition in zip(grid[phrases.index(result.phrase)], MAIN, strict=True):
            misses = [point.misses_percent[condition] for point in result.curve]
            [lines[result.engine]] = axes.plot(alarms, misses, ".-", color=colour, clip_on=False)
            axes.set_title(f"{result.phrase}, {condition}", fontsize="medium")
            axes.grid(visible=True, alpha=0.3)
    ticks = [0, 1, 3, 10, 30, 100]
    shared = grid[0, 0]
    shared.set_xscale("symlog", linthresh=1, linscale=0.4)
    shared.set_yscale("symlog", linthresh=1, linscale=0.4)
    shared.set(xticks=ticks, xticklabels=ticks, yticks=ticks, yticklabels=ticks)
    shared.set(xlim=(0, 100), ylim=(0, 100))
    figure.supxlabel("False alarms in all the negative audio")
    figure.supylabel("Misses (%)")
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=3)
    # The same results give the same file.
    with rc_context({"svg.hashsalt": "wakelamp", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
