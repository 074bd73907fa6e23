"""Commands and near misses for ten names, in voices that training never heard."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchmarks.accuracy.actions import Play, Tally, play
from benchmarks.accuracy.scoring import percent
from benchmarks.data import script
from benchmarks.data.conditions import Condition
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Utterances
from wakelamp.errors import InputError
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model
from wakelamp.lamp.settings import Settings

# How often each clip is played. The opposite action is rare, so noise has more.
PLAYS = {Condition.CLEAN: 1, Condition.HUM: 1, Condition.NOISE: 3, Condition.FAR: 1}
_OPPOSITES = {"on": "off", "off": "on", "brighter": "dimmer", "dimmer": "brighter"}
_GROUPS = {line.text: line.group for line in script.LINES}


@dataclass(frozen=True)
class Result:
    section: str  # "group", "sentence" or "name"
    title: str
    by_condition: dict[Condition, Tally]
    changed_by_hum_percent: float
    opposite_in_noise_percent: float | None  # of the clips that ask for one action


def _result(section: str, title: str, plays: Sequence[Play]) -> Result:
    under = {one: [played for played in plays if played.condition is one] for one in PLAYS}
    pairs = zip(under[Condition.CLEAN], under[Condition.HUM], strict=True)
    opposite = [
        _OPPOSITES[one.clip.wanted[0]] in one.heard
        for one in under[Condition.NOISE]
        if len(one.clip.wanted) == 1 and one.clip.wanted[0] in _OPPOSITES
    ]
    return Result(
        section,
        title,
        {condition: Tally.of(own) for condition, own in under.items()},
        percent([clean.heard != hum.heard for clean, hum in pairs]),
        percent(opposite) if opposite else None,
    )


def summarise(by_name: Mapping[str | None, Sequence[Play]]) -> Iterator[Result]:
    plays = [one for own in by_name.values() for one in own]
    kinds = dict.fromkeys(one.clip.kind for one in plays)
    for group in dict.fromkeys(_GROUPS[kind] for kind in kinds):
        yield _result("group", group, [one for one in plays if _GROUPS[one.clip.kind] == group])
    yield _result("group", "All", plays)
    for kind in (kind for kind in kinds if _GROUPS[kind] != script.EVERYDAY):
        yield _result("sentence", kind, [one for one in plays if one.clip.kind == kind])
    for name, own in by_name.items():
        if name:
            plain = [one for one in own if _GROUPS[one.clip.kind] == script.PLAIN]
            yield _result("name", name, plain)


def _plays(model: Model, data: Data, name: str | None) -> list[Play]:
    clips = script.clips(data.root, name)
    if missing := [take for clip in clips for take in clip.takes if not take.exists()]:
        raise InputError(f"{missing[0]}: is missing. Run `python -m benchmarks synthesise`.")
    if name:
        lamp = assemble(Settings(names=(name,)), model)
    else:
        lamp = assemble(Settings(), model, script.FREE_PHRASES)
    return [*play(lamp, [Utterances.of(data, one, clips * times) for one, times in PLAYS.items()])]


def measure(model: Model, data: Data) -> Iterator[Result]:
    """Play lamps of ten names their commands and near misses, as `synthesise` recorded them."""
    names = [*script.NAMES, None][: data.limit]
    return summarise({name: _plays(model, data, name) for name in names})
