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
_WORDS = {"on": "on", "off": "off", "brighter": "up", "dimmer": "down"}  # by action
_NOT_COMMANDS = ("left", "right", "yes", "no", "go")


@dataclass(frozen=True)
class CommandSet:
    title: str
    settings: Settings
    clips: list[Clip]


def _spread(files: Sequence[Path], count: int) -> list[Path]:
    """Pick evenly, since neighbours are often one speaker's."""
    return [files[at * len(files) // count] for at in range(count)]


def _takes(data: Data, speaker: str) -> dict[str, list[Path]]:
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


def odessa(data: Data) -> CommandSet:
    clips = []
    for speaker in data.folders("odessa"):
        takes = _takes(data, speaker)
        names = takes.pop("name")
        for said, paths in takes.items():
            pairs = zip(_spread(names, len(paths)), paths, strict=True)
            if said in ("on", "off"):
                clips += [Clip(COMMAND, pair, (said,)) for pair in pairs]
            else:
                clips += [Clip(_OTHER_WORDS, pair) for pair in pairs]
    commands = [clip.takes[-1] for clip in clips if clip.wanted]
    after_alexa = zip(_spread(data.files("phrases/alexa"), len(commands)), commands, strict=True)
    clips += [Clip(_NO_NAME, (path,)) for path in commands]
    clips += [Clip('command after "alexa"', pair) for pair in after_alexa]
    return CommandSet("Odessa", Settings(names=("Odessa",)), clips)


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
