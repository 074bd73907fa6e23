"""What the page has in place of files, C extensions and heavy libraries: see `bundle.REPLACED`."""

import _struct
import json
from collections.abc import Iterable, Sequence
from types import SimpleNamespace
from typing import Any

from browser import self as worker

from wakelamp.language.phrases import PHONEMES, Phrase, Pronunciation

host = worker.host  # see static/worker.js
FACTS = json.loads(host.facts)  # see `web.facts`
FILE = "lamp.toml"

lib = SimpleNamespace(WL_MODEL_VERSION=FACTS["model_version"])
np = None  # a model needs it only for a warning that the page does not give
unicodedata = SimpleNamespace(
    normalize=host.normalize,
    category=host.category,
    combining=FACTS["combining"].__contains__,
    name=lambda letter, default: "LATIN" if letter in FACTS["latin"] else default,
)


def _ignore(*_: object, **__: object) -> None:
    pass


# The only warnings that a name can cause are of guesses, which its review shows.
logging = SimpleNamespace(getLogger=lambda _: SimpleNamespace(warning=_ignore))
Field = _ignore
ValidationError = KeyError


def create_model(_: str, /, **fields: object) -> SimpleNamespace:
    """Check only that a line of the log has its fields. One of a wrong type fails as it is used.

    A field that is given as a tuple has a default.
    """
    keys = [key for key in fields if key != "__config__" and not isinstance(fields[key], tuple)]
    return SimpleNamespace(model_validate=lambda line: [line[key] for key in keys])


class _Struct:
    """Brython's has no size, and knows no booleans."""

    def __init__(self, layout: str) -> None:
        self._own = _struct.Struct(layout.replace("?", "B"))
        self.size = _struct.calcsize(self._own.format)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)


struct = SimpleNamespace(Struct=_Struct, pack=_struct.pack)


def version(_: str) -> str:
    return str(FACTS["version"])


def look_up(word: str) -> list[str]:
    return [*host.lookUp(word)]


def said_as(sounds: Iterable[str]) -> list[str]:
    return [*host.saidAs(" ".join(sounds))]


def probability(*words: str) -> float:
    return float(host.probability(*words))


def guess(word: str) -> Pronunciation:
    return tuple(PHONEMES[label - 1] for label in host.guess(word))


def matching_groups(pattern: str, text: str) -> list[str]:
    """Brython's regular expressions misread the rules of spelling, so JavaScript's run them."""
    return [*host.matchingGroups(pattern.replace("(?P<", "(?<"), text)]


def every_word(_: object) -> list[str]:
    """It would read every template, for a warning that the page does not give."""
    return []


class Compiled:
    """The sizes of an image, which stays in the engine's memory."""

    history_steps = None  # the table of `chip_step_ms` allows for it

    def __init__(self, phrases: Sequence[Phrase], decoding: Any) -> None:
        from wakelamp import grammar  # which imports this module

        self.phrase_list = grammar.phrase_list(phrases, decoding).hex()
        found = host.compile(self.phrase_list)
        grammar.check_compiled(found.status, phrases)
        self._size, self.memory_bytes = found.imageBytes, found.memoryBytes
        self.node_count = found.nodes

    def __len__(self) -> int:
        return int(self._size)


def pack(network: Any, phrases: Sequence[Phrase]) -> Compiled | bytes:
    return Compiled(phrases, network.decoding) if phrases else host.model().encode("latin-1")


def Engine(image: Compiled) -> Compiled:  # noqa: N802
    return image


def chip_step_ms(_: object, nodes: int, __: object) -> float:
    """Interpolate in a table."""
    row = FACTS["step_ms"]
    at = min(nodes // FACTS["step_nodes"], len(row) - 2)
    return float(row[at] + (row[at + 1] - row[at]) * (nodes / FACTS["step_nodes"] - at))


def wiring(hardware: Any) -> bytes:
    return bytes.fromhex(hardware.wiring)
