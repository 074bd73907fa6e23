"""Groups of cases that share a phrase, speaker, microphone or tag: their recall and weight."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod

from wakelamp.errors import InputError
from wakelamp.evaluation.events import Kind
from wakelamp.evaluation.statistics import Share, noise_between
from wakelamp.evaluation.trial import Case
from wakelamp.lamp.definition import Lamp
from wakelamp.recordings.dataset import Clip
from wakelamp.support import tables
from wakelamp.support.text import plain

Trait = tuple[str, str]  # such as ("noise", "cafe")
Weights = dict[Trait, float]

_ERRORS = [("error", kind.value) for kind in Kind if kind is not Kind.HIT]
_HEAVIEST = 1e6


@dataclass(frozen=True)
class Slice:
    group: str
    name: str
    recall: Share
    false_switches: int
    is_worse: bool  # than the other commands, by more than chance

    def record(self) -> dict[str, object]:
        return {
            "group": self.group,
            "name": self.name,
            "commands": self.recall.total,
            "hits": self.recall.count,
            "false_switches": self.false_switches,
            "is_worse": self.is_worse,
        }


def _trait(tag: str) -> Trait:
    group, _, name = map(plain, tag.partition("="))
    return (group, name) if name and re.fullmatch(r"[\w -]+", group) else ("tag", plain(tag))


def traits_of(clip: Clip) -> list[Trait]:
    known = [("speaker", clip.speaker), ("microphone", clip.microphone)]
    traits = [*((group, plain(name)) for group, name in known if name), *map(_trait, clip.tags)]
    return list(dict.fromkeys(traits))


def _traits(case: Case) -> set[Trait]:
    return {("phrase", case.phrase), *traits_of(case.clip)}


def _recall(cases: Sequence[Case]) -> Share:
    return Share(sum(one.kind is Kind.HIT for one in cases), sum(bool(one.said) for one in cases))


def find(cases: Sequence[Case]) -> list[Slice]:
    """Return the slices by group, and the worst of each group first."""
    members = defaultdict(list)
    for case in cases:
        for trait in _traits(case):
            members[trait].append(case)
    whole = _recall(cases)
    slices = []
    for (group, name), some in members.items():
        own = _recall(some)
        rest = Share(whole.count - own.count, whole.total - own.total)
        is_worse = bool(own.total and rest.total) and (
            rest.value - own.value > noise_between(own, rest)
        )
        slices.append(Slice(group, name, own, len(some) - own.total, is_worse))
    return sorted(
        slices, key=lambda one: (one.group, one.recall.value if one.recall.total else 2, one.name)
    )


def parse_weights(options: Iterable[str], clips: Sequence[Clip], lamp: Lamp) -> Weights:
    """Read `confusion=10`, `child=3` or `noise=car=2`. A name needs no group if it is unique."""
    phrases = [("phrase", phrase.text) for phrase in lamp.phrases]
    known = dict.fromkeys([*_ERRORS, *(one for clip in clips for one in traits_of(clip)), *phrases])
    weights: Weights = {}
    for option in options:
        name, _, amount = option.rpartition("=")
        weight = tables.number(amount)
        if not name or weight is None or not 0 <= weight <= _HEAVIEST:
            raise InputError(
                f"--weight {option}: needs a name and a number from 0 to a million, "
                "such as confusion=10."
            )
        spellings = {plain(name), plain(name.replace("-", " ").replace("_", " "))}
        meant = [trait for trait in known if trait == _trait(name) or trait[1] in spellings]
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
        traits = {("error", case.kind.value), *_traits(case)}
        totals[case.kind] += prod(weights.get(trait, 1) for trait in traits)
    hits, everything = totals[Kind.HIT], sum(totals.values())
    commands = hits + totals[Kind.MISS] + totals[Kind.CONFUSION]
    return Weighted(
        hits / commands if commands else None, 1 - hits / everything if everything else None
    )
