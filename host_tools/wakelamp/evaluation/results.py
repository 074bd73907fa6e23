"""All that `wakelamp evaluate` concludes about one model, and about a second beside it."""

from dataclasses import asdict, dataclass

from wakelamp.evaluation import gates, slices
from wakelamp.evaluation.decoding import Run
from wakelamp.evaluation.gates import Gate
from wakelamp.evaluation.metrics import Difference, hit_difference
from wakelamp.evaluation.slices import Slice, Weighted, Weights
from wakelamp.evaluation.testset import TestSet


@dataclass(frozen=True)
class Result:
    test_set: TestSet
    run: Run
    gates: list[Gate]
    slices: list[Slice]
    weighted: Weighted | None

    @property
    def passed(self) -> bool | None:
        return gates.passed(self.gates)

    @property
    def recall_bounds(self) -> tuple[float, float] | None:
        """If each unlabelled clip holds one missed command, and if none holds any."""
        metrics = self.run.metrics
        if metrics.recall is None or not self.test_set.unlabelled:
            return None
        return metrics.hits / (metrics.commands + self.test_set.unlabelled), metrics.recall

    @property
    def recall(self) -> float | None:
        return None if self.test_set.label_failures else self.run.metrics.recall

    @property
    def merit(self) -> float | None:
        """The one number that ranks models: recall, or 0 if a gate fails."""
        recall = self.weighted.recall if self.weighted else self.recall
        return 0.0 if self.passed is False else recall

    def record(self) -> dict[str, object]:
        weighted = asdict(self.weighted) if self.weighted else {}
        unknown = ["recall", "recall_interval", "f1"] if self.test_set.label_failures else []
        return {
            "model": self.run.name,
            **self.run.metrics.record(),
            **dict.fromkeys(unknown),
            "unlabelled": self.test_set.unlabelled,
            "recall_bounds": self.recall_bounds,
            **{f"weighted_{name}": value for name, value in weighted.items()},
            "chip_step_ms": self.run.lamp.step_ms,
            "gates": [*map(asdict, self.gates)],
            "merit": self.merit,
            "passed": self.passed,
        }


def score_run(test_set: TestSet, run: Run, weights: Weights) -> Result:
    return Result(
        test_set,
        run,
        gates.check(run.metrics, run.lamp.step_ms),
        slices.find(run.cases),
        slices.weigh(run.cases, weights) if weights and not test_set.label_failures else None,
    )


def differences(first: Run, second: Run) -> dict[str, Difference]:
    """Compare two models. Over equal hours, a false switch is as likely from either."""
    counts = (run.metrics.false_switches.count for run in (first, second))
    return {
        "hits": hit_difference(first.cases, second.cases),
        "false_switches": Difference(*counts),
    }
