"""What a model must do before its recall counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from wakelamp.engine.frontend import STEP_S
from wakelamp.evaluation.metrics import Metrics
from wakelamp.evaluation.statistics import FalseSwitchRate

MAX_FALSE_SWITCHES_PER_DAY = 1
MAX_STEP_MS = 100


@dataclass(frozen=True)
class Gate:
    name: str
    passed: bool | None  # None: the audio cannot tell
    reason: str


def _recall_gate(metrics: Metrics) -> Gate:
    """A model that never fires is right on nearly every frame, and never switches falsely."""
    if not metrics.commands:
        return Gate("Wakes", None, "The audio holds no command.")
    return Gate("Wakes", metrics.hits > 0, f"Commands heard: {metrics.hits} of {metrics.commands}.")


def _false_switch_gate(rate: FalseSwitchRate) -> Gate:
    """The burden of proof is on the model: it fails on its count, and passes on its bound."""
    name, limit = "Under one false switch in 24 hours", MAX_FALSE_SWITCHES_PER_DAY
    if rate.per_day >= limit:
        doubt = " The excess is within the noise: more audio may clear it."
        doubtful = rate.lower_bound_per_day < limit
        return Gate(name, passed=False, reason=f"Counted: {rate.count}.{doubt * doubtful}")
    bound = rate.upper_bound_per_day
    if bound < limit:
        return Gate(name, passed=True, reason=f"At most {bound:.2f} a day, with 95% confidence.")
    hours = ceil(rate.hours * bound / limit)
    return Gate(name, None, f"Too little audio: it takes {hours} hours at this count.")


def _speed_gate(step_ms: float) -> Gate:
    reason = f"About {step_ms:.0f} ms, reckoned from the network and the phrases."
    if step_ms > 1000 * STEP_S:
        reason += f" The chip keeps up with the microphone only under {1000 * STEP_S:.0f} ms."
    return Gate(f"Under {MAX_STEP_MS} ms a step on the chip", step_ms < MAX_STEP_MS, reason)


def check(metrics: Metrics, step_ms: float) -> list[Gate]:
    return [_recall_gate(metrics), _false_switch_gate(metrics.false_switches), _speed_gate(step_ms)]


def passed(gates: Sequence[Gate]) -> bool | None:
    """One failure fails. Otherwise, one gate that cannot be judged leaves the whole unjudged."""
    results = {gate.passed for gate in gates}
    return False if False in results else None if None in results else True
