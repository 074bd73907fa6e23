"""What a lamp gains by learning its household, and whether it then switches falsely more often."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from benchmarks.accuracy.scoring import percent
from benchmarks.accuracy.whole_commands import CONDITIONS
from benchmarks.data.conditions import Condition
from benchmarks.data.households import Household, Member
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Clip, Utterances
from benchmarks.engines.detectors import Wakelamp, decoder, steps_of, untuned
from wakelamp.engine.binding import Learning, Outputs
from wakelamp.engine.frontend import STEP_S
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.definition import assemble
from wakelamp.lamp.model import Model

SHARING = 4  # speakers
DAYS = 30
BEFORE, ALONE, SHARED, STRANGER = "Before", "After", "After, sharing", "A stranger's lamp"

Played = list[tuple[Clip, Condition, tuple[str, ...]]]  # each with the actions that came out


@dataclass(frozen=True)
class Gain:
    title: str  # of the set
    lamp: str  # what it has learnt
    right_percent: dict[str, float]  # by condition
    misses: float  # percent, summed over the conditions
    speakers_halved: int  # whose own misses are at most half of what they were
    speakers_worse: int
    speakers: int
    wrong_percent: float
    other_words_percent: float  # fired by the name with other words


@dataclass(frozen=True)
class Drift:
    """False switches in the same audio, with no templates and while learning."""

    days: str
    hours: float
    without: int
    learning: int
    per_day: float  # while learning, in 24 hours of such audio
    upper_bound_per_day: float
    templates: float  # of the mean lamp, at the end


def clip_outputs(model: Model, stream: Utterances) -> list[Outputs]:
    outputs = Wakelamp(model).outputs(stream)
    return [outputs[start:end] for start, _, end in steps_of(stream)]


class _Lamp:
    def __init__(self, model: Model, data: Data, household: Household) -> None:
        self._model, self._data = model, data
        self._phrases = assemble(household.settings, untuned(model)).phrases
        self._engine = decoder(model, self._phrases)

    def hear(self, learning: Learning, outputs: Outputs, *, learns: bool) -> tuple[str, ...]:
        heard = self._engine.decode_with(learning, outputs, learns=learns).detections
        return tuple(self._phrases[one.phrase].action or "" for one in heard)

    def _outputs(self, clips: Sequence[Clip], condition: Condition) -> list[Outputs]:
        return clip_outputs(self._model, Utterances.of(self._data, condition, clips))

    def learn(
        self, learning: Learning, members: Sequence[Member], condition: Condition = Condition.CLEAN
    ) -> Learning:
        """The members take turns. Nobody repeats a command or presses the button."""
        turns = zip(*(self._outputs(one.learnt, condition) for one in members), strict=True)
        for outputs in chain(*turns):
            self.hear(learning, outputs, learns=True)
        return learning

    def play(self, learning: Learning, member: Member) -> Played:
        return [
            (clip, condition, self.hear(learning, outputs, learns=False))
            for condition in CONDITIONS
            for clip, outputs in zip(
                member.scored, self._outputs(member.scored, condition), strict=True
            )
        ]


def _groups(members: Sequence[Member]) -> list[Sequence[Member]]:
    return [members[first : first + SHARING] for first in range(0, len(members), SHARING)]


def _right(played: Played) -> dict[str, float]:
    return {
        one: percent(
            [heard == clip.wanted for clip, at, heard in played if clip.wanted and at == one]
        )
        for one in CONDITIONS
    }


def _misses(played: Played) -> float:
    return sum(100 - right for right in _right(played).values())


def _gain(title: str, lamp: str, speakers: Sequence[Played], before: Sequence[Played]) -> Gain:
    rights, every = [*map(_right, speakers)], [*chain(*speakers)]
    pairs = [(_misses(now), _misses(then)) for now, then in zip(speakers, before, strict=True)]
    return Gain(
        title,
        lamp,
        {one: float(np.mean([right[one] for right in rights])) for one in CONDITIONS},
        float(np.mean([now for now, _ in pairs])),
        sum(now <= then / 2 for now, then in pairs),
        sum(now > then for now, then in pairs),
        len(pairs),
        percent([not {*heard} <= {*clip.wanted} for clip, _, heard in every if clip.wanted]),
        percent([bool(heard) for clip, _, heard in every if not clip.wanted]),
    )


def gains(model: Model, data: Data, households: Sequence[Household]) -> Iterator[Gain]:
    """The households are one set's lamps, and have the same speakers."""
    played: dict[str, dict[int, Played]] = defaultdict(lambda: defaultdict(list))
    for household in households:
        lamp, members = _Lamp(model, data, household), household.members
        alone = [lamp.learn(Learning(), [one]) for one in members]
        shared = [lamp.learn(Learning(), group) for group in _groups(members)]
        for at, member in enumerate(members):
            lamps = {BEFORE: Learning(), ALONE: alone[at], SHARED: shared[at // SHARING]}
            for kind, learning in (lamps | {STRANGER: alone[at - 1]}).items():
                played[kind][at] += lamp.play(learning, member)
    for kind, speakers in played.items():
        yield _gain(households[0].title, kind, [*speakers.values()], [*played[BEFORE].values()])


def _days(model: Model, data: Data) -> Iterator[list[Outputs]]:
    """Each day has a slice of every stream that holds no command."""
    outputs = [*map(Wakelamp(model).outputs, data.everything())]
    for day in range(DAYS):
        yield [one[len(one) * day // DAYS : len(one) * (day + 1) // DAYS] for one in outputs]


def drift(model: Model, data: Data, households: Iterable[Household]) -> Iterator[Drift]:
    """Each group of speakers has a lamp, and gives it their commands daily, in changing conditions.
    It learns from the background too, if that ever switches it."""
    lamps = [(_Lamp(model, data, one), _groups(one.members)) for one in households]
    learnings = [[Learning() for _ in groups] for _, groups in lamps]
    count = sum(map(len, learnings))
    totals, templates = np.zeros((DAYS, 3)), []
    for day, streams in enumerate(_days(model, data)):
        background = np.concatenate(streams)
        totals[day, 0] = count * len(background) * STEP_S / 3600
        for (lamp, groups), own in zip(lamps, learnings, strict=True):
            totals[day, 1] += len(groups) * len(lamp.hear(Learning(), background, learns=False))
            for group, learning in zip(groups, own, strict=True):
                lamp.learn(learning, group, CONDITIONS[day % len(CONDITIONS)])
                totals[day, 2] += len(lamp.hear(learning, background, learns=True))
        templates.append(sum(one.template_count for one in chain(*learnings)) / count)
    for first, end in (0, 10), (10, 20), (20, DAYS), (0, DAYS):
        hours, without, found = totals[first:end].sum(axis=0).tolist()
        rate = FalseSwitchRate(round(found), hours)
        rates = rate.per_day, rate.upper_bound_per_day
        yield Drift(
            f"{first + 1} to {end}", hours, round(without), rate.count, *rates, templates[end - 1]
        )


def gains_table(rows: Sequence[Gain]) -> str:
    titles = "Set", "Lamp", *(one.capitalize() for one in CONDITIONS), "Misses, summed"
    titles += "Speakers with half the misses", "With more", "Wrong action", "Fired by other words"
    lines = [" | ".join(titles), "--- | ---" + " | ---:" * (len(titles) - 2)]
    for one in rows:
        rates = " | ".join(f"{rate:.1f}" for rate in (*one.right_percent.values(), one.misses))
        lines.append(
            f"{one.title} | {one.lamp} | {rates} | {one.speakers_halved} of {one.speakers} | "
            f"{one.speakers_worse} | {one.wrong_percent:.1f} | {one.other_words_percent:.1f}"
        )
    return "\n".join(f"| {line} |" for line in lines)


def describe_drift(one: Drift) -> str:
    return (
        f"Days {one.days}, {one.hours:.0f} h: {one.without} false switches with no templates, and "
        f"{one.learning} while learning, which is {one.per_day:.2f} a day, at most "
        f"{one.upper_bound_per_day:.2f} with 95% confidence. {one.templates:.1f} templates a lamp."
    )
