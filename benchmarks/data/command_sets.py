"""Real people's whole commands, and what a lamp must ignore, joined from separate takes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.data.streams import Data
from benchmarks.data.utterances import Clip
from wakelamp.errors import InputError
from wakelamp.lamp.commands import AllCommands
from wakelamp.lamp.settings import Settings
from wakelamp.language.pronounce import pronunciations

COMMAND = "command"
_OTHER_WORDS, _NO_NAME = "name with other words", "command alone"

# By a file's name, in lower case and without its number.
_ODESSA_TAKES = {
    "odessa": "name",
    "turnonthelights": "on",
    "lightson": "on",
    "turnoffthelights": "off",
    "lightsoff": "off",
    "playmusic": "play",
    "stopmusic": "stop",
    "whattimeisit": "time",
}
_ACCENTS_TAKE, _ACCENTS_ACTIONS = re.compile(r"phrase_(\d+)_take"), {1: "on", 2: "off"}
_NAMES_A_TAKE = 5
_NAME_STRIDE = 37  # through the takes of "jarvis", whose neighbours are often one speaker's
_WORDS = {"on": "on", "off": "off", "brighter": "up", "dimmer": "down"}  # by action
# By the start of a file's name, which is misspelt in one of them.
_SPANISH_COMMANDS = {"ENCEND": ("encender", "on"), "APAGAR": ("apagar", "off")}
_NOT_COMMANDS = ("left", "right", "yes", "no", "go")


@dataclass(frozen=True)
class CommandSet:
    title: str
    settings: Settings
    clips: list[Clip]


def _spread(files: Sequence[Path], count: int) -> list[Path]:
    """Pick evenly, since neighbours are often one speaker's."""
    return [files[at * len(files) // count] for at in range(count)]


def odessa_takes(data: Data, speaker: str) -> dict[str, list[Path]]:
    takes = defaultdict(list)
    for path in replace(data, limit=None).files(f"odessa/{speaker}"):
        if said := _ODESSA_TAKES.get(re.sub(r"[\d_]", "", path.stem.lower())):
            takes[said].append(path)
    if not {"name", "on", "off"} <= takes.keys():
        raise InputError(
            f"{data.root / 'odessa' / speaker}: lacks the name or a command. "
            "benchmarks/README.md gives the files' names."
        )
    return {said: paths[: data.limit] for said, paths in takes.items()}


def _misdirected(data: Data, clips: Sequence[Clip]) -> list[Clip]:
    """Return the commands of these clips with no name, and after another assistant's."""
    commands = [clip.takes[-1] for clip in clips if clip.wanted]
    after_alexa = zip(_spread(data.files("phrases/alexa"), len(commands)), commands, strict=True)
    alone = [Clip(_NO_NAME, (path,)) for path in commands]
    return alone + [Clip('command after "alexa"', pair) for pair in after_alexa]


def odessa(data: Data) -> CommandSet:
    clips = []
    for speaker in data.folders("odessa"):
        takes = odessa_takes(data, speaker)
        names = takes.pop("name")
        for said, paths in takes.items():
            pairs = zip(_spread(names, len(paths)), paths, strict=True)
            if said in ("on", "off"):
                clips += [Clip(COMMAND, pair, (said,), speaker=speaker) for pair in pairs]
            else:
                clips += [Clip(_OTHER_WORDS, pair) for pair in pairs]
    return CommandSet("Odessa", Settings(names=("Odessa",)), clips + _misdirected(data, clips))


def accents(data: Data) -> CommandSet:
    """These speakers say no name, so each take follows several other people's "jarvis"."""
    takes = [
        (speaker, path)
        for speaker in data.folders("accents")
        for path in data.files(f"accents/{speaker}")
        for _ in range(_NAMES_A_TAKE)
    ]
    names = data.files("phrases/jarvis")
    clips = []
    for at, (speaker, path) in enumerate(takes):
        if not (found := _ACCENTS_TAKE.search(path.stem)):
            raise InputError(
                f"{path}: is no take of this set. benchmarks/README.md gives their names."
            )
        pair = names[at * _NAME_STRIDE % len(names)], path
        action = _ACCENTS_ACTIONS.get(int(found[1]))
        clips.append(
            Clip(COMMAND, pair, (action,), speaker=speaker) if action else Clip(_OTHER_WORDS, pair)
        )
    return CommandSet("Accents", Settings(names=("jarvis",)), clips + _misdirected(data, clips))


def spanish(data: Data) -> CommandSet:
    """These speakers say no name, so each take follows an English speaker's "jarvis"."""
    names, commands, others = data.files("phrases/jarvis"), [], []
    for at, path in enumerate(replace(data, limit=None).files("spanish")):
        word, speaker, *_ = *path.stem.upper().split("_"), ""
        pair = names[at * _NAME_STRIDE % len(names)], path
        if known := _SPANISH_COMMANDS.get(word[:6]):
            commands.append(Clip(known[0], pair, (known[1],), speaker=speaker))
        else:
            others.append(Clip("name with a number", pair, speaker=speaker))
    if not commands:
        raise InputError(
            f"{data.root / 'spanish'}: has no command. benchmarks/README.md gives the files' names."
        )
    commands, others = commands[: data.limit], others[: data.limit]
    alone = [Clip(_NO_NAME, clip.takes[1:], speaker=clip.speaker) for clip in commands]
    in_english = {"jarvis": tuple(map(" ".join, pronunciations("jarvis")))}
    settings = Settings(language="es", names=("jarvis",), pronunciations=in_english)
    return CommandSet("Spanish", settings, commands + others + alone)


def _in_turn(data: Data, names: Sequence[Path], said: Sequence[str]) -> Iterator[tuple[str, Path]]:
    """Yield a word and a take of it for each name."""
    rounds = -(-len(names) // len(said))
    takes = {word: _spread(data.files(f"words/{word}"), rounds) for word in said}
    for at in range(len(names)):
        word = said[at % len(said)]
        yield word, takes[word][at // len(said)]


def words(data: Data) -> CommandSet:
    names = data.files("phrases/jarvis")
    actions = {word: action for action, word in _WORDS.items()}
    clips = [
        Clip(COMMAND, (name, take), (actions[word],))
        if word in actions
        else Clip(_OTHER_WORDS, (name, take))
        for said in ([*actions], _NOT_COMMANDS)
        for name, (word, take) in zip(names, _in_turn(data, names, said), strict=True)
    ]
    clips += [Clip("name alone", (name,)) for name in names[::2]]
    clips += [Clip(_NO_NAME, (take,)) for _, take in _in_turn(data, names[::2], [*actions])]
    settings = Settings(names=("jarvis",), commands=AllCommands.model_validate(_WORDS))
    return CommandSet("Words", settings, clips)
