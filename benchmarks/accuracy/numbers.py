"""Whether levels and timers come out exact, and whether numbers that are not listed fire."""

from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.accuracy.scoring import percent
from benchmarks.data import number_lines, script
from benchmarks.data.conditions import Condition
from benchmarks.data.number_lines import LEVELS, LINES, NAME, OWN_MINUTES, TIMERS
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Clip, Utterances
from benchmarks.engines.detectors import Wakelamp, decoder
from wakelamp.errors import InputError
from wakelamp.evaluation.events import standing
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings

_DIMMER = {"hardware": {"output": "pwm"}}
_OWN_TIMERS = {"intents": {str(one): number_lines.own_wording(one) for one in OWN_MINUTES}}


@dataclass(frozen=True)
class Result:
    group: str
    condition: Condition
    clips: int
    exact_percent: float  # just the event that was asked for, or for an unlisted number none
    wrong_percent: float  # any other event


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play sentences with numbers, as `synthesise` recorded them, at the default settings."""
    for group in dict.fromkeys(line.group for line in LINES):
        lines = [line for line in LINES if line.group == group][: data.limit]
        takes = [script.take_path(data.root, line.text, line.voice) for line in lines]
        if missing := [take for take in takes if not take.exists()]:
            raise InputError(f"{missing[0]}: is missing. Run `python -m benchmarks synthesise`.")
        own = _DIMMER if group in (LEVELS, TIMERS) else _OWN_TIMERS
        phrases = assemble(Settings.model_validate({"names": [NAME], **own}), model).phrases
        engine = decoder(model, phrases)
        for condition in (Condition.CLEAN, Condition.NOISE):
            stream = Utterances.of(data, condition, [Clip(group, (take,)) for take in takes])
            heard = [
                [(phrases[one.phrase].action, one.slots) for one in standing(events)]
                for events in Wakelamp(model).by_clip(stream, engine)
            ]
            wanted = [[(line.action, line.slots)] * bool(line.action) for line in lines]
            pairs = [*zip(heard, wanted, strict=True)]
            exact = percent([got == asked for got, asked in pairs])
            wrong = percent([bool(got) and got != asked for got, asked in pairs])
            yield Result(group, condition, len(lines), exact, wrong)
