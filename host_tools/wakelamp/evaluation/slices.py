"""Groups of cases that share a phrase, speaker, microphone or tag: their recall and weight."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod

from wakelamp.display.titles import title
from wakelamp.errors import InputError
from wakelamp.evaluation.decoding import Case
from wakelamp.evaluation.events import Kind
from wakelamp.evaluation.metrics import ratio
from wakelamp.evaluation.statistics import Proportion, margin_of_error
from wakelamp.lamp.definition import Lamp
from wakelamp.recordings.dataset import Clip
from wakelamp.support import tables
from wakelamp.support.text import plain

Attribute = tuple[str, str]  # such as ("noise", "cafe")
Weights = dict[Attribute, float]

_ERRORS = [("error", kind.value) for kind in Kind if kind is not Kind.HIT]
_MAX_WEIGHT = 1e6


@dataclass(frozen=True)
class Slice:
    group: str
    name: str
    commands: int
    hits: int
    false_switches: int
    is_worse: bool  # than the other commands, by more than chance

    @property
    def recall(self) -> Proportion:
        return Proportion(self.hits, self.commands)


def _attribute(tag: str) -> Attribute:
    group, _, name = map(plain, tag.partition("="))
    return (group, name) if name and re.fullmatch(r"[\w -]+", group) else ("tag", plain(tag))


def attributes_of(clip: Clip) -> list[Attribute]:
    known = [("speaker", clip.speaker), ("microphone", clip.microphone)]
    attributes = [
        *((group, plain(name)) for group, name in known if name),
        *map(_attribute, clip.tags),
    ]
    return list(dict.fromkeys(attributes))


def _attributes(case: Case) -> set[Attribute]:
    return {("phrase", plain(case.phrase)), *attributes_of(case.clip)}


def _recall(kinds: Counter[Kind]) -> Proportion:
    return Proportion(kinds[Kind.HIT], kinds.total() - kinds[Kind.FALSE_SWITCH])


def find(cases: Sequence[Case]) -> list[Slice]:
    """Return the slices by group, and the worst of each group first."""
    members: dict[Attribute, Counter[Kind]] = defaultdict(Counter)
    for case in cases:
        for attribute in _attributes(case):
            members[attribute][case.kind] += 1
    whole, slices = Counter(case.kind for case in cases), []
    for (group, name), kinds in members.items():
        own, rest = _recall(kinds), _recall(whole - kinds)
        is_worse = bool(own.total and rest.total) and (
            rest.value - own.value > margin_of_error(own, rest)
        )
        hits, false_switches = kinds[Kind.HIT], kinds[Kind.FALSE_SWITCH]
        slices.append(Slice(group, name, own.total, hits, false_switches, is_worse))
    return sorted(
        slices, key=lambda one: (one.group, one.recall.value if one.commands else 2, one.name)
    )


def parse_weights(options: Iterable[str], clips: Sequence[Clip], lamp: Lamp) -> Weights:
    """Read `confusion=10`, `child=3` or `noise=car=2`. A name needs no group if it is unique."""
    phrases = [("phrase", plain(title(phrase))) for phrase in lamp.phrases]
    known = dict.fromkeys(
        [*_ERRORS, *(one for clip in clips for one in attributes_of(clip)), *phrases]
    )
    weights: Weights = {}
    for option in options:
        name, _, amount = option.rpartition("=")
        weight = tables.number(amount)
        if not name or weight is None or not 0 <= weight <= _MAX_WEIGHT:
            raise InputError(
                f"--weight {option}: needs a name and a number from 0 to a million, "
                "such as confusion=10."
            )
        spellings = {plain(name), plain(name.replace("-", " ").replace("_", " "))}
        meant = [
            attribute
            for attribute in known
            if attribute == _attribute(name) or attribute[1] in spellings
        ]
        if len(meant) != 1:
            cause = "several things have" if meant else "nothing in these clips has"
            choices = ", ".join(map("=".join, (meant or [*known])[:12]))
            raise InputError(f"--weight {option}: {cause} that name. Use one such as {choices}.")
        weights[meant[0]] = weight
    return weights


@dataclass(frozen=True)
class Weighted:
    recall: float | None
    error: float | None  # the errors' share of all cases, false switches included


def weigh(cases: Sequence[Case], weights: Weights) -> Weighted:
    """A case weighs the product of the weights that apply to it."""
    totals = dict.fromkeys(Kind, 0.0)
    for case in cases:
        attributes = {("error", case.kind.value), *_attributes(case)}
        totals[case.kind] += prod(weights.get(attribute, 1) for attribute in attributes)
    hits, everything = totals[Kind.HIT], sum(totals.values())
    commands = sum(total for kind, total in totals.items() if kind is not Kind.FALSE_SWITCH)
    return Weighted(ratio(hits, commands), 1 - hits / everything if everything else None)
