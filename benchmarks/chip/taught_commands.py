"""Teaches the simulated lamp a name and four commands by its console, and then gives them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path

from benchmarks.accuracy.learning import clip_outputs
from benchmarks.accuracy.whole_commands import CONDITIONS
from benchmarks.chip import simulator
from benchmarks.chip.taught import STEP_MS, Share
from benchmarks.data.conditions import Condition
from benchmarks.data.households import Teacher
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Clip, Utterances
from benchmarks.engines.detectors import Wakelamp
from wakelamp.engine.binding import Outputs
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.definition import Lamp


class Trials:
    """`lamp` does not learn, so that each clip meets only what was taught."""

    def __init__(self, program: Path, lamp: Lamp, data: Data) -> None:
        self._program, self._model, self._data = program, lamp.model, data
        self._flash = simulator.flash(simulator.linked(lamp))

    def _outputs(self, clips: Sequence[Clip], condition: Condition) -> list[Outputs]:
        return clip_outputs(self._model, Utterances.of(self._data, condition, clips))

    def _run(self, teacher: Teacher, clips: Iterable[Outputs]) -> tuple[simulator.Run, int]:
        """Return the run, and the time at which the lessons are over."""
        orders, steps = [self._flash, simulator.order("P", 0)], 0
        for key, takes in teacher.lessons.items():
            outputs = self._outputs(takes, Condition.CLEAN)
            orders += simulator.typed(f"teach {key}\n".encode()), *map(simulator.steps, outputs)
            steps += sum(map(len, outputs))
        run = simulator.run(self._program, chain(orders, map(simulator.steps, clips)))
        return run, steps * STEP_MS

    def _outcomes(self, teacher: Teacher) -> Iterator[tuple[str, bool]]:
        clips = [*chain(*(self._outputs(teacher.scored, one) for one in CONDITIONS))]
        run, first_ms = self._run(teacher, clips)
        ends = [*accumulate((len(one) * STEP_MS for one in clips), initial=first_ms)]
        heard = defaultdict(list)
        for line in run.lines("detection"):
            heard[bisect_left(ends, line["ms"]) - 1].append(line["action"])
        verdicts = defaultdict(bool)
        keys = iter(teacher.lessons)
        for line in run.lines("teaching"):
            if line["state"] == "listening":
                key = next(keys)
            verdicts[key] = line["state"] == "learned"
        yield from (("Lessons refused", not verdicts[key]) for key in teacher.lessons)
        played = ((condition, clip) for condition in CONDITIONS for clip in teacher.scored)
        for at, (condition, clip) in enumerate(played):
            is_right = (*heard[at],) == clip.wanted
            if clip.wanted and condition is Condition.CLEAN:
                yield "Obeyed, clean, with a refused lesson's as misses", is_right
            if not all(verdicts[key] for key in ("name", *clip.wanted)):
                continue
            if clip.wanted:
                yield f"Obeyed, {condition}", is_right
                yield "Wrong action", not {*heard[at]} <= {*clip.wanted}
            else:
                yield "Fired by the name with other words", not is_right

    def shares(self, title: str, teachers: Iterable[Teacher]) -> list[Share]:
        results = defaultdict(list)
        for kind, outcome in chain.from_iterable(map(self._outcomes, teachers)):
            results[kind].append(outcome)
        return [
            Share(f"{title}: {kind}", sum(found), len(found))
            for kind, found in sorted(results.items())
        ]

    def false_switches(self, teachers: Sequence[Teacher]) -> FalseSwitchRate:
        network, streams = Wakelamp(self._model), self._data.everything()
        runs = (self._run(one, map(network.outputs, streams)) for one in teachers)
        count = sum(
            line["ms"] > first_ms for run, first_ms in runs for line in run.lines("detection")
        )
        return FalseSwitchRate(count, len(teachers) * sum(stream.hours for stream in streams))
