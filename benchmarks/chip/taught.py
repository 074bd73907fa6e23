"""Teaches the simulated lamp each word of the Arabic Speech Commands, and tries it as a name.

The lamp is the firmware's own code from the button to the log. It is given the network's outputs
in place of audio, so that each clip goes through the network only once.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from benchmarks.chip import simulator
from benchmarks.data import mixing
from benchmarks.data.conditions import Condition, Renderer
from benchmarks.data.households import ONE_SYLLABLE, TAUGHT_TAKES, arabic_takes
from benchmarks.data.streams import Data, Stream
from benchmarks.data.utterances import LEAD_S, TAIL_S
from benchmarks.engines.detectors import Wakelamp
from wakelamp.audio import speak
from wakelamp.engine import frontend
from wakelamp.engine.binding import Engine, Outputs
from wakelamp.engine.frontend import SAMPLE_RATE, STEP_S
from wakelamp.evaluation.statistics import FalseSwitchRate
from wakelamp.lamp.definition import Lamp
from wakelamp_training import waveforms
from wakelamp_training.waveforms import Signal

STEP_MS = round(1000 * STEP_S)
_TAP_MS = 50  # the button is down for so long, and then up, twice before a lesson
_OWN = "Their other takes heard"
_VOICES = "slt", "rms"


@dataclass(frozen=True)
class Share:
    what: str
    count: int
    total: int


def describe(one: Share | FalseSwitchRate) -> str:
    if isinstance(one, Share):
        return f"{one.what}: {one.count} of {one.total}, {one.count / one.total:.1%}"
    return (
        f"False switches: {one.count} in {one.hours:.0f} h, {one.per_day:.2f} a day, at most "
        f"{one.upper_bound_per_day:.2f} with 95% confidence"
    )


@dataclass(frozen=True)
class Speaker:
    """The network's outputs, by word."""

    lessons: dict[str, Outputs]
    commands: dict[Condition, dict[str, list[Outputs]]]  # its other takes, each with "turn on"


def _cut(signal: Signal) -> Signal:
    start, end = mixing.speech_span(signal)
    return signal[max(0, start - round(LEAD_S * SAMPLE_RATE)) : end + round(TAIL_S * SAMPLE_RATE)]


class _Studio:
    def __init__(self, lamp: Lamp, data: Data) -> None:
        self._data, self._engine = data, Engine(lamp.image)
        self._random = np.random.default_rng(0)
        rooms = data.files("rooms", lambda path: path.suffix == ".mat")
        self._renderers = {
            one: Renderer(one, self._random, (data.kitchen, *rooms))
            for one in (Condition.CLEAN, Condition.NOISE, Condition.FAR)
        }
        said = (speak.flite("turn on", voice).astype(np.float32) for voice in _VOICES)
        self._commands = [_cut(waveforms.scaled(one)) for one in said]

    def _outputs(self, signals: Sequence[Signal], condition: Condition) -> list[Outputs]:
        samples, spans = self._renderers[condition].lay_out(((one, 0) for one in signals), 1, 1)
        outputs = self._engine.network_outputs(frontend.network_inputs(frontend.mel_power(samples)))
        return np.split(outputs, (spans["start"][1:] / STEP_S).astype(int))

    def _with_command(self, take: Signal) -> Signal:
        pause = round(self._random.uniform(0, 0.25) * SAMPLE_RATE)
        command = self._commands[self._random.integers(len(self._commands))]
        return np.concatenate([np.pad(take, (0, pause)), command])

    def speaker(self, number: int) -> Speaker:
        made = Speaker({}, {condition: {} for condition in self._renderers})
        for word in self._data.folders("arabic"):
            paths = arabic_takes(self._data, number, word)
            takes = [_cut(mixing.read(path)) for path in paths]
            made.lessons[word] = np.concatenate(
                self._outputs(takes[:TAUGHT_TAKES], Condition.CLEAN)
            )
            said = [*map(self._with_command, takes[TAUGHT_TAKES:])]
            for condition, commands in made.commands.items():
                commands[word] = self._outputs(said, condition)
        return made


class _Trials:
    def __init__(self, program: Path, lamp: Lamp) -> None:
        self._program, self._flash = program, simulator.flash(simulator.linked(lamp))

    def _run(self, lesson: Outputs, clips: Iterable[Outputs]) -> simulator.Run:
        press, release = simulator.order("B", 1), simulator.order("B", 0)
        tap = b"".join(contact + simulator.order("W", _TAP_MS) for contact in (press, release))
        start = [
            self._flash,
            simulator.order("P", 0),
            tap,
            tap,
            press,
            simulator.steps(lesson),
            release,
        ]
        return simulator.run(self._program, chain(start, map(simulator.steps, clips)))

    def refusal(self, lesson: Outputs) -> str | None:
        *_, last = [{}, *self._run(lesson, [lesson[-30:], lesson[-30:]]).lines("teaching")]
        return None if last.get("state") == "learned" else last.get("reason", "unfinished")

    def heard(self, lesson: Outputs, clips: Sequence[Outputs]) -> set[int]:
        """Return the clips that turn the light on."""
        first_ms = 4 * _TAP_MS + len(lesson) * STEP_MS
        ends = [*accumulate((len(one) * STEP_MS for one in clips), initial=first_ms)]
        lines = self._run(lesson, clips).lines("detection")
        return {bisect_left(ends, line["ms"]) - 1 for line in lines if line["action"] == "on"}

    def count(self, lesson: Outputs, streams: Iterable[Outputs]) -> int:
        return len(self._run(lesson, streams).lines("detection"))


def _clips(word: str, speaker: Speaker, others: Sequence[Speaker]) -> dict[str, list[Outputs]]:
    clean = speaker.commands[Condition.CLEAN]
    return {
        _OWN: clean[word],
        "Their other words heard": [
            one for other in clean if other != word for one in clean[other]
        ],
        "Their other takes heard in noise": speaker.commands[Condition.NOISE][word],
        "Their other takes heard from afar": speaker.commands[Condition.FAR][word],
        "Other speakers' takes heard": [one.commands[Condition.CLEAN][word][0] for one in others],
    }


def _mixed(speaker: Speaker, word: str) -> Outputs:
    """The lesson, with its last third from that of the next word."""
    words = [*speaker.lessons]
    own, other = speaker.lessons[word], speaker.lessons[words[words.index(word) - 1]]
    return np.concatenate([own[: 2 * len(own) // 3], other[2 * len(other) // 3 :]])


def _outcomes(
    trials: _Trials, word: str, speaker: Speaker, others: Sequence[Speaker]
) -> Iterator[tuple[str, bool]]:
    refusal = trials.refusal(speaker.lessons[word])
    if word in ONE_SYLLABLE:
        yield "Words of one syllable refused", bool(refusal)
        return
    yield "Names refused", bool(refusal)
    yield "Names refused as too short", refusal == "too_short"
    yield "Lessons with a take of another word refused", bool(trials.refusal(_mixed(speaker, word)))
    groups = _clips(word, speaker, others)
    heard = set() if refusal else trials.heard(speaker.lessons[word], [*chain(*groups.values())])
    for index, kind in enumerate(kind for kind, clips in groups.items() for _ in clips):
        if not refusal:
            yield kind, index in heard
        if kind == _OWN:
            yield f"{_OWN}, with a refused name's as misses", index in heard


def _shares(trials: _Trials, speakers: Sequence[Speaker]) -> list[Share]:
    results = defaultdict(list)
    for speaker in speakers:
        others = [one for one in speakers if one is not speaker]
        for word in speaker.lessons:
            for kind, outcome in _outcomes(trials, word, speaker, others):
                results[kind].append(outcome)
    return [Share(kind, sum(found), len(found)) for kind, found in sorted(results.items())]


def _false_switches(
    trials: _Trials, lessons: Sequence[Outputs], lamp: Lamp, streams: Sequence[Stream]
) -> FalseSwitchRate:
    network = Wakelamp(lamp.model)
    count = sum(trials.count(lesson, map(network.outputs, streams)) for lesson in lessons)
    return FalseSwitchRate(count, len(lessons) * sum(stream.hours for stream in streams))


def measure(
    program: Path, lamp: Lamp, data: Data, numbers: Sequence[int], name_count: int
) -> Iterator[Share | FalseSwitchRate]:
    """`name_count` names, each another speaker's and another word, then hear all the test audio."""
    studio, trials = _Studio(lamp, data), _Trials(program, lamp)
    speakers = [*map(studio.speaker, numbers)]
    yield from _shares(trials, speakers)
    words = [word for word in speakers[0].lessons if word not in ONE_SYLLABLE]
    lessons = [one.lessons[words[3 * index % len(words)]] for index, one in enumerate(speakers)]
    if learned := [one for one in lessons if not trials.refusal(one)][:name_count]:
        yield _false_switches(trials, learned, lamp, data.everything())
