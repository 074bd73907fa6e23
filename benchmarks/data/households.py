"""Speakers with many takes of each command: some to teach or learn from, and others to score."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmarks.data import command_sets
from benchmarks.data.command_sets import COMMAND
from benchmarks.data.streams import Data
from benchmarks.data.utterances import Clip
from wakelamp.errors import InputError
from wakelamp.lamp.settings import Settings

DEVELOPMENT, TEST = range(1, 11), range(11, 31)  # Arabic speakers: only the first chose any setting
ONE_SYLLABLE = {"backward", "digit", "no", "open", "zero"}  # by the Arabic set's own table
ACTIONS = "on", "off", "brighter", "dimmer"
LEARNT_COMMANDS = 20
TAUGHT_TAKES = 3
OTHER_WORDS = "name with other words"

# A name and four commands, by their folders, with phonemes that suit the development speakers.
_ARABIC_LAMPS: list[dict[str, tuple[str, ...]]] = [
    {
        "options": ("HH AY AA D AA T", "K IH Y AA R AA T"),
        "enable": ("D AH F AY L", "T AH F IY L"),
        "disable": ("D AA T IY L",),
        "zoom in": ("T AH K B IY R",),
        "zoom out": ("T AA S L IY R",),
    },
    {
        "ok": ("M UW W AE F IH K", "W EH F AH"),
        "send": ("IH R S AE L", "ER S AE D"),
        "stop": ("T AH W AA K AH F",),
        "right": ("Y AE M IY N",),
        "down": ("AE S F AH L",),
    },
]
_SPANISH_SPEAKERS = "FELIPE", "NANCY", "NICO", "SUSANA"
_SPANISH_WORDS = "75", "ENCENDER", "APAGAR", "100", "25"  # the name first
_SPANISH_OTHERS = "0", "50"
_NAMES_A_TAKE = 3  # for Odessa, which has few takes
_MOST_SCORED_TAKES = 12


@dataclass(frozen=True)
class Member:
    learnt: list[Clip]
    scored: list[Clip]  # its commands, and the name with other words


@dataclass(frozen=True)
class Household:
    """Speakers who all know one lamp."""

    title: str
    settings: Settings
    members: list[Member]


@dataclass(frozen=True)
class Teacher:
    lessons: dict[str, list[Clip]]  # for "name", and for each action
    scored: list[Clip]


def _commands(
    names: Sequence[Path], takes: Mapping[str, Sequence[Path]], rounds: int = 1
) -> list[Clip]:
    """The actions take turns, and each round joins the takes to other names."""
    count = min(map(len, takes.values()))
    return [
        Clip(COMMAND, (names[(at + turn + round_) % len(names)], own[at]), (action,))
        for round_ in range(rounds)
        for at in range(count)
        for turn, (action, own) in enumerate(takes.items())
    ]


def _with_other_words(names: Sequence[Path], others: Sequence[Path]) -> list[Clip]:
    return [Clip(OTHER_WORDS, (names[at % len(names)], one)) for at, one in enumerate(others)]


def _member(
    names: Sequence[Path], takes: Mapping[str, Sequence[Path]], others: Sequence[Path], rounds: int
) -> Member:
    count = LEARNT_COMMANDS // len(takes)
    if min(map(len, [names, *takes.values()])) <= count:
        raise InputError(f"{names[0].parent}: a speaker needs over {count} takes of each phrase.")
    learnt = _commands(names[:count], {action: own[:count] for action, own in takes.items()})
    rest = {action: own[count:] for action, own in takes.items()}
    scored = _commands(names[count:], rest, rounds) + _with_other_words(names[count:], others)
    return Member(learnt, scored)


def odessa(data: Data) -> Household:
    members = []
    for speaker in data.folders("odessa"):
        takes = command_sets.odessa_takes(Data(data.root), speaker)
        names, own = takes.pop("name"), {action: takes.pop(action) for action in ACTIONS[:2]}
        members.append(_member(names, own, [*chain(*takes.values())], _NAMES_A_TAKE))
    return Household("Odessa", Settings(names=("Odessa",)), members)


def arabic_takes(data: Data, speaker: int, word: str) -> list[Path]:
    return sorted((data.root / "arabic" / word).glob(f"{speaker:08}_*.wav"))


def _arabic_others(data: Data, speaker: int, words: Sequence[str]) -> list[Path]:
    others = [word for word in data.folders("arabic") if word not in words]
    return [arabic_takes(data, speaker, word)[-1] for word in others[speaker % 3 :: 3]]


def arabic(data: Data, speakers: Sequence[int]) -> Iterator[Household]:
    for lamp in _ARABIC_LAMPS:
        typed = [word.replace(" ", "") + "word" for word in lamp]
        settings = Settings.model_validate(
            {
                "names": typed[:1],
                "commands": dict(zip(ACTIONS, typed[1:], strict=True)),
                "pronunciations": dict(zip(typed, lamp.values(), strict=True)),
            }
        )
        members = []
        for speaker in speakers:
            names, *takes = (arabic_takes(data, speaker, word) for word in lamp)
            own = dict(zip(ACTIONS, takes, strict=True))
            members.append(_member(names, own, _arabic_others(data, speaker, [*lamp]), 1))
        yield Household("Arabic", settings, members)


def spanish(data: Data) -> Iterator[Household]:
    """Each command is scored apart. The name is "jarvis", by another person in every clip."""
    whole, count = command_sets.spanish(Data(data.root)), LEARNT_COMMANDS // 2
    for word, action in ("encender", "on"), ("apagar", "off"):
        members = []
        for speaker in _SPANISH_SPEAKERS:
            own = [clip for clip in whole.clips if clip.speaker == speaker and len(clip.takes) > 1]
            takes = {key: [one for one in own if one.wanted == (key,)] for key in ACTIONS[:2]}
            learnt = [*chain(*zip(*(clips[:count] for clips in takes.values()), strict=True))]
            others = [clip for clip in own if not clip.wanted][::5]
            members.append(Member(learnt, takes[action][count:] + others))
        yield Household(f'Spanish, "{word}"', whole.settings, members)


def _teacher(takes: Sequence[Sequence[Path]], others: Sequence[Path]) -> Teacher:
    """`takes` are the name's, and then each action's."""
    by_key = dict(zip(("name", *ACTIONS), takes, strict=True))
    lessons = {
        key: [Clip(key, (path,)) for path in own[:TAUGHT_TAKES]] for key, own in by_key.items()
    }
    rest = {key: own[TAUGHT_TAKES:][:_MOST_SCORED_TAKES] for key, own in by_key.items()}
    names = rest.pop("name")
    return Teacher(lessons, _commands(names, rest) + _with_other_words(names, others))


def arabic_teachers(data: Data, speakers: Sequence[int]) -> Iterator[Teacher]:
    """Each speaker teaches two lamps, and the words go round from one lamp to the next."""
    words = [word for word in data.folders("arabic") if word not in ONE_SYLLABLE]
    size = 1 + len(ACTIONS)
    for first, speaker in enumerate(speaker for speaker in speakers for _ in range(2)):
        own = [words[(first + at * len(words) // size) % len(words)] for at in range(size)]
        takes = [arabic_takes(data, speaker, word) for word in own]
        yield _teacher(takes, _arabic_others(data, speaker, own))


def spanish_teachers(data: Data) -> Iterator[Teacher]:
    files = Data(data.root).files("spanish")
    for speaker in _SPANISH_SPEAKERS:
        takes = {
            word: [path for path in files if path.stem.startswith(f"{word}_{speaker}_")]
            for word in (*_SPANISH_WORDS, *_SPANISH_OTHERS)
        }
        others = [path for word in _SPANISH_OTHERS for path in takes[word][:_MOST_SCORED_TAKES]]
        yield _teacher([takes[word] for word in _SPANISH_WORDS], others)
